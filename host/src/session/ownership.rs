//! Which process owns a session. It is a lock on a file, which dies with the process.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::files;

#[derive(Clone)]
pub struct Locks {
    folder: PathBuf,
}

pub struct Ownership {
    locks: Locks,
    path: PathBuf,
    _held: File,
}

impl Locks {
    pub fn beside(database: &Path) -> Self {
        Self { folder: database.with_added_extension("locks") }
    }

    /// Held for the moment in which a lock is taken, tested or removed. Without it, a test could
    /// pass for an owner, and a removal could leave two owners of two files.
    fn guard(&self) -> io::Result<File> {
        files::lock(&self.folder.join("guard"))
    }

    /// Nothing if the session has an owner.
    pub fn acquire(&self, session_id: &str) -> io::Result<Option<Ownership>> {
        let (_guard, path) = (self.guard()?, self.folder.join(session_id));
        let held = files::open_lock(&path)?;
        match held.try_lock() {
            Ok(()) => Ok(Some(Ownership { locks: self.clone(), path, _held: held })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// The sessions that have an owner. Files that a killed owner left are removed.
    pub fn owned(&self) -> Vec<String> {
        let _guard = self.guard();
        let entries = self
            .folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.file_name() != "guard");
        let is_owned = |entry: &std::fs::DirEntry| {
            let owned = File::open(entry.path())
                .is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
            if !owned {
                let _ = std::fs::remove_file(entry.path());
            }
            owned
        };
        entries
            .filter(is_owned)
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect()
    }
}

impl Drop for Ownership {
    fn drop(&mut self) {
        let _guard = self.locks.guard();
        let _ = std::fs::remove_file(&self.path);
    }
}
