//! `pwproxy serve`: MCP, REST and the inspector over HTTP, on the same sessions as stdio.

mod access;
mod endpoint;
mod error;
mod inspector;
mod mcp;
mod metrics;
mod rest;
mod ticket;

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{any, delete, get, post};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub use self::access::{Access, matches, random_key, refuse, token, viewing_key_of};
pub use self::endpoint::{Auth, Endpoint, base_url};
pub use self::error::ApiError;
pub use self::inspector::OnlySession;
pub use self::mcp::CLIENT_HEADER;
pub use self::ticket::Ticket;
use crate::framing::MAX_MESSAGE_BYTES;
use crate::session::{Connection, Sessions};

/// What every route has.
struct Api {
    sessions: Arc<Sessions>,
    /// REST calls name their session, so all of them can share one connection.
    connection: Connection,
    mcp: mcp::Endpoint,
    /// Whether the inspector shows the live sessions of the user's other proxies too.
    reaches_peers: bool,
}

impl Api {
    fn new(
        sessions: &Arc<Sessions>,
        no_open_streams: CancellationToken,
        reaches_peers: bool,
    ) -> Arc<Self> {
        Arc::new(Self {
            reaches_peers,
            connection: Connection::new(sessions.clone()),
            mcp: mcp::Endpoint::new(no_open_streams, &sessions.services.settings),
            sessions: sessions.clone(),
        })
    }
}

type State = axum::extract::State<Arc<Api>>;

/// Serves until `asked_to_end`, then lets calls in flight finish and checkpoints every session.
pub async fn serve(
    listeners: Vec<TcpListener>,
    access: Access,
    sessions: Arc<Sessions>,
    asked_to_end: impl Future<Output = ()>,
) -> Result<()> {
    run(listeners, access, routes(), Router::new(), sessions, asked_to_end).await
}

/// The same with only the inspector.
pub async fn watch(
    listeners: Vec<TcpListener>,
    access: Access,
    ticket: Ticket,
    sessions: Arc<Sessions>,
    asked_to_end: impl Future<Output = ()>,
) -> Result<()> {
    let routes = inspector_routes().fallback(async || {
        ApiError::new(StatusCode::NOT_FOUND, "No such route. This server has only the inspector.")
    });
    run(listeners, access, routes, ticket.route(), sessions, asked_to_end).await
}

async fn run(
    listeners: Vec<TcpListener>,
    access: Access,
    guarded: Router<Arc<Api>>,
    unguarded: Router,
    sessions: Arc<Sessions>,
    asked_to_end: impl Future<Output = ()>,
) -> Result<()> {
    let (no_new_requests, no_open_streams) = (CancellationToken::new(), CancellationToken::new());
    let router = guarded
        .with_state(Api::new(&sessions, no_open_streams.clone(), true))
        .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
        .layer(axum::middleware::from_fn_with_state(Arc::new(access), access::check));
    let servers = start(listeners, unguarded.merge(router), &no_new_requests);
    asked_to_end.await;
    no_new_requests.cancel();
    sessions.shut_down().await;
    no_open_streams.cancel();
    let _ = tokio::time::timeout(std::time::Duration::from_secs(1), servers).await;
    Ok(())
}

/// Serves in the background. What it returns resolves when the last connection has ended.
pub fn start(
    listeners: Vec<TcpListener>,
    router: Router,
    no_new_requests: &CancellationToken,
) -> impl Future + use<> {
    let servers = listeners.into_iter().map(|listener| {
        use axum::serve::ListenerExt;
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let server = axum::serve(listener, router.clone());
        tokio::spawn(
            server.with_graceful_shutdown(no_new_requests.clone().cancelled_owned()).into_future(),
        )
    });
    futures::future::join_all(servers.collect::<Vec<_>>())
}

/// The inspector alone, for a front end that checks access itself.
pub fn inspector(sessions: &Arc<Sessions>) -> Router {
    inspector_routes().with_state(Api::new(sessions, CancellationToken::new(), false))
}

fn routes() -> Router<Arc<Api>> {
    let openapi = ([("content-type", "application/json")], include_str!("openapi.json"));
    Router::new()
        .route("/mcp", any(mcp::handle))
        .route("/health", get(rest::health))
        .route("/sessions", post(rest::create_session).get(rest::list_sessions))
        .route("/sessions/{id}", delete(rest::close_session))
        .route("/sessions/{id}/resume", post(rest::resume_session))
        .route("/proxy", post(rest::proxy))
        .route("/content/{ref_id}", get(rest::content))
        .route("/console/{ref_id}", get(rest::console))
        .route("/metrics", get(metrics::render))
        .route("/openapi.json", get(openapi))
        .merge(inspector_routes())
        .fallback(async || {
            ApiError::new(StatusCode::NOT_FOUND, "No such route. /openapi.json lists them.")
        })
}

fn inspector_routes() -> Router<Arc<Api>> {
    Router::new()
        .route("/", get(inspector::page))
        .route("/inspector/live", get(inspector::live::stream))
        .route("/inspector/sessions/{id}/take-over", inspector::live::deed("take-over"))
        .route("/inspector/sessions/{id}/hand-back", inspector::live::deed("hand-back"))
        .route("/inspector/sessions/{id}/input", inspector::live::deed("input"))
        .route("/inspector/questions/{id}", post(inspector::live::answer))
        .route("/inspector/overview", get(inspector::overview))
        .route("/inspector/sessions/{id}", get(inspector::history::calls))
        .route("/inspector/sessions/{id}/console", get(inspector::history::console))
        .route("/inspector/sessions/{id}/decisions", get(inspector::history::decisions))
        .route("/inspector/sessions/{id}/calls/{call}", get(inspector::history::call))
        .route("/inspector/sessions/{id}/scenario", post(inspector::history::save_scenario))
}
