//! Waiting for any of a few files to change, however they are saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::{files, platform};

/// An editor's save is several events in quick succession.
const QUIET: Duration = Duration::from_millis(30);

/// How long a writer that has not closed the file is waited for, since its last write.
const SLOW_WRITER: Duration = Duration::from_secs(3);

/// Some file systems send no events, and a folder that is not there yet cannot be watched.
const POLL: Duration = Duration::from_secs(1);

/// Where a path leads, and what is there.
type Fingerprint = Option<(PathBuf, u64, Option<SystemTime>)>;

/// Files as they were when they were read.
#[derive(Clone, Default)]
pub struct Seen(Arc<[(PathBuf, Fingerprint)]>);

impl Seen {
    pub fn is_current(&self) -> bool {
        self.0.iter().all(|(path, known)| fingerprint(path) == *known)
    }
}

pub struct Watcher {
    /// Folders are watched, not files, since saving by rename replaces the file.
    notifier: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    events: mpsc::Receiver<Event>,
    files: Vec<(PathBuf, Fingerprint)>,
}

impl Watcher {
    pub fn new() -> Self {
        let (sender, events) = mpsc::channel(1_024);
        let mut rested = Instant::now();
        let notifier = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // The database may share a folder with the file, and is written at every call.
            let is_noise = |event: &Event| {
                event.paths.iter().all(|path| path.to_string_lossy().ends_with("-wal"))
            };
            let is_read = |event: &Event| event.kind.is_access() && event.kind != CLOSED;
            match event {
                Ok(event) if is_noise(&event) => rest(&mut rested),
                Ok(event) if !is_read(&event) => drop(sender.try_send(event)),
                _ => {}
            }
        });
        let notifier = notifier
            .inspect_err(|error| tracing::warn!("files will be polled for changes: {error}"))
            .ok();
        Self { notifier, folders: BTreeSet::new(), events, files: Vec::new() }
    }

    pub fn seen(&self) -> Seen {
        Seen(self.files.as_slice().into())
    }

    pub fn clear(&mut self) {
        self.files.clear();
    }

    /// Call it before reading the file, so that no change falls between the two.
    pub fn add(&mut self, path: &Path) {
        if self.files.iter().any(|(known, _)| known == path) {
            return;
        }
        self.files.push((path.into(), fingerprint(path)));
        self.watch_folders();
    }

    /// Resolves once a file may differ from when it was added, and its writer has finished; or
    /// else, if no file changes, after `at_latest`.
    pub async fn changed(&mut self, at_latest: Option<Duration>) {
        self.unwatch_other_folders();
        let (since, mut being_written) = (Instant::now(), BTreeSet::new());
        // Two files can have the same size and time, so an event counts even if they do.
        let mut heard = false;
        loop {
            let differs =
                heard || self.files.iter().any(|(path, known)| fingerprint(path) != *known);
            let patience = match (differs, being_written.is_empty()) {
                (false, _) => POLL,
                (true, true) => QUIET,
                (true, false) => SLOW_WRITER,
            };
            let event = timeout(patience, self.next_event(differs)).await;
            heard |= event.as_ref().is_ok_and(|event| self.is_ours(event));
            match event {
                Ok(Event { kind: EventKind::Modify(ModifyKind::Data(_)), paths, .. })
                    if platform::HEARS_FILES_CLOSE =>
                {
                    being_written.extend(paths.into_iter().filter(|path| self.is_watched(path)));
                }
                Ok(event) => being_written.retain(|path| {
                    !event.paths.contains(path) || event.kind.is_modify() && !is_rename(&event)
                }),
                Err(_) if differs => return,
                Err(_) => {}
            }
            if !differs && !heard && at_latest.is_some_and(|at_latest| since.elapsed() >= at_latest)
            {
                return;
            }
        }
    }

    /// With `ours_only`, other files in the same folders cannot keep a reload waiting.
    async fn next_event(&mut self, ours_only: bool) -> Event {
        while let Some(event) = self.events.recv().await {
            if !ours_only || self.is_ours(&event) {
                return event;
            }
        }
        std::future::pending().await
    }

    fn is_ours(&self, event: &Event) -> bool {
        event.paths.iter().any(|path| self.is_watched(path))
    }

    fn is_watched(&self, path: &Path) -> bool {
        let named = |file: &Path| file.file_name() == path.file_name();
        self.files.iter().any(|(file, known)| {
            named(file) || known.as_ref().is_some_and(|(target, ..)| named(target))
        })
    }

    fn wanted_folders(&self) -> BTreeSet<PathBuf> {
        let targets =
            self.files.iter().filter_map(|(_, known)| known.as_ref().map(|(target, ..)| target));
        let paths = self.files.iter().map(|(path, _)| path).chain(targets);
        paths.filter_map(|path| files::folder_of(path).canonicalize().ok()).collect()
    }

    fn watch_folders(&mut self) {
        let wanted = self.wanted_folders();
        let Some(notifier) = &mut self.notifier else { return };
        for folder in wanted {
            if !self.folders.contains(&folder)
                && notifier.watch(&folder, RecursiveMode::NonRecursive).is_ok()
            {
                self.folders.insert(folder);
            }
        }
    }

    fn unwatch_other_folders(&mut self) {
        let wanted = self.wanted_folders();
        let Some(notifier) = &mut self.notifier else { return };
        for folder in self.folders.extract_if(.., |folder| !wanted.contains(folder)) {
            let _ = notifier.unwatch(&folder);
        }
    }
}

/// The system merges a file's events while nobody reads them, which spares a wake-up for each write.
/// The millisecond between rests keeps a backlog from holding up a save.
fn rest(rested: &mut Instant) {
    if rested.elapsed() > Duration::from_millis(1) {
        std::thread::sleep(Duration::from_millis(15));
        *rested = Instant::now();
    }
}

const CLOSED: EventKind = EventKind::Access(AccessKind::Close(AccessMode::Write));

fn is_rename(event: &Event) -> bool {
    matches!(event.kind, EventKind::Modify(ModifyKind::Name(_)))
}

fn fingerprint(path: &Path) -> Fingerprint {
    let found = path.metadata().ok()?;
    Some((path.canonicalize().ok()?, found.len(), found.modified().ok()))
}
