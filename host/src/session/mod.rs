//! Sessions: each has its own browser and its own chain, and does one thing at a time.

mod confinement;
mod connection;
mod endpoint;
mod housekeeping;
mod listing;
mod manager;
mod metrics;
mod ownership;
mod seats;
mod tools;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use self::confinement::Confinement;
pub use self::connection::{CallOptions, Connection};
pub use self::housekeeping::prune;
pub use self::listing::{Directory, SessionInfo, SessionState};
pub use self::manager::{Services, Sessions};
pub use self::metrics::ToolTotals;
pub use self::tools::NAMES as TOOL_NAMES;
use crate::chain::{Call, Reply};
use crate::store::ConsoleCount;
use crate::upstream::{Client, Profile, Supervisor};

/// The most calls that may wait in one session.
const LONGEST_QUEUE: usize = 1_000;

/// How much of an id replies show.
pub fn short(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}

/// A handle on a session that this process owns.
pub struct Session {
    pub id: String,
    pub supervisor: Arc<Supervisor>,
    end: Arc<endpoint::SessionEnd>,
    jobs: mpsc::UnboundedSender<Job>,
    /// The calls that are waiting or running.
    calls: AtomicUsize,
    last_used: Mutex<Instant>,
    /// The process is ending, or the session is being closed.
    stopping: CancellationToken,
}

enum Job {
    Call(Box<CallJob>),
    /// Has the plugins take a checkpoint now, and stores the session.
    Checkpoint(oneshot::Sender<()>),
    Hibernate,
    SetProfile(Profile, oneshot::Sender<Result<(), String>>),
    Stop(oneshot::Sender<()>),
}

struct CallJob {
    call: Call,
    /// What to put in front of the reply.
    notice: String,
    client: Option<Arc<dyn Client>>,
    progress_token: Option<Value>,
    cancelled: CancellationToken,
    expired: CancellationToken,
    sent: Arc<AtomicBool>,
    answer: oneshot::Sender<Outcome>,
}

/// A reply, and what a front end may want to know beside it.
pub struct Outcome {
    pub reply: Reply,
    /// The session that the call ran in, if it got as far as one.
    pub session_id: Option<String>,
    /// Upstream's own text and the page that goes with it, in bytes.
    pub raw_bytes: usize,
    /// Set if a plugin stored the call.
    pub ref_id: Option<String>,
    pub console: ConsoleCount,
}

impl From<Reply> for Outcome {
    fn from(reply: Reply) -> Self {
        Self {
            reply,
            session_id: None,
            raw_bytes: 0,
            ref_id: None,
            console: ConsoleCount::default(),
        }
    }
}

/// A call that has its place in a session's queue.
pub struct Pending {
    answer: oneshot::Receiver<Outcome>,
    timeout: Duration,
    deadline: Instant,
    expired: CancellationToken,
    sent: Arc<AtomicBool>,
    notice: String,
}

impl Session {
    fn submit(
        &self,
        call: Call,
        notice: String,
        options: CallOptions,
        timeout: Duration,
    ) -> Result<Pending, String> {
        if self.calls.load(Ordering::SeqCst) >= LONGEST_QUEUE {
            return Err(format!(
                "{LONGEST_QUEUE} calls are waiting in this session, which is the limit. Wait for them."
            ));
        }
        let (answer, answered) = oneshot::channel();
        let pending = Pending {
            answer: answered,
            timeout,
            deadline: Instant::now() + timeout,
            expired: CancellationToken::new(),
            sent: Arc::default(),
            notice: notice.clone(),
        };
        let CallOptions { client, progress_token, cancelled, .. } = options;
        let (expired, sent) = (pending.expired.clone(), pending.sent.clone());
        self.calls.fetch_add(1, Ordering::SeqCst);
        let job =
            CallJob { call, notice, client, progress_token, cancelled, expired, sent, answer };
        self.jobs.send(Job::Call(Box::new(job))).map_err(|_| self.ended())?;
        Ok(pending)
    }

    /// Queues a job and waits for what it answers.
    async fn ask<T>(&self, job: impl FnOnce(oneshot::Sender<T>) -> Job) -> Result<T, String> {
        let (done, answer) = oneshot::channel();
        self.jobs.send(job(done)).map_err(|_| self.ended())?;
        answer.await.map_err(|_| self.ended())
    }

    fn ended(&self) -> String {
        format!("The session {} has ended. Call create_new_session.", short(&self.id))
    }
}

impl Pending {
    /// A call that was answered without a session.
    fn answered(outcome: Outcome) -> Self {
        let (answer, answered) = oneshot::channel();
        let _ = answer.send(outcome);
        let (timeout, deadline) = (Duration::ZERO, Instant::now());
        Self {
            answer: answered,
            timeout,
            deadline,
            expired: Default::default(),
            sent: Default::default(),
            notice: String::new(),
        }
    }

    /// A timeout does not stop an action upstream. The session stays held until the action ends.
    pub async fn outcome(self) -> Outcome {
        let reason = match tokio::time::timeout_at(self.deadline, self.answer).await {
            Ok(Ok(outcome)) => return outcome,
            Ok(Err(_)) => "The session ended".to_owned(),
            Err(_) => format!(
                "The call timed out after {} s (MCP_TIMEOUT_SECONDS)",
                self.timeout.as_secs_f32()
            ),
        };
        self.expired.cancel();
        let mut reply = Reply::error(match self.sent.load(Ordering::SeqCst) {
            true => format!(
                "{reason}: outcome unknown. It may yet take effect, so look at the page before repeating it."
            ),
            false => format!(
                "{reason} before it could start, so it did not run. The session was busy or still starting."
            ),
        });
        reply.prepend_text(&self.notice);
        reply.into()
    }
}
