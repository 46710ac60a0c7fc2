//! Writing files so that a crash or a second proxy never finds half of one.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::platform;

/// Replaces a file in one step. An existing file keeps its permissions; a new one is owner-only.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    // A symbolic link stays one.
    let path = &real_path(path);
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

/// A path with the home folder in place of a leading `~`.
pub fn expand_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

/// Where a path leads, or the path itself if nothing is there.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Resolves the folder and not the name, so that a link stays one.
pub fn in_real_folder(path: &Path) -> PathBuf {
    real_path(folder_of(path)).join(path.file_name().unwrap_or_default())
}

/// `folder` and those above it in its Git repository. Outside one, `folder` alone.
pub fn up_to_repository_root(folder: &Path) -> impl Iterator<Item = &Path> {
    let steps = folder.ancestors().position(|above| above.join(".git").exists());
    folder.ancestors().take(steps.unwrap_or_default() + 1)
}

/// Waits for a lock, and holds it until the file is dropped.
pub fn lock(path: &Path) -> io::Result<std::fs::File> {
    let file = open_lock(path)?;
    file.lock().map(|()| file)
}

/// Opens the file that stands for a lock. The lock ends with the process, however that ends.
pub fn open_lock(path: &Path) -> io::Result<std::fs::File> {
    platform::create_private_folder(folder_of(path))?;
    let opened = platform::private_file().create(true).write(true).truncate(false).open(path);
    opened.map_err(|error| {
        io::Error::new(error.kind(), format!("cannot open {}: {error}", path.display()))
    })
}

/// For serde, which would fail on a path that is not UTF-8.
pub fn lossily<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
