//! Writing files so that a crash or a second proxy never finds half of one.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::platform;

/// Replaces a file in one step. An existing file keeps its permissions; a new one is owner-only.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    // A symbolic link stays one.
    let path = &path.canonicalize().unwrap_or_else(|_| path.into());
    let write = || {
        let staged = stage(path, bytes)?;
        if let Ok(existing) = path.metadata() {
            staged.as_file().set_permissions(existing.permissions())?;
        }
        staged.persist(path).map_err(|failure| failure.error)
    };
    write().map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// Like [`replace`], for a file of the user's project: a new one gets the usual permissions.
pub fn replace_shared(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.exists() {
        return replace(path, bytes);
    }
    fs_err::create_dir_all(folder_of(path))?;
    let write = || {
        let mut staged = tempfile::Builder::new()
            .make_in(folder_of(path), |name| std::fs::File::create_new(name))?;
        staged.write_all(bytes)?;
        staged.persist(path).map_err(|failure| failure.error)
    };
    write().map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// Reads an owner-only file, first creating it from `make` if there is none.
pub fn read_or_create(path: &Path, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    if !path.exists() {
        let staged = stage(path, &make()?)?;
        staged.as_file().sync_all()?;
        // If another proxy was first, its file is the one to use.
        if let Err(failure) = staged.persist_noclobber(path)
            && failure.error.kind() != io::ErrorKind::AlreadyExists
        {
            return Err(failure.error).with_context(|| format!("cannot write {}", path.display()));
        }
    }
    Ok(fs_err::read(path)?)
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    platform::create_private_folder(folder_of(path))?;
    let mut staged = NamedTempFile::new_in(folder_of(path))?;
    staged.write_all(bytes)?;
    Ok(staged)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Opens the file that stands for a lock. The lock ends with the process, however that ends.
pub fn open_lock(path: &Path) -> io::Result<std::fs::File> {
    platform::create_private_folder(folder_of(path))?;
    platform::private_file().create(true).write(true).truncate(false).open(path)
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
