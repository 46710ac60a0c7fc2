//! Waiting for a call's reply, for no longer than its timeout.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;

use super::aside::Storing;
use super::progress::{CallProgress, Cause, GivenUp};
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
    Refused(Reply, Storing),
    Queued(Queued),
}

/// A call that has its place in a session's queue.
pub struct Queued {
    pub(super) answer: oneshot::Receiver<Outcome>,
    pub(super) timeout: Duration,
    pub(super) deadline: Instant,
    pub(super) progress: Arc<CallProgress>,
}

impl Pending {
    pub async fn outcome(self) -> Outcome {
        match self {
            Self::Answered(reply) => reply.into(),
            Self::Refused(reply, storing) => {
                Outcome { ref_id: storing.finished_soon().await, ..reply.into() }
            }
            Self::Queued(queued) => queued.outcome().await,
        }
    }
}

impl Queued {
    /// A timeout does not stop an action upstream. The session stays held until the action ends.
    async fn outcome(self) -> Outcome {
        let Self { mut answer, timeout, deadline, progress } = self;
        let cause = tokio::select! {
            biased;
            answered = &mut answer => match answered {
                Ok(outcome) => return outcome,
                Err(_) => Cause::SessionEnded,
            },
            () = progress.cancelled.cancelled() => Cause::Cancelled,
            () = tokio::time::sleep_until(deadline) => Cause::Timeout(timeout),
        };
        if let Some(GivenUp { reply, storing }) = progress.give_up(cause) {
            let session_id = Some(progress.end.journal.session_id.clone());
            return Outcome { session_id, ref_id: storing.finished_soon().await, ..reply.into() };
        }
        // The worker has the reply, and is committing it.
        let answered = if answer.is_terminated() { None } else { answer.await.ok() };
        let lost = "The session ended after the call had run, and its reply is lost.";
        answered.unwrap_or_else(|| Reply::error(lost).into())
    }
}
