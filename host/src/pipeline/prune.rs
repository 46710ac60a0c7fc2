//! Deleting the downloaded and compiled plugins, and the tool lists, that no pipeline needs any more.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::lock::Lock;
use super::trust::Trust;
use super::{Origin, fetch};
use crate::config::Settings;
use crate::unused;

pub fn prune_unused(settings: &Settings) {
    let paths = &settings.paths;
    for cache in [paths.compiled_plugins(), paths.tool_lists()] {
        unused::prune(&cache, |_| false);
    }
    if let Err(error) = fetch::prune(paths, || pinned(settings)) {
        tracing::warn!("downloaded plugins were not pruned: {error:#}");
    }
}

/// The digests in the lock file of every pipeline that was ever approved, or that applies here.
fn pinned(settings: &Settings) -> Result<BTreeSet<String>> {
    let trust = Trust::read(&settings.paths)?;
    let (here, users) = (Origin::locate(settings), Origin::user_file(settings));
    let mut digests = BTreeSet::new();
    for pipeline in trust.pipelines().chain(here.path()).chain([users.as_path()]) {
        match readable_lock(pipeline) {
            Some(lock) => digests.extend(lock.digests().map(String::from)),
            None => digests.extend(trust.digests(pipeline).map(String::from)),
        }
    }
    Ok(digests)
}

/// None if there is no telling what it pins, as in the middle of a merge or behind a closed folder.
fn readable_lock(pipeline: &Path) -> Option<Lock> {
    Lock::path_for(pipeline).try_exists().ok()?;
    Lock::read(pipeline).ok()
}
