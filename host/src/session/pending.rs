//! Waiting for a call's reply, for no longer than its timeout.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::chain::Reply;
use crate::store::ConsoleCount;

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

pub enum Pending {
    /// It was answered without a session.
    Answered(Reply),
    Queued(Queued),
}

/// A call that has its place in a session's queue.
pub struct Queued {
    pub(super) answer: oneshot::Receiver<Outcome>,
    pub(super) timeout: Duration,
    pub(super) deadline: Instant,
    pub(super) expired: CancellationToken,
    pub(super) sent: Arc<AtomicBool>,
    pub(super) notice: String,
}

impl Pending {
    pub async fn outcome(self) -> Outcome {
        match self {
            Self::Answered(reply) => reply.into(),
            Self::Queued(queued) => queued.outcome().await,
        }
    }
}

impl Queued {
    /// A timeout does not stop an action upstream. The session stays held until the action ends.
    async fn outcome(self) -> Outcome {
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
