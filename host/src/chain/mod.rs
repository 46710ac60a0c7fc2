//! The ordered list of interceptors that every call passes through, and what travels along it.

mod call;
mod event;
mod grants;
mod network;
mod numbers;
mod question;
mod reply;
mod turn;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use tracing::{Instrument, debug_span};

pub use self::call::{Call, Chore, JsonObject};
pub use self::event::{Activation, Event, Replacement};
pub use self::grants::{FILE_ARGUMENTS, Grants};
pub use self::network::{Incident, RequestOutcome, Rule, Verdict};
pub use self::numbers::Numbers;
pub use self::question::{Answer, Question};
pub use self::reply::{Block, Reply, RpcError};
pub use self::turn::{Catalog, Failure, Position, Report, Step, Turn, TurnStatus};

#[async_trait]
pub trait Interceptor: Send + Sync {
    fn id(&self) -> &Arc<str>;

    /// Whether calls of this tool pass through it.
    fn covers(&self, tool: &str) -> bool;

    async fn handle(&self, call: Call, next: Next) -> Reply;

    /// Whether it is to be told of this event.
    fn hears(&self, event: &Event) -> bool;

    async fn hear(&self, event: &Event);
}

/// What stands at the end of the chain.
#[async_trait]
pub trait Endpoint: Send + Sync {
    async fn run(&self, call: Call, turn: &Turn) -> Reply;

    /// Why neither it nor any plugin on the way may be given this call.
    fn refusal(&self, _call: &Call) -> Option<String> {
        None
    }

    /// Puts a question to the user, where there is one.
    async fn ask(&self, _question: Question) -> Answer {
        Answer::Unanswered
    }

    async fn tell_client(&self, _method: &str, _params: serde_json::Value) {}
}

pub enum BrowserFailure {
    Absent,
    Failed(String),
}

/// The side channel to a session's browser.
#[async_trait]
pub trait Browser: Send + Sync {
    /// `reader` names the plugin, since some operations return what arrived since it last asked.
    async fn request(
        &self,
        reader: &str,
        operation: &str,
        arguments: &str,
    ) -> Result<String, BrowserFailure>;

    /// Counts a page that a plugin has read by itself as one that the agent would have been sent.
    fn note_page_size(&self, _bytes: usize) {}

    /// Replaces one plugin's network rules. The error says why none can hold here.
    fn set_rules(&self, _owner: &Arc<str>, _rules: Vec<Vec<Rule>>) -> Result<(), String> {
        Ok(())
    }

    /// What one plugin's rules have caught since it last asked.
    fn take_incidents(&self, _owner: &str) -> Vec<Incident> {
        Vec::new()
    }

    /// Where upstream writes this session's files.
    fn output_folder(&self) -> PathBuf;
}

/// One session's interceptors, outermost first.
#[derive(Clone)]
pub struct Chain(Arc<[Box<dyn Interceptor>]>);

impl Chain {
    pub fn new(interceptors: impl IntoIterator<Item = Box<dyn Interceptor>>) -> Self {
        Self(interceptors.into_iter().collect())
    }

    pub async fn run(&self, call: Call, turn: Arc<Turn>) -> Reply {
        Next { chain: self.clone(), position: 0, turn }.run(call).await
    }

    pub async fn announce(&self, event: &Event) {
        for interceptor in self.listeners(event) {
            interceptor.hear(event).await;
        }
    }

    /// Those that are to be told of an event, innermost first.
    pub fn listeners(&self, event: &Event) -> Vec<&dyn Interceptor> {
        self.0
            .iter()
            .rev()
            .map(Box::as_ref)
            .filter(|interceptor| interceptor.hears(event))
            .collect()
    }
}

/// The rest of the chain, as one interceptor sees it.
#[derive(Clone)]
pub struct Next {
    chain: Chain,
    position: usize,
    turn: Arc<Turn>,
}

impl Next {
    pub async fn run(&self, call: Call) -> Reply {
        if self.turn.is_abandoned() {
            return Reply::error("The call was cancelled or timed out, so this step did not run.");
        }
        if let Some(reason) = self.turn.endpoint().refusal(&call) {
            return Reply::error(reason);
        }
        let mut rest = self.chain.0.iter().enumerate().skip(self.position);
        let found = rest.find(|(_, interceptor)| interceptor.covers(&call.tool));
        let visit = self.turn.enter(found.map(|(_, interceptor)| interceptor.id()), &call);
        let started = Instant::now();
        let reply = match found {
            Some((position, interceptor)) => {
                let span = debug_span!(parent: &self.turn.span, "plugin", id = %interceptor.id());
                let next = Self { position: position + 1, ..self.clone() };
                interceptor.handle(call, next).instrument(span).await
            }
            None => {
                self.turn.endpoint().run(call, &self.turn).instrument(self.turn.span.clone()).await
            }
        };
        self.turn.leave(visit, &reply, started.elapsed());
        reply
    }

    pub fn turn(&self) -> &Arc<Turn> {
        &self.turn
    }

    /// The tools of the rest of the chain, as a JSON array.
    pub fn tools(&self) -> &str {
        self.turn.catalog().at(self.position)
    }
}
