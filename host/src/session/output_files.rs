//! Keeping screenshots and downloads within the age and size of retention.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::config::Retention;

/// A reply may just have named a file that is younger.
const ALWAYS_KEPT: Duration = Duration::from_secs(10);

struct OutputFile {
    path: PathBuf,
    age: Duration,
    bytes: u64,
}

/// Deletes each file that is too old, and each that newer ones leave no room for. Its own size does
/// not count, so that a download larger than the limit is not lost at once.
pub fn prune_files(output: &Path, retention: Retention) {
    let mut files =
        Vec::from_iter(session_folders(output).flat_map(|(folder, _)| files_in(&folder)));
    files.sort_by_key(|file| file.age);
    let mut newer_bytes = 0;
    for file in files {
        let is_crowded_out = newer_bytes >= retention.max_bytes && file.age > ALWAYS_KEPT;
        if is_crowded_out || file.age > retention.max_age {
            let _ = std::fs::remove_file(file.path);
        }
        newer_bytes += file.bytes;
    }
}

/// Deletes the folders of sessions that are gone. `sessions` has the short ids of those that are not.
pub fn prune_folders(output: &Path, sessions: &[String], max_age: Duration) {
    for (folder, found) in session_folders(output) {
        // It may be the folder of a session in another database, so all of it has to be old.
        let is_old =
            || age_of(&found) > max_age && files_in(&folder).iter().all(|file| file.age > max_age);
        if !sessions.iter().any(|id| folder.ends_with(id)) && is_old() {
            let _ = std::fs::remove_dir_all(&folder);
        }
    }
}

/// `PWPROXY_HOME` may be a folder that had an `output` of its own, so nothing else there is touched.
fn session_folders(output: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> {
    entries(output).filter(|(path, found)| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        found.is_dir() && name.len() == 8 && name.iter().all(u8::is_ascii_hexdigit)
    })
}

fn files_in(folder: &Path) -> Vec<OutputFile> {
    let files = |(path, found): (PathBuf, Metadata)| match found.is_dir() {
        true => files_in(&path),
        false => vec![OutputFile { path, age: age_of(&found), bytes: found.len() }],
    };
    entries(folder).flat_map(files).collect()
}

/// A link is not followed, so nothing outside the folder is ever deleted.
fn entries(folder: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
}

fn age_of(found: &Metadata) -> Duration {
    found.modified().ok().and_then(|at| at.elapsed().ok()).unwrap_or_default()
}
