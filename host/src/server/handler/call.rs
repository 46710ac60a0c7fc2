//! `tools/call`. Since 2026-07-28 one call can take several requests, with a question between them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, InputRequiredResult};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::{Context, Handler, internal};
use crate::chain::Reply;
use crate::server::arrival::Ticket;
use crate::server::elicitation::{self, Elicitation};
use crate::session::{CallOptions, Outcome};

const QUESTION: &str = "question";
const KEPT_FOR: Duration = Duration::from_secs(3600);

/// Calls whose client is asking its user, by a random name. Over HTTP each request has a new handler.
static PARKED: Mutex<BTreeMap<String, Parked>> = Mutex::new(BTreeMap::new());

struct Running {
    outcome: JoinHandle<Outcome>,
    elicitations: mpsc::UnboundedReceiver<Elicitation>,
    cancelled: CancellationToken,
}

struct Parked {
    running: Running,
    result: oneshot::Sender<Value>,
    since: Instant,
}

impl Handler {
    pub(super) async fn call(
        &self,
        request: CallToolRequestParams,
        mut context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let ticket = context.extensions.remove::<Ticket>();
        let (mut running, notice) = match &request.request_state {
            Some(name) => {
                resume(name, request.input_responses.unwrap_or_default().remove(QUESTION))?
            }
            None => (self.start(request, &context, ticket.as_ref()).await, None),
        };
        drop(ticket);
        let outcome = tokio::select! {
            biased;
            outcome = &mut running.outcome => outcome,
            Some(elicitation) = running.elicitations.recv() => return park(running, elicitation),
            () = context.ct.cancelled() => {
                running.cancelled.cancel();
                running.outcome.await
            }
        };
        let mut reply = outcome.map_err(internal)?.reply;
        notice.into_iter().for_each(|notice| reply.prepend_notice(notice));
        if let Some(error) = reply.rpc_error {
            return Err((*error).into());
        }
        let typed = |reply: Reply| serde_json::from_value::<CallToolResult>(reply.to_result());
        let result = typed(reply).or_else(|error| {
            typed(Reply::error(format!("The call ran, but its reply is not valid MCP: {error}")))
        });
        Ok(result.map_err(internal)?.into())
    }

    async fn start(
        &self,
        request: CallToolRequestParams,
        context: &Context,
        ticket: Option<&Ticket>,
    ) -> Running {
        let (mut client, (sender, elicitations)) =
            (self.mcp_client(context), mpsc::unbounded_channel());
        client.elicitations = Some(sender);
        // Not the request's own token, which rmcp cancels as it sends a question.
        let cancelled = CancellationToken::new();
        let options = CallOptions {
            caller: Some(client.name.clone()),
            client: Some(Arc::new(client)),
            progress_token: context.meta.get_progress_token().map(|token| json!(token)),
            cancelled: cancelled.clone(),
            ..Default::default()
        };
        if let Some(ticket) = ticket {
            ticket.is_first().await;
        }
        if context.ct.is_cancelled() {
            cancelled.cancel();
        }
        let pending = self
            .connection
            .submit(&request.name, request.arguments.unwrap_or_default(), options)
            .await;
        Running { outcome: tokio::spawn(pending.outcome()), elicitations, cancelled }
    }
}

fn park(running: Running, (params, result): Elicitation) -> Result<CallToolResponse, ErrorData> {
    let (name, mut parked) = (uuid::Uuid::new_v4().to_string(), PARKED.lock());
    parked.retain(|_, it| it.since.elapsed() < KEPT_FOR);
    parked.insert(name.clone(), Parked { running, result, since: Instant::now() });
    let requests = json!({ QUESTION: { "method": elicitation::METHOD, "params": params } });
    let requests = serde_json::from_value(requests).map_err(internal)?;
    Ok(InputRequiredResult::new(Some(requests), Some(name)).into())
}

/// Hands a call its answer. If that came too late for it, there is also a notice for its reply.
fn resume(name: &str, answer: Option<Value>) -> Result<(Running, Option<&'static str>), ErrorData> {
    let unknown = || {
        ErrorData::invalid_params(
            "No call waits under that requestState. Look at the page, and make the call anew.",
            None,
        )
    };
    let Parked { running, result, .. } = PARKED.lock().remove(name).ok_or_else(unknown)?;
    let (is_over, answer) = (running.outcome.is_finished(), answer.unwrap_or_default());
    let notice = match elicitation::is_yes(&answer) {
        true => {
            "The user has said yes since this reply was made, so repeat the action that waited."
        }
        false => {
            "The user has said no since this reply was made, so do not repeat the action that waited."
        }
    };
    let is_late = result.send(answer).is_ok() && is_over;
    Ok((running, is_late.then_some(notice)))
}
