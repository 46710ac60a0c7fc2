//! Deleting the files of a cache that nothing has used for a long while.
//!
//! A use is noted in a file's time of modification, since many systems keep no time of access, and
//! a backup or a virus scan renews it on the others.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, SystemTime};

const DAY: Duration = Duration::from_secs(86_400);
const KEPT_FOR: Duration = Duration::from_secs(30 * 86_400);

/// Notes a use, at most once a day. In a read-only folder it does nothing.
pub fn mark_used(path: &Path) {
    if is_older(path, DAY) {
        let file = std::fs::File::options().write(true).open(path);
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
    }
}

/// Files that differ only in their extension are one entry, which stays while any of them is used
/// or its name `is_pinned`.
pub fn prune(folder: &Path, is_pinned: impl Fn(&str) -> bool) {
    let files = folder.read_dir().into_iter().flatten().flatten().filter_map(|file| {
        let path = file.path();
        let entry = path.file_stem()?.to_str().filter(|name| is_ours(name))?.to_owned();
        Some((entry, path))
    });
    let (old, recent): (Vec<_>, Vec<_>) = files.partition(|(_, path)| is_older(path, KEPT_FOR));
    let in_use: BTreeSet<_> = recent.into_iter().map(|(entry, _)| entry).collect();
    for (entry, path) in old {
        if !in_use.contains(&entry) && !is_pinned(&entry) && std::fs::remove_file(&path).is_ok() {
            tracing::debug!("deleted {}, which was not used", path.display());
        }
    }
}

/// Whether a name starts with a SHA-256, or is that of a write that was cut short. `PWPROXY_HOME`
/// may be a folder that has files of the user's in the same places.
fn is_ours(name: &str) -> bool {
    name.bytes().take_while(u8::is_ascii_hexdigit).count() == 64
        || name.strip_prefix(".tmp").is_some_and(|random| random.len() == 6)
}

fn is_older(path: &Path, limit: Duration) -> bool {
    let modified = path.metadata().and_then(|found| found.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > limit))
}
