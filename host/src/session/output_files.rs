//! Keeping screenshots and downloads within the age and size of retention.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::config::Retention;

/// A reply may have named a file, so however large it is, the user gets this long to take it.
const ALWAYS_KEPT: Duration = Duration::from_secs(86_400);

struct OutputFile {
    path: PathBuf,
    age: Duration,
    bytes: u64,
}

/// `output` has a folder for each session. Those in `sessions` stay, even when they are empty.
pub fn prune(output: &Path, sessions: &[String], retention: Retention) {
    let mut files = Vec::new();
    for (folder, found) in entries(output).filter(|(_, found)| found.is_dir()) {
        let (before, is_listed) = (files.len(), sessions.iter().any(|id| folder.ends_with(id)));
        collect(&folder, &mut files);
        // It may be the folder of a session in another database, so all of it has to be old.
        let mut ages = files[before..].iter().map(|file| file.age).chain([age_of(&found)]);
        if !is_listed && ages.all(|age| age > retention.max_age) {
            files.truncate(before);
            let _ = std::fs::remove_dir_all(folder);
        }
    }
    files.sort_by_key(|file| file.age);
    let mut bytes = 0;
    for file in files {
        bytes += file.bytes;
        if file.age > retention.max_age || (bytes > retention.max_bytes && file.age > ALWAYS_KEPT) {
            let _ = std::fs::remove_file(file.path);
        }
    }
}

fn collect(folder: &Path, files: &mut Vec<OutputFile>) {
    for (path, found) in entries(folder) {
        match found.is_dir() {
            true => collect(&path, files),
            false => files.push(OutputFile { path, age: age_of(&found), bytes: found.len() }),
        }
    }
}

/// A link is not followed, so nothing outside the folder is ever deleted.
fn entries(folder: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
}

fn age_of(found: &Metadata) -> Duration {
    found.modified().ok().and_then(|at| at.elapsed().ok()).unwrap_or_default()
}
