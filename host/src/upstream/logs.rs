//! Asking upstream for the log messages that its present client wants, in upstream's own era.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::ProtocolVersion;
use serde_json::{Value, json};

use super::Client;
use super::connection::Connection;

/// Where a request names its level, since 2026-07-28.
pub const LOG_LEVEL_KEY: &str = "io.modelcontextprotocol/logLevel";

const SET_LEVEL: &str = "logging/setLevel";

/// A server that leaves `logging/setLevel` unanswered must not hold up a call.
const PATIENCE: Duration = Duration::from_secs(2);

/// Comes before a request, and returns the parameters to send it with. An older server is told the
/// level each time, since it may have been restarted, or have served another client.
pub async fn ask(
    upstream: &Connection,
    client: Option<Arc<dyn Client>>,
    method: &str,
    params: Option<Value>,
) -> Option<Value> {
    let level = client.and_then(|client| client.log_level());
    let Some(level) = level.filter(|_| method != SET_LEVEL) else { return params };
    let info = upstream.info();
    if !info["capabilities"]["logging"].is_object() {
        return params;
    }
    let version = serde_json::from_value::<ProtocolVersion>(info["protocolVersion"].clone());
    if version.is_ok_and(|version| version.has_initialize()) {
        let set = upstream.request(SET_LEVEL, Some(json!({ "level": level })));
        let _ = tokio::time::timeout(PATIENCE, set).await;
        return params;
    }
    let mut params = params.unwrap_or_else(|| json!({}));
    if let Some(fields) = params.as_object_mut()
        && let Some(meta) = fields.entry("_meta").or_insert(json!({})).as_object_mut()
    {
        meta.insert(LOG_LEVEL_KEY.into(), level.into());
    }
    Some(params)
}
