//! What is sent to the client unasked: notifications, and upstream's requests.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use rmcp::model::{CustomNotification, CustomRequest, ServerNotification, ServerRequest};
use rmcp::service::{RequestContext, SubscriptionSink};
use rmcp::{Peer, RoleServer, ServiceError};
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::elicitation::{self, Elicitations};
use super::logs::{ConnectionLevel, Level, LogFilter};
use crate::chain::RpcError;
use crate::secrets::Secrets;
use crate::upstream::Client;

const METHOD_NOT_FOUND: i32 = -32_601;

/// What all of one connection's requests share.
#[derive(Default)]
pub struct Shared {
    /// Since 2026-07-28, changes are told only to these open `subscriptions/listen` requests.
    pub subscriptions: Mutex<Vec<SubscriptionSink>>,
    pub check_tools: Notify,
    pub log_level: ConnectionLevel,
}

pub struct McpClient {
    peer: Peer<RoleServer>,
    /// With its version.
    pub name: Arc<str>,
    capabilities: Value,
    shows_forms: bool,
    /// Since 2026-07-28, a question can only travel in the answer to a call.
    pub elicitations: Option<Elicitations>,
    /// Whether it speaks the protocol that has `initialize`.
    is_legacy: bool,
    logs: LogFilter,
    shared: Arc<Shared>,
    secrets: Arc<Secrets>,
}

impl McpClient {
    pub fn new(
        context: &RequestContext<RoleServer>,
        shared: Arc<Shared>,
        secrets: Arc<Secrets>,
    ) -> Self {
        let is_legacy = context.protocol_version().is_none_or(|version| version.has_initialize());
        // The later protocol has no requests from the server.
        let capabilities =
            json!(context.client_capabilities().filter(|_| is_legacy).unwrap_or_default());
        let logs = match is_legacy {
            true => LogFilter::Connection(shared.log_level.clone()),
            // rmcp cancels the token as it sends the response.
            false => LogFilter::Request {
                level: Level::of_request(context).unwrap_or_default(),
                ended: context.ct.clone(),
            },
        };
        let name = context
            .client_info()
            .map_or("an MCP client".into(), |it| format!("{} {}", it.name, it.version));
        let shows_forms = elicitation::shows_forms(&json!(context.client_capabilities()));
        Self {
            peer: context.peer.clone(),
            name: name.into(),
            shows_forms,
            elicitations: None,
            capabilities,
            is_legacy,
            logs,
            shared,
            secrets,
        }
    }

    fn scrubbed(&self, mut params: Option<Value>) -> Option<Value> {
        params.iter_mut().for_each(|params| self.secrets.scrub_json(params));
        params
    }
}

#[async_trait]
impl Client for McpClient {
    fn capabilities(&self) -> Value {
        self.capabilities.clone()
    }

    fn log_level(&self) -> Option<&'static str> {
        self.logs.level().map(Level::name)
    }

    async fn request(&self, method: &str, params: Option<Value>) -> Result<Value, RpcError> {
        let request =
            ServerRequest::CustomRequest(CustomRequest::new(method, self.scrubbed(params)));
        match self.peer.send_request(request).await {
            Ok(result) => Ok(json!(result)),
            Err(ServiceError::McpError(error)) => Err(error.into()),
            Err(error) => {
                Err(RpcError { code: METHOD_NOT_FOUND, message: error.to_string(), data: None })
            }
        }
    }

    async fn notify(&self, method: &str, params: Option<Value>) {
        if method == "notifications/message"
            && !params.as_ref().is_some_and(|message| self.logs.passes(message))
        {
            return;
        }
        let params = self.scrubbed(params);
        let is_change =
            method.ends_with("/list_changed") || method == "notifications/resources/updated";
        if self.is_legacy || !is_change {
            let _ =
                self.peer.send_notification(CustomNotification::new(method, params).into()).await;
        } else if let Ok(typed) = serde_json::from_value::<ServerNotification>(json!(
            CustomNotification::new(method, params)
        )) {
            let subscriptions = self.shared.subscriptions.lock().clone();
            for subscription in subscriptions {
                // One that did not ask for this kind refuses it.
                let _ = subscription.send(typed.clone()).await;
            }
        }
    }

    fn can_ask(&self) -> bool {
        self.shows_forms
            && (self.is_legacy || self.elicitations.as_ref().is_some_and(|it| !it.is_closed()))
    }

    async fn ask(&self, message: &str) -> Option<(bool, String)> {
        let result = match self.elicitations.as_ref().filter(|_| !self.is_legacy) {
            Some(elicitations) => elicitation::in_answer(elicitations, message).await,
            None => elicitation::as_request(&self.peer, message).await,
        };
        Some((
            elicitation::is_yes(&result?),
            format!("the user of {}", crate::text::clip(&self.name, 100)),
        ))
    }

    async fn tools_may_have_changed(&self) {
        self.shared.check_tools.notify_one();
    }
}
