//! The requests that were sent to an MCP server and still await an answer.

use std::collections::HashSet;

use rmcp::model::{ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId};

#[derive(Default)]
pub struct Unanswered(pub HashSet<RequestId>);

impl Unanswered {
    /// Notes a message that is being sent. Returns its id, if it is a request.
    pub fn track(&mut self, message: &ClientJsonRpcMessage) -> Option<RequestId> {
        match message {
            JsonRpcMessage::Request(request) => {
                self.0.insert(request.id.clone());
                return Some(request.id.clone());
            }
            // A server need not answer a request that was cancelled.
            JsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification {
                    self.0.retain(|id| Some(id) != cancelled.params.request_id.as_ref());
                }
            }
            _ => {}
        }
        None
    }
}
