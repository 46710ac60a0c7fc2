//! The MCP requests that can be made of a running upstream.

use std::sync::Arc;

use rmcp::model::{ClientRequest, CustomRequest, ServerResult};
use rmcp::service::{PeerRequestOptions, RequestHandle};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Value, json};

const MOST_TOOL_PAGES: usize = 100;

#[derive(Clone)]
pub struct Connection(pub Peer<RoleClient>);

impl Connection {
    /// The result of the handshake.
    pub fn info(&self) -> Value {
        json!(self.0.peer_info().as_deref())
    }

    pub fn is_closed(&self) -> bool {
        self.0.is_transport_closed()
    }

    pub async fn send(
        &self,
        method: &str,
        params: Option<Value>,
    ) -> Result<RequestHandle<RoleClient>, ServiceError> {
        let request = ClientRequest::CustomRequest(CustomRequest::new(method, params));
        self.0.send_cancellable_request(request, PeerRequestOptions::no_options()).await
    }

    pub async fn request(
        &self,
        method: &str,
        params: Option<Value>,
    ) -> Result<Value, ServiceError> {
        self.send(method, params).await?.await_response().await.map(result_json)
    }

    pub async fn notify(&self, method: &str) {
        let _ = self
            .0
            .send_notification(rmcp::model::CustomNotification::new(method, None).into())
            .await;
    }

    /// All pages of the tool list, as a JSON array.
    pub async fn list_tools(&self) -> Result<Arc<str>, ServiceError> {
        let (mut tools, mut params) = (Vec::new(), None);
        for _ in 0..MOST_TOOL_PAGES {
            let mut page = match self.request("tools/list", params).await {
                // A server may offer only resources or prompts.
                Err(ServiceError::McpError(_)) => break,
                page => page?,
            };
            tools.extend(
                page.get_mut("tools")
                    .and_then(Value::as_array_mut)
                    .map(std::mem::take)
                    .unwrap_or_default(),
            );
            let Some(cursor) = page["nextCursor"].as_str() else { break };
            params = Some(json!({ "cursor": cursor }));
        }
        Ok(Value::from(tools).to_string().into())
    }
}

pub fn result_json(result: ServerResult) -> Value {
    match result {
        ServerResult::CustomResult(custom) => custom.0,
        typed => json!(typed),
    }
}
