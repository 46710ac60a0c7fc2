//! How proxies are found: each leaves a note beside the database, and holds a lock while it runs.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Background, Setup};
use crate::config::Settings;
use crate::files;
use crate::platform::{self, LocalListener};

#[derive(Clone, Serialize, Deserialize)]
pub struct Note {
    pub address: PathBuf,
    pub pid: u32,
    /// Its working directory.
    #[serde(serialize_with = "crate::files::lossily")]
    pub folder: PathBuf,
    pub setup: Setup,
    /// Set if a shell command started it.
    pub background: Option<Background>,
}

pub fn folder(settings: &Settings) -> PathBuf {
    settings.database.with_added_extension("proxies")
}

/// This process's own note, which is taken down when this is dropped.
pub struct Posted {
    path: PathBuf,
    address: PathBuf,
    _running: File,
}

impl Posted {
    pub fn new(
        settings: &Settings,
        setup: Setup,
        background: Option<Background>,
    ) -> Result<(Self, LocalListener)> {
        let name = &uuid::Uuid::new_v4().simple().to_string()[..12];
        let path = folder(settings).join(name).with_extension("json");
        let running = files::lock(&path.with_extension("lock"))?;
        let listener = LocalListener::bind(&path.with_extension("sock"))?;
        let note = Note {
            address: listener.address.clone(),
            pid: std::process::id(),
            folder: settings.workspace.clone(),
            setup,
            background,
        };
        let posted = Self { path, address: note.address.clone(), _running: running };
        files::replace(&posted.path, &serde_json::to_vec(&note)?)?;
        Ok((posted, listener))
    }

    /// Whether others can still find the proxy.
    pub fn is_in_place(&self) -> bool {
        self.path.exists() && platform::has_local_address(&self.address)
    }
}

impl Drop for Posted {
    fn drop(&mut self) {
        take_down(&self.path, &self.address);
    }
}

/// The notes of the proxies that are running. Those that killed ones left are removed.
pub fn read_all(settings: &Settings) -> Vec<(PathBuf, Note)> {
    let paths = folder(settings).read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let read = |path: PathBuf| {
        let note: Note = serde_json::from_slice(&std::fs::read(&path).ok()?).ok()?;
        if !is_running(&path) {
            take_down(&path, &note.address);
            return None;
        }
        Some((path, note))
    };
    paths.filter(|path| path.extension().is_some_and(|it| it == "json")).filter_map(read).collect()
}

pub fn is_running(note: &Path) -> bool {
    match File::open(note.with_extension("lock")) {
        Ok(lock) => lock.try_lock_shared().is_err(),
        Err(error) => error.kind() != std::io::ErrorKind::NotFound,
    }
}

fn take_down(note: &Path, address: &Path) {
    platform::remove_local_address(address);
    let _ = std::fs::remove_file(note.with_extension("lock"));
    let _ = std::fs::remove_file(note);
}
