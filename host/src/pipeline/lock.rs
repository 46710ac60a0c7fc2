//! `pipeline.lock`: the digest of each remote plugin, so that a team runs the same bytes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::config::toml_file::TomlFile;
use crate::files;

const FORMAT_VERSION: u32 = 1;
const HEADER: &str = "# Written by `pwproxy plugins`. Commit it beside the pipeline file.\n";

#[derive(Serialize, Deserialize)]
pub struct Lock {
    version: u32,
    /// By source, in hex.
    #[serde(default)]
    pub sha256: BTreeMap<String, String>,
}

impl Lock {
    pub fn path_for(pipeline: &Path) -> PathBuf {
        pipeline.with_extension("lock")
    }

    pub fn read(pipeline: &Path) -> Result<Self> {
        let path = Self::path_for(pipeline);
        if !path.exists() {
            return Ok(Self { version: FORMAT_VERSION, sha256: BTreeMap::new() });
        }
        let lock: Self = TomlFile::read(&path)?.deserialize()?;
        ensure!(
            lock.version == FORMAT_VERSION,
            "{} is from a newer pwproxy. Upgrade pwproxy.",
            path.display()
        );
        // A digest names a file in the download folder.
        let is_digest =
            |hex: &String| hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
        ensure!(
            lock.sha256.values().all(is_digest),
            "{} holds a digest that is not 64 hex digits.",
            path.display()
        );
        Ok(lock)
    }

    pub fn write(&self, pipeline: &Path) -> Result<()> {
        let text = format!("{HEADER}{}", toml_edit::ser::to_string_pretty(self)?);
        files::replace_shared(&Self::path_for(pipeline), text.as_bytes())
    }
}
