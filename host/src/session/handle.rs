//! A session as others see it: a queue of jobs for its worker.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::endpoint::SessionEnd;
use super::holder::Holder;
use super::pending::{Outcome, Queued};
use super::progress::{CallProgress, Stage};
use super::{CallOptions, Services, short};
use crate::chain::{Call, Numbers};
use crate::clock::{self, Millis};
use crate::secrets::Secrets;
use crate::upstream::{Client, Profile, Supervisor};

/// The most calls that may wait in one session.
const LONGEST_QUEUE: usize = 1_000;

/// A handle on a session that this process owns.
pub struct Session {
    pub id: String,
    pub supervisor: Arc<Supervisor>,
    /// Those of the client that called last.
    pub numbers: Mutex<Arc<Numbers>>,
    pub(super) end: Arc<SessionEnd>,
    pub(super) jobs: mpsc::UnboundedSender<Job>,
    /// The calls that are waiting or running.
    pub(super) calls: AtomicUsize,
    pub(super) last_used: Mutex<Instant>,
    /// The process is ending, or the session is being closed.
    pub(super) stopping: CancellationToken,
}

pub(super) enum Job {
    Call(Box<CallJob>),
    /// Has the plugins take a checkpoint now, and stores the session.
    Checkpoint(oneshot::Sender<()>),
    Hibernate,
    SetProfile(Profile, oneshot::Sender<Result<(), String>>),
    Stop(oneshot::Sender<()>),
}

pub(super) struct CallJob {
    pub progress: Arc<CallProgress>,
    /// When the client is told that the call timed out.
    pub deadline: Millis,
    pub client: Option<Arc<dyn Client>>,
    pub progress_token: Option<Value>,
    pub answer: oneshot::Sender<Outcome>,
}

impl Session {
    /// The configured secrets, and those that it has learned.
    pub fn secrets(&self) -> &Secrets {
        &self.end.journal.secrets
    }

    pub(super) fn submit(
        &self,
        services: Arc<Services>,
        call: Call,
        notice: String,
        options: CallOptions,
        timeout: Duration,
    ) -> Result<Queued, String> {
        if self.calls.load(Ordering::SeqCst) >= LONGEST_QUEUE {
            return Err(format!(
                "{LONGEST_QUEUE} calls are waiting in this session, which is the limit. Wait for them."
            ));
        }
        let CallOptions { client, progress_token, cancelled, .. } = options;
        let progress = Arc::new(CallProgress {
            services,
            end: self.end.clone(),
            call,
            notice,
            // The session may cancel it too, and the client is then still answered.
            cancelled: cancelled.child_token(),
            expired: CancellationToken::new(),
            stage: Mutex::new(Stage::Queued),
        });
        let (answer, answered) = oneshot::channel();
        let queued = Queued {
            progress: progress.clone(),
            answer: answered,
            timeout,
            deadline: Instant::now() + timeout,
        };
        self.calls.fetch_add(1, Ordering::SeqCst);
        let deadline = clock::now().saturating_add(clock::millis(timeout));
        let job = CallJob { progress, deadline, client, progress_token, answer };
        self.jobs.send(Job::Call(Box::new(job))).map_err(|_| self.ended())?;
        Ok(queued)
    }

    /// Queues a job and waits for what it answers.
    pub(super) async fn ask<T>(
        &self,
        job: impl FnOnce(oneshot::Sender<T>) -> Job,
    ) -> Result<T, String> {
        let (done, answer) = oneshot::channel();
        self.jobs.send(job(done)).map_err(|_| self.ended())?;
        answer.await.map_err(|_| self.ended())
    }

    pub fn has_browser(&self) -> bool {
        self.end.is_seated()
    }

    pub fn is_idle(&self) -> bool {
        self.calls.load(Ordering::SeqCst) == 0 && !self.is_with_person()
    }

    pub fn is_with_person(&self) -> bool {
        self.end.holding.holder() != Holder::Agent
    }

    fn ended(&self) -> String {
        format!("The session {} has ended. Call create_new_session.", short(&self.id))
    }
}
