//! The versions of Playwright MCP in the data folder: which are in use, and deleting the others.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::pinned::PINNED;
use crate::config::Paths;
use crate::files;

/// Two releases of pwproxy may take turns on one machine, and 0.1.0 claims nothing.
const KEPT_UNUSED: Duration = Duration::from_secs(30 * 86_400);

pub struct Installed {
    parent: PathBuf,
}

/// A version is not deleted while any process holds one of these for it.
pub struct Claim {
    _lock: Option<File>,
}

impl Installed {
    pub fn under(paths: &Paths) -> Self {
        Self { parent: paths.data.join("upstream") }
    }

    pub fn folder(&self, version: &str) -> PathBuf {
        self.parent.join(version)
    }

    /// Where a version is while it comes or goes. It belongs to whoever holds the install lock.
    pub fn staging(&self) -> PathBuf {
        self.parent.join("installing")
    }

    pub fn open_install_lock(&self) -> io::Result<File> {
        files::open_lock(&self.parent.join("install.lock"))
    }

    /// Its time of change is when the version was last claimed, or else first seen.
    fn open_lock_of(&self, version: &str) -> io::Result<File> {
        files::open_lock(&self.parent.join(format!("{version}.lock")))
    }

    /// Claims the version that holds the `chosen` cli.js, or else the pinned one.
    pub fn claim(&self, chosen: Option<&Path>) -> Claim {
        let holds = |cli: &Path, version: &str| {
            files::real_path(cli).starts_with(files::real_path(&self.folder(version)))
        };
        let version = match chosen {
            Some(cli) => self.versions().find(|version| holds(cli, version)),
            None => Some(PINNED.version.into()),
        };
        let lock = |version: String| {
            let lock = self.open_lock_of(&version)?;
            lock.lock_shared()?;
            let _ = lock.set_modified(SystemTime::now());
            io::Result::Ok(lock)
        };
        // A read-only folder gives no lock, and cannot be pruned either.
        Claim { _lock: version.and_then(|version| lock(version).ok()) }
    }

    /// Deletes the versions that no proxy uses or has lately used.
    pub fn prune(&self) {
        for version in self.versions().filter(|version| version != PINNED.version) {
            match self.delete_if_unused(&version) {
                Ok(true) => tracing::info!("Deleted @playwright/mcp@{version}, which was unused"),
                Ok(false) => {}
                Err(error) => tracing::debug!("@playwright/mcp@{version} stays: {error}"),
            }
        }
    }

    fn delete_if_unused(&self, version: &str) -> io::Result<bool> {
        let (lock, install_lock) = (self.open_lock_of(version)?, self.open_install_lock()?);
        let unused_for = lock.metadata()?.modified()?.elapsed().unwrap_or_default();
        if unused_for < KEPT_UNUSED || install_lock.try_lock().is_err() {
            return Ok(false);
        }
        let staging = self.staging();
        if staging.exists() {
            fs_err::remove_dir_all(&staging)?;
        }
        if lock.try_lock().is_err() {
            return Ok(false);
        }
        // It goes in one step, so that no proxy finds half of it.
        fs_err::rename(self.folder(version), &staging)?;
        drop(lock);
        fs_err::remove_dir_all(staging).map(|()| true)
    }

    fn versions(&self) -> impl Iterator<Item = String> {
        let entries = self.parent.read_dir().into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let names = folders.filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| semver::Version::parse(name).is_ok())
    }
}
