//! Asking a client's user for a yes or a no, in both eras of the protocol.

use rmcp::model::{CustomRequest, ServerRequest};
use rmcp::service::RequestHandle;
use rmcp::{Peer, RoleServer};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

pub const METHOD: &str = "elicitation/create";

/// The parameters of a question, and where its result goes.
pub type Elicitation = (Value, oneshot::Sender<Value>);
pub type Elicitations = mpsc::UnboundedSender<Elicitation>;

pub fn shows_forms(capabilities: &Value) -> bool {
    capabilities["elicitation"]
        .as_object()
        .is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"))
}

/// It has a box to tick, since some clients accept a form without fields by themselves.
fn form(message: &str) -> Value {
    let allow = json!({ "type": "boolean", "title": "Allow this once", "default": false });
    let schema =
        json!({ "type": "object", "properties": { "allow": allow }, "required": ["allow"] });
    json!({ "mode": "form", "message": message, "requestedSchema": schema })
}

pub fn is_yes(result: &Value) -> bool {
    result["action"] == "accept" && result["content"]["allow"] == true
}

/// Since 2026-07-28: the call is answered with the question, and is sent again with its result.
pub async fn in_answer(elicitations: &Elicitations, message: &str) -> Option<Value> {
    let (sender, result) = oneshot::channel();
    elicitations.send((form(message), sender)).ok()?;
    result.await.ok()
}

/// Before that, it is a request to the client.
pub async fn as_request(peer: &Peer<RoleServer>, message: &str) -> Option<Value> {
    let request = ServerRequest::CustomRequest(CustomRequest::new(METHOD, Some(form(message))));
    let mut shown = Shown(peer.send_cancellable_request(request, Default::default()).await.ok());
    let result = (&mut shown.0.as_mut()?.rx).await;
    shown.0 = None;
    Some(json!(result.ok()?.ok()?))
}

/// A form that is taken off the screen if its question is settled in another way.
struct Shown(Option<RequestHandle<RoleServer>>);

impl Drop for Shown {
    fn drop(&mut self) {
        if let (Some(request), Ok(runtime)) = (self.0.take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn(request.cancel(Some("the question is no longer open".into())));
        }
    }
}
