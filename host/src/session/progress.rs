//! How far a client's call has got. Either its worker answers it, or it is given up; never both.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::account::Account;
use super::aside::Storing;
use super::endpoint::SessionEnd;
use super::{Services, tools};
use crate::chain::{Call, Reply, Turn};

pub struct CallProgress {
    pub services: Arc<Services>,
    pub end: Arc<SessionEnd>,
    pub call: Call,
    /// What to put in front of the reply.
    pub notice: String,
    pub cancelled: CancellationToken,
    pub expired: CancellationToken,
    pub stage: Mutex<Stage>,
}

pub enum Stage {
    Queued,
    LoadingPlugins,
    StartingUpstream,
    InChain(Arc<Turn>),
    Answered,
    GivenUp(GivenUp),
}

#[derive(Clone, Copy)]
pub enum Cause {
    Timeout(Duration),
    Cancelled,
    SessionEnded,
    TakenOver,
}

#[derive(Clone)]
pub struct GivenUp {
    /// What the client gets.
    pub reply: Reply,
    pub storing: Storing,
}

impl CallProgress {
    /// Takes it from the queue, unless it was given up there.
    pub fn begin(&self) -> Result<(), GivenUp> {
        self.enter(Stage::LoadingPlugins)
    }

    /// One that was given up stays so, and its turn sends nothing.
    pub fn advance(&self, next: Stage) {
        let _ = self.enter(next);
    }

    /// The worker's claim to answer, which fails if the client has another answer or wants none.
    pub fn claim(&self) -> Result<(), GivenUp> {
        self.enter(Stage::Answered)
    }

    fn enter(&self, next: Stage) -> Result<(), GivenUp> {
        if self.cancelled.is_cancelled() {
            self.give_up(Cause::Cancelled);
        }
        let stage = &mut *self.stage.lock();
        if let Stage::GivenUp(given_up) = stage {
            return Err(given_up.clone());
        }
        *stage = next;
        Ok(())
    }

    /// Lets nothing more be sent, and stores what the client is told. Nothing if it is too late.
    pub fn give_up(&self, cause: Cause) -> Option<GivenUp> {
        // Upstream is told of a cancellation, while after a timeout its action is waited for.
        let stop = || {
            if !matches!(cause, Cause::Cancelled | Cause::TakenOver) {
                self.expired.cancel();
            }
        };
        let account = Account {
            cause: &cause.describe(),
            activity: &self.end.activity,
            fronts_browser: self.services.launcher.is_playwright(),
        };
        let stage = &mut *self.stage.lock();
        let text = match stage {
            Stage::Answered => return None,
            Stage::GivenUp(given_up) => return Some(given_up.clone()),
            Stage::Queued => account.in_queue(),
            Stage::LoadingPlugins => account.loading_plugins(),
            Stage::StartingUpstream => account.starting_upstream(),
            Stage::InChain(turn) => {
                let is_upstreams = tools::find(turn.upstream_tools(), &self.call.tool).is_some();
                turn.halt(|status| {
                    let text = account.in_chain(status, is_upstreams);
                    stop();
                    text
                })
            }
        };
        stop();
        let mut reply = Reply::error(text);
        reply.prepend_text(&self.notice);
        reply.scrub_content(&self.services.secrets.only_configured());
        let storing =
            self.services.store_aside(self.end.journal.beside(), self.call.clone(), &reply);
        self.end.revise_after(&storing);
        let given_up = GivenUp { reply, storing };
        *stage = Stage::GivenUp(given_up.clone());
        Some(given_up)
    }
}

impl Cause {
    pub fn describe(self) -> String {
        match self {
            Self::Timeout(timeout) => {
                format!(
                    "The call timed out after {} s (MCP_TIMEOUT_SECONDS)",
                    timeout.as_secs_f32()
                )
            }
            Self::Cancelled => "The client cancelled the call".into(),
            Self::SessionEnded => "The session ended".into(),
            Self::TakenOver => "A person took over the browser".into(),
        }
    }
}
