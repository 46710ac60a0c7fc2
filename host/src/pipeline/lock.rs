//! `pipeline.lock`: the digest of each plugin that is not built in, so that a team runs the same bytes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::PipelineFile;
use super::fetch::without_credentials;
use crate::config::toml_file::TomlFile;
use crate::files;

const FORMAT_VERSION: u32 = 1;
const HEADER: &str = "# Written by `pwproxy plugins`. Commit it beside the pipeline file.\n";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    version: u32,
    /// By source, in hex.
    #[serde(default)]
    sha256: BTreeMap<String, String>,
}

impl Default for Lock {
    fn default() -> Self {
        Self { version: FORMAT_VERSION, sha256: BTreeMap::new() }
    }
}

/// A SHA-256 in lower-case hex, from any usual spelling.
pub fn parse_digest(written: &str) -> Result<String> {
    let hex = written.trim().to_lowercase();
    let hex = hex.strip_prefix("sha256:").unwrap_or(&hex);
    ensure!(
        hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()),
        "a SHA-256 digest is 64 hex digits"
    );
    Ok(hex.into())
}

/// Passes if no digest is `expected`.
pub fn require_digest(source: &str, found: &str, expected: Option<&str>) -> Result<()> {
    let expected = expected.unwrap_or(found);
    ensure!(found == expected, "{source} has the digest {found}, but {expected} was expected");
    Ok(())
}

impl Lock {
    pub fn path_for(pipeline: &Path) -> PathBuf {
        pipeline.with_extension("lock")
    }

    pub fn read(pipeline: &Path) -> Result<Self> {
        let path = Self::path_for(pipeline);
        if !path.exists() {
            return Ok(Self::default());
        }
        let file = TomlFile::read(&path)?;
        let mut lock: Self = file.deserialize()?;
        ensure!(
            lock.version == FORMAT_VERSION,
            "{} is from a newer pwproxy. Upgrade pwproxy.",
            path.display()
        );
        // A digest names a file in the download folder.
        for (source, digest) in &mut lock.sha256 {
            let span = file.document["sha256"][source].span();
            *digest = parse_digest(digest).map_err(|error| file.error(span, error))?;
        }
        Ok(lock)
    }

    pub fn digest(&self, source: &str) -> Option<&str> {
        self.sha256.get(&without_credentials(source)).map(String::as_str)
    }

    pub fn digests(&self) -> impl Iterator<Item = &str> {
        self.sha256.values().map(String::as_str)
    }

    pub fn set(&mut self, source: &str, digest: Option<&str>) {
        match digest {
            Some(digest) => self.sha256.insert(without_credentials(source), digest.into()),
            None => self.sha256.remove(&without_credentials(source)),
        };
    }

    /// Forgets the sources that the file no longer names.
    pub fn prune(&mut self, file: &PipelineFile) {
        let sources = file.entries.iter().filter_map(|entry| entry.source.as_deref());
        let named: Vec<_> = sources.map(without_credentials).collect();
        self.sha256.retain(|source, _| named.contains(source));
    }

    /// The file is written only if it would differ.
    pub fn write(&self, pipeline: &Path) -> Result<()> {
        if Self::read(pipeline).is_ok_and(|written| written == *self) {
            return Ok(());
        }
        let text = format!("{HEADER}{}", toml_edit::ser::to_string_pretty(self)?);
        files::replace_shared(&Self::path_for(pipeline), text.as_bytes())
    }
}
