//! What upstream says unasked, and how it reaches the client.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{
    ClientConfig, ClientResult, CustomResult, ErrorCode, ServerNotification, ServerRequest,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleClient, Service};
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};

use super::Client;
use super::side_channel::SideChannel;
use crate::chain::RpcError;

/// Upstream holds its first call until it has the roots, so a silent client must not hold them up.
const ROOTS_TIMEOUT: Duration = Duration::from_secs(1);

/// Upstream's output waits while a notification is delivered, which keeps them in order.
const NOTIFY_TIMEOUT: Duration = Duration::from_secs(5);

/// It outlives each child of a supervisor.
#[derive(Default)]
pub struct Link {
    pub side_channel: SideChannel,
    /// The one that made the latest call.
    pub client: Mutex<Option<Arc<dyn Client>>>,
    pub progress: Mutex<Option<ProgressTokens>>,
    /// Set from when upstream says that its tools have changed until they have been listed again.
    pub tools_are_stale: watch::Sender<bool>,
    pub tools_changed: Notify,
}

/// The tokens of the call in flight. rmcp gives upstream one of its own.
pub struct ProgressTokens {
    pub clients: Value,
    pub upstreams: Option<Value>,
}

impl Link {
    pub fn client(&self) -> Option<Arc<dyn Client>> {
        self.client.lock().clone()
    }

    pub async fn relay(&self, method: &str, mut params: Option<Value>) {
        match (method, &mut params) {
            ("notifications/tools/list_changed", _) => {
                self.tools_are_stale.send_replace(true);
                return self.tools_changed.notify_one();
            }
            ("notifications/progress", Some(Value::Object(params))) => {
                let progress = self.progress.lock();
                let is_current = |progress: &&ProgressTokens| {
                    progress
                        .upstreams
                        .as_ref()
                        .is_none_or(|token| Some(token) == params.get("progressToken"))
                };
                let Some(progress) = progress.as_ref().filter(is_current) else { return };
                params.insert("progressToken".into(), progress.clients.clone());
            }
            _ => {}
        }
        if let Some(client) = self.client() {
            let _ = tokio::time::timeout(NOTIFY_TIMEOUT, client.notify(method, params)).await;
        }
    }
}

/// Answers upstream's requests, by asking the client.
pub struct Handler(pub Arc<Link>);

impl Service<RoleClient> for Handler {
    async fn handle_request(
        &self,
        request: ServerRequest,
        _: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        let mut request = json!(request);
        // rmcp keeps 32 bits of it, which would turn 0.7 into 0.699999988.
        if let Some(temperature) = request.pointer_mut("/params/temperature")
            && let Some(Ok(written)) =
                temperature.as_f64().map(|wide| (wide as f32).to_string().parse::<f64>())
        {
            *temperature = written.into();
        }
        let (params, client) = (request.get_mut("params").map(Value::take), self.0.client());
        let result = match (request["method"].as_str().unwrap_or_default(), client) {
            ("ping", _) => json!({}),
            (method @ "roots/list", client) => {
                let client = client.filter(|client| client.capabilities().get("roots").is_some());
                let asked = async { client?.request(method, params).await.ok() };
                // With none, upstream uses the working directory, which is also ours.
                tokio::time::timeout(ROOTS_TIMEOUT, asked)
                    .await
                    .ok()
                    .flatten()
                    .unwrap_or(json!({ "roots": [] }))
            }
            (method, Some(client)) => client.request(method, params).await?,
            (method, None) => {
                return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method.to_owned(), None));
            }
        };
        Ok(ClientResult::CustomResult(CustomResult(result)))
    }

    /// The transport relays notifications itself, since rmcp would let a reply overtake them.
    async fn handle_notification(
        &self,
        _: ServerNotification,
        _: NotificationContext<RoleClient>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    fn get_info(&self) -> ClientConfig {
        let declared = self.0.client().map(|client| client.capabilities()).unwrap_or_default();
        // Before a client is known, roots are offered in case it has them.
        let mut capabilities = if declared.is_null() { json!({ "roots": {} }) } else { json!({}) };
        for name in ["roots", "sampling", "elicitation"]
            .into_iter()
            .filter(|name| declared.get(name).is_some())
        {
            capabilities[name] = declared[name].clone();
        }
        let client_info = json!({ "name": "pwproxy", "version": env!("CARGO_PKG_VERSION") });
        let info = json!({ "protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client_info });
        serde_json::from_value(info).unwrap_or_default()
    }
}

impl From<RpcError> for ErrorData {
    fn from(RpcError { code, message, data }: RpcError) -> Self {
        Self::new(ErrorCode(code), message, data)
    }
}
