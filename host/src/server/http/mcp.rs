//! Streamable HTTP MCP.

use std::collections::VecDeque;
use std::sync::Arc;

use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::CancellationToken;

use super::State;
use crate::config::Settings;
use crate::framing::MAX_MESSAGE_BYTES;
use crate::server::Handler;
use crate::session::{Connection, Sessions};
use crate::text;

/// Since 2026-07-28 MCP has no connections. Requests with the same value here share a current session.
pub const CLIENT_HEADER: &str = "pwproxy-client";

const FIRST_STATELESS_VERSION: &str = "2026-07-28";
const CLIENTS_KEPT: usize = 1_000;

pub struct Endpoint {
    config: StreamableHttpServerConfig,
    mcp_sessions: Arc<LocalSessionManager>,
    /// By name, the most recently heard first.
    named_clients: Mutex<VecDeque<(String, Arc<Connection>)>>,
}

impl Endpoint {
    pub fn new(closing: CancellationToken, settings: &Settings) -> Self {
        // A client that is forgotten loses its current session, so that waits as long as the session does.
        let mut mcp_sessions = LocalSessionManager::default();
        mcp_sessions.session_config.keep_alive = Some(settings.sessions.max_age);
        // `access` has checked Host and Origin for every route.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_max_request_body_bytes(MAX_MESSAGE_BYTES)
            .with_cancellation_token(closing);
        Self { config, mcp_sessions: Arc::new(mcp_sessions), named_clients: Mutex::default() }
    }

    fn named_client(&self, name: &str, sessions: &Arc<Sessions>) -> Arc<Connection> {
        let mut clients = self.named_clients.lock();
        let known = clients
            .iter()
            .position(|(known, _)| known == name)
            .and_then(|index| clients.remove(index));
        let client =
            known.unwrap_or_else(|| (name.into(), Arc::new(Connection::new(sessions.clone()))));
        clients.push_front(client.clone());
        clients.truncate(CLIENTS_KEPT);
        client.1
    }
}

pub async fn handle(api: State, request: Request) -> Response {
    let headers = request.headers();
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_stateless = header("mcp-protocol-version") >= FIRST_STATELESS_VERSION;
    let known = (is_stateless || !header(CLIENT_HEADER).is_empty())
        .then(|| api.mcp.named_client(&text::clip(header(CLIENT_HEADER), 100), &api.sessions));
    let sessions = api.sessions.clone();
    let handler = move || {
        let connection =
            known.clone().unwrap_or_else(|| Arc::new(Connection::new(sessions.clone())));
        Ok(Handler::new(connection, false))
    };
    let service =
        StreamableHttpService::new(handler, api.mcp.mcp_sessions.clone(), api.mcp.config.clone());
    service.handle(request).await.into_response()
}
