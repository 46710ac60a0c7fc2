//! The folder in which downloaded plugins are kept by digest.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use crate::config::Paths;
use crate::{files, unused};

fn folder(paths: &Paths) -> PathBuf {
    paths.data.join("plugins")
}

fn file(paths: &Paths, sha256: &str) -> PathBuf {
    folder(paths).join(format!("{sha256}.wasm"))
}

/// Keeps another process from deleting a file on the strength of a look from before its use.
fn take_turn(paths: &Paths) -> std::io::Result<std::fs::File> {
    files::lock(&paths.data.join("plugins.lock"))
}

/// The bytes that have this digest, if they were downloaded before.
pub fn kept(paths: &Paths, sha256: &str) -> Option<Vec<u8>> {
    let (path, _turn) = (file(paths, sha256), take_turn(paths));
    unused::mark_used(&path);
    std::fs::read(path).ok().filter(|bytes| files::sha256(bytes) == sha256)
}

pub fn keep(paths: &Paths, sha256: &str, bytes: &[u8]) -> Result<()> {
    let _turn = take_turn(paths);
    files::replace(&file(paths, sha256), bytes)
}

/// Deletes those that are long unused, unless their digests are `pinned`.
pub fn prune(paths: &Paths, pinned: impl FnOnce() -> Result<BTreeSet<String>>) -> Result<()> {
    if folder(paths).exists() {
        let (pinned, _turn) = (pinned()?, take_turn(paths)?);
        unused::prune(&folder(paths), |digest| pinned.contains(digest));
    }
    Ok(())
}
