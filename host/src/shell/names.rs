//! The sessions of a workspace by name, each with what it was opened with.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::config::Settings;
use crate::pipeline::FILE_NAME;
use crate::server::local::Setup;
use crate::{files, text};

pub const DEFAULT: &str = "default";

#[derive(Serialize, Deserialize)]
pub struct Named {
    pub session_id: String,
    /// Where its proxy runs.
    #[serde(serialize_with = "crate::files::lossily")]
    pub folder: PathBuf,
    pub flags: Vec<String>,
    pub pipeline: Option<PathBuf>,
    pub setup: Setup,
}

pub struct Names {
    pub workspace: PathBuf,
    folder: PathBuf,
}

/// The folder of the nearest pipeline file, or else the repository's root, or else `folder` itself.
pub fn workspace_of(folder: &Path) -> &Path {
    let above = || files::up_to_repository_root(folder);
    above().find(|it| it.join(FILE_NAME).exists()).or_else(|| above().last()).unwrap_or(folder)
}

pub fn check(name: &str) -> Result<()> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    ensure!(
        name.len() <= 64 && name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain),
        "{:?} cannot name a session. Use up to 64 letters, digits, - _ and ., with a letter or \
         digit first.",
        text::clip(name, 70)
    );
    Ok(())
}

impl Names {
    pub fn here(settings: &Settings) -> Self {
        let workspace = workspace_of(&settings.workspace);
        let digest = files::sha256(workspace.as_os_str().as_encoded_bytes());
        let folder = settings.database.with_added_extension("names").join(&digest[..16]);
        Self { workspace: workspace.into(), folder }
    }

    /// The lock to hold while giving a name a session, so that commands at once all get the same.
    pub fn lock_file(&self) -> PathBuf {
        self.folder.join("lock")
    }

    /// A file that cannot be read names no session, and is replaced by the next one.
    pub fn get(&self, name: &str) -> Option<Named> {
        serde_json::from_slice(&std::fs::read(self.file(name)).ok()?).ok()
    }

    pub fn set(&self, name: &str, named: &Named) -> Result<()> {
        files::replace(&self.file(name), &serde_json::to_vec(named)?)
    }

    pub fn forget(&self, name: &str) -> Result<()> {
        match fs_err::remove_file(self.file(name)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    pub fn all(&self) -> Vec<(String, Named)> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let named = |entry: std::fs::DirEntry| {
            let name = entry.file_name().to_str()?.strip_suffix(".json")?.to_owned();
            self.get(&name).map(|named| (name, named))
        };
        entries.filter_map(named).collect()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.json"))
    }
}
