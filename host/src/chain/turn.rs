//! One call from the client, from entering the chain to leaving it, and the record of its way.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use tracing::Span;

use super::{Answer, Call, Endpoint, Question, Reply};
use crate::clock::Millis;

/// The tool list as JSON, at each position of a chain: the client's first, upstream's last.
#[derive(Default)]
pub struct Catalog(pub Vec<Arc<str>>);

impl Catalog {
    pub fn at(&self, position: usize) -> &str {
        self.0.get(position).map_or("[]", |tools| tools)
    }
}

pub struct Turn {
    endpoint: Arc<dyn Endpoint>,
    catalog: Arc<Catalog>,
    /// The client has cancelled the call.
    pub cancelled: CancellationToken,
    /// The client has been told that the call timed out.
    pub expired: CancellationToken,
    /// The client's token for progress notifications.
    pub progress_token: Option<Value>,
    /// The id of the client's call, and when that times out.
    pub call_id: Option<String>,
    pub deadline: Option<Millis>,
    /// The parent of each plugin's span, so that a log line names one plugin and not all outside it.
    pub(super) span: Span,
    trace: Mutex<Trace>,
}

/// What one plugin, or upstream, did with one call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    /// The plugin's id, or none for upstream.
    pub plugin: Option<Arc<str>>,
    pub tool: Arc<str>,
    /// Its own time, without the steps inside it.
    pub micros: u64,
    /// How many calls it sent inward.
    #[serde(default, skip_serializing_if = "is_one")]
    pub calls: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub changed_call: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub changed_reply: bool,
    /// The size of the text that it answered with.
    pub bytes: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorRole>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Box<Failure>>,
}

/// What a step had to do with an error reply.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ErrorRole {
    /// It answered with an error that it had not been given.
    Arose,
    /// It was given an error, and answered with one.
    Passed,
    /// It was given an error, and answered without one.
    Cleared,
}

/// The plugin itself broke: it trapped, went over a limit or could not start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub reason: String,
    /// The call went on without it.
    pub skipped: bool,
}

fn is_one(calls: &Option<u32>) -> bool {
    calls.is_none_or(|calls| calls == 1)
}

/// The steps of a turn, in the order that they began.
pub type Report = Vec<Step>;

/// Where a turn is, and what it has had upstream do.
#[derive(Default)]
pub struct TurnStatus {
    pub position: Position,
    /// The tool of each call that upstream has answered, and whether with an error.
    pub finished: Vec<(Arc<str>, bool)>,
    pub in_flight: Option<Arc<str>>,
    /// How far a plugin last said that it has come.
    pub progress: Option<Arc<str>>,
    /// The newest `element@1` hint: what is being acted on, for a question about a held request.
    pub element: Option<Arc<str>>,
}

#[derive(Default)]
pub enum Position {
    #[default]
    Outside,
    Plugin(Arc<str>),
    End,
}

#[derive(Default)]
struct Trace {
    status: TurnStatus,
    steps: Vec<Step>,
    /// The steps that have begun and not ended, outermost first.
    open: Vec<OpenStep>,
}

struct OpenStep {
    index: usize,
    call: Call,
    inner_time: Duration,
    inner_reply: Option<Reply>,
}

impl Turn {
    pub fn new(endpoint: Arc<dyn Endpoint>, catalog: Arc<Catalog>) -> Self {
        Self {
            endpoint,
            catalog,
            cancelled: CancellationToken::new(),
            expired: CancellationToken::new(),
            progress_token: None,
            call_id: None,
            deadline: None,
            span: Span::current(),
            trace: Mutex::default(),
        }
    }

    /// Nobody is waiting for the reply, so nothing more should be started.
    pub fn is_abandoned(&self) -> bool {
        self.cancelled.is_cancelled() || self.expired.is_cancelled()
    }

    pub async fn abandoned(&self) {
        tokio::select! {
            () = self.cancelled.cancelled() => {}
            () = self.expired.cancelled() => {}
        }
    }

    /// From here on the call may have had an effect.
    pub fn mark_sent(&self) {
        let Trace { status, open, .. } = &mut *self.trace.lock();
        status.in_flight = open.last().map(|step| step.call.tool.clone());
    }

