//! SQLite, on a thread of its own. All SQL is in this module.

mod audit;
mod bodies;
mod checkpoints;
mod cipher;
mod console;
mod decisions;
mod edits;
mod history;
mod journal;
mod loss;
mod open;
mod patch;
mod plugin_state;
mod retention;
mod sessions;
mod stats;
mod timeline;
mod verify;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use anyhow::{Result, anyhow};
use parking_lot::Mutex;
use rusqlite::Connection;
use tokio::sync::oneshot;

pub use self::audit::{AuditEntry, AuditFilter};
pub use self::checkpoints::{Checkpoint, Login};
pub use self::console::ConsoleEntry;
pub use self::decisions::{Decision, DecisionFilter};
pub use self::history::{HistoryFilter, Request};
pub use self::journal::{ConsoleCount, Journal, LATE_REPLY, Mark};
pub use self::plugin_state::Slot;
pub use self::sessions::SessionRecord;
pub use self::stats::TurnRecord;
pub use self::timeline::ConsolePage;
use crate::config::{Retention, Settings};

type Job = Box<dyn FnOnce(&mut Database) + Send>;
type Open = fn(&Path, &mut Health) -> Connection;

const PANICKED: &str = "the database's thread panicked, which is a bug in pwproxy";

/// A handle on the database's thread.
#[derive(Clone)]
pub struct Store {
    jobs: mpsc::Sender<Job>,
    /// Those that the thread has not got to yet.
    commits: Arc<Mutex<Vec<journal::Commit>>>,
    health: Arc<Mutex<Health>>,
}

/// What the user should know about the database.
#[derive(Clone, Default)]
pub struct Health {
    /// Why nothing is reaching the disk. The proxy then works from a database in memory.
    pub off: Option<String>,
    /// Where a damaged database was moved to.
    pub set_aside: Option<PathBuf>,
}

struct Database {
    connection: Connection,
    path: PathBuf,
    cipher: cipher::Cipher,
    retention: Retention,
    health: Arc<Mutex<Health>>,
    bases: bodies::Bases,
}

impl Store {
    /// For serving: it returns at once and cannot fail. See [`Self::health`].
    pub fn open_or_degrade(settings: &Settings) -> Self {
        Self::spawn(settings, open::open_or_degrade)
    }

    /// For commands that are about the database, and so should fail without it.
    pub async fn open(settings: &Settings) -> Result<Self> {
        let store = Self::spawn(settings, open::open_or_explain);
        let off = store.run(|database| Ok(database.health.lock().off.clone())).await?;
        off.map_or(Ok(store), |reason| Err(anyhow!(reason)))
    }

    /// An empty database that ends with its last handle.
    pub fn in_memory(settings: &Settings) -> Self {
        Self::spawn(settings, |_, _| open::in_memory())
    }

    fn spawn(settings: &Settings, open: Open) -> Self {
        let cipher = cipher::Cipher::new(settings.paths.key_file());
        Self::start(settings.database.clone(), cipher, settings.retention, open)
    }

    fn start(path: PathBuf, cipher: cipher::Cipher, retention: Retention, open: Open) -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        let store = Self { jobs, commits: Arc::default(), health: Arc::default() };
        let health = store.health.clone();
        std::thread::spawn(move || {
            let mut found = Health::default();
            let connection = open(&path, &mut found);
            *health.lock() = found;
            let bases = bodies::Bases::default();
            let mut database = Database { connection, path, cipher, retention, health, bases };
            for job in queue {
                database.degrade_if_file_is_gone();
                // A panic costs one job. Whoever waits for it finds its sender dropped.
                if catch_unwind(AssertUnwindSafe(|| job(&mut database))).is_err() {
                    tracing::error!("{PANICKED}");
                }
            }
        });
        store
    }

    pub fn health(&self) -> Health {
        self.health.lock().clone()
    }

    /// Moves what is in the write-ahead log into the database, before the process ends.
    pub async fn flush(&self) {
        let checkpoint = |database: &mut Database| {
            Ok(database.connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?)
        };
        if let Err(error) = self.run(checkpoint).await {
            tracing::debug!("the write-ahead log was left for the next start: {error:#}");
        }
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (done, result) = oneshot::channel();
        // If the thread has ended, the job is dropped, and so is its sender.
        let _ = self.jobs.send(Box::new(move |database| drop(done.send(work(database)))));
        result.await.map_err(|_| anyhow!(PANICKED))?
    }
}

/// The ids that start with `prefix` are those from the first bound up to the second.
fn prefix_range(prefix: &str) -> (String, String) {
    (prefix.to_owned(), format!("{prefix}{}", char::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn store(open: Open) -> Store {
        let retention =
            Retention { max_age: Default::default(), max_bytes: 0, checkpoints_per_session: 1 };
        Store::start(PathBuf::new(), cipher::Cipher::new(PathBuf::new()), retention, open)
    }

    async fn commit(store: &Store) -> Result<()> {
        let session = SessionRecord::new("a".into(), String::new());
        let journal = Journal::new(store.clone(), Arc::default(), session);
        journal.touch_session();
        journal.commit(None).await
    }

    #[tokio::test]
    async fn a_job_that_panics_is_an_error_and_the_next_is_done() {
        let store = store(|_, _| open::in_memory());
        let failed = store.run::<()>(|_| panic!("as asked")).await;
        assert_eq!(failed.unwrap_err().to_string(), PANICKED);
        commit(&store).await.unwrap();
        assert_eq!(store.sessions("").await.unwrap().len(), 1);
    }

    #[tokio::test]
    async fn a_commit_does_not_wait_for_a_thread_that_dies() {
        let store = store(|_, _| {
            std::thread::sleep(std::time::Duration::from_millis(100));
            panic!("as asked")
        });
        for _ in 0..2 {
            assert_eq!(commit(&store).await.unwrap_err().to_string(), PANICKED);
        }
    }
}