    /// Notes on a plugin's open step that it has failed.
    pub fn mark_failed(&self, plugin: &str, failure: Failure) {
        let Trace { steps, open, .. } = &mut *self.trace.lock();
        let own = open.iter().rfind(|open| steps[open.index].plugin.as_deref() == Some(plugin));
        if let Some(own) = own {
            steps[own.index].failure = Some(failure.into());
        }
    }

    pub async fn ask(&self, question: Question) -> Answer {
        self.endpoint.ask(question).await
    }

    pub async fn report_progress(&self, done: u32, total: Option<u32>, message: &str) {
        self.trace.lock().status.progress = Some(message.into());
        let Some(token) = self.progress_token.as_ref().filter(|_| !self.is_abandoned()) else {
            return;
        };
        let mut params =
            serde_json::json!({ "progressToken": token, "progress": done, "message": message });
        total.into_iter().for_each(|total| params["total"] = total.into());
        self.endpoint.tell_client("notifications/progress", params).await;
    }

    /// Holds the turn still while `look` runs.
    pub fn halt<T>(&self, look: impl FnOnce(&TurnStatus) -> T) -> T {
        look(&self.trace.lock().status)
    }

    /// The tools at the end of the chain, as a JSON array.
    pub fn upstream_tools(&self) -> &str {
        self.catalog.0.last().map_or("[]", |tools| tools)
    }

    pub fn take_report(&self) -> Report {
        std::mem::take(&mut self.trace.lock().steps)
    }

    pub(super) fn endpoint(&self) -> &dyn Endpoint {
        &*self.endpoint
    }

    pub(super) fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Returns the depth to hand to [`Self::leave`].
    pub(super) fn enter(&self, plugin: Option<&Arc<str>>, call: &Call) -> usize {
        let Trace { status, steps, open } = &mut *self.trace.lock();
        status.position = plugin.cloned().map_or(Position::End, Position::Plugin);
        if let Some(progress) = call.hints.get("progress") {
            status.progress = Some(progress.clone());
        }
        if let Some(element) = call.hints.get("element") {
            status.element = Some(element.clone());
        }
        if let Some(outer) = open.last() {
            let step = &mut steps[outer.index];
            step.calls = Some(step.calls.unwrap_or_default() + 1);
            step.changed_call |= !call.is_same_as(&outer.call);
        }
        open.push(OpenStep {
            index: steps.len(),
            call: call.clone(),
            inner_time: Duration::ZERO,
            inner_reply: None,
        });
        steps.push(Step {
            plugin: plugin.cloned(),
            tool: call.tool.clone(),
            micros: 0,
            calls: plugin.map(|_| 0),
            changed_call: false,
            changed_reply: false,
            bytes: 0,
            error: None,
            failure: None,
        });
        open.len() - 1
    }

    pub(super) fn leave(&self, depth: usize, reply: &Reply, elapsed: Duration) {
        let Trace { status, steps, open } = &mut *self.trace.lock();
        let Some(ended) = open.drain(depth..).next() else { return };
        // A cancelled call comes back at once, whatever upstream goes on to do with it.
        if !self.is_abandoned() {
            status.finished.extend(status.in_flight.take().map(|tool| (tool, reply.is_error)));
            let outer = open.last().and_then(|outer| steps[outer.index].plugin.clone());
            status.position = outer.map_or(Position::Outside, Position::Plugin);
        }
        let step = &mut steps[ended.index];
        step.micros = elapsed.saturating_sub(ended.inner_time).as_micros() as u64;
        let was_given_error = ended.inner_reply.as_ref().is_some_and(|inner| inner.is_error);
        let broke = step.failure.as_ref().is_some_and(|failure| !failure.skipped);
        step.error = match (was_given_error && !broke, reply.is_error) {
            (false, true) => Some(ErrorRole::Arose),
            (true, true) => Some(ErrorRole::Passed),
            (true, false) => Some(ErrorRole::Cleared),
            (false, false) => None,
        };
        step.changed_reply = ended.inner_reply.is_some_and(|inner| !inner.has_content_of(reply));
        step.bytes = reply.text_size();
        if let Some(outer) = open.last_mut() {
            outer.inner_time += elapsed;
            outer.inner_reply = Some(reply.clone());
        }
    }
}
