//! `pwproxy serve`: MCP, REST and the inspector over HTTP, on the same sessions as stdio.

mod access;
mod error;
mod inspector;
mod mcp;
mod metrics;
mod rest;

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{any, delete, get, post};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub use self::access::{Access, token};
pub(super) use self::access::{matches, random_key, viewing_key_of};
pub(super) use self::error::ApiError;
pub(super) use self::inspector::OnlySession;
pub use self::mcp::CLIENT_HEADER;
use crate::framing::MAX_MESSAGE_BYTES;
use crate::session::{Connection, Sessions};

/// What every route has.
struct Api {
    sessions: Arc<Sessions>,
    /// REST calls name their session, so all of them can share one connection.
    connection: Connection,
    mcp: mcp::Endpoint,
}

impl Api {
    fn new(sessions: &Arc<Sessions>, no_open_streams: CancellationToken) -> Arc<Self> {
        Arc::new(Self {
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
    let (no_new_requests, no_open_streams) = (CancellationToken::new(), CancellationToken::new());
    let router = routes()
        .with_state(Api::new(&sessions, no_open_streams.clone()))
        .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
        .layer(axum::middleware::from_fn_with_state(Arc::new(access), access::check));
    let servers = start(listeners, router, &no_new_requests);
    asked_to_end.await;
    no_new_requests.cancel();
    sessions.shut_down().await;
    no_open_streams.cancel();
    let _ = tokio::time::timeout(std::time::Duration::from_secs(1), servers).await;
    Ok(())
}

/// Serves in the background. What it returns resolves when the last connection has ended.
pub(super) fn start(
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
pub(super) fn inspector(sessions: &Arc<Sessions>) -> Router {
    inspector_routes().with_state(Api::new(sessions, CancellationToken::new()))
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
        .route("/inspector/overview", get(inspector::overview))
        .route("/inspector/sessions/{id}", get(inspector::history::calls))
        .route("/inspector/sessions/{id}/console", get(inspector::history::console))
        .route("/inspector/sessions/{id}/calls/{call}", get(inspector::history::call))
        .route("/inspector/sessions/{id}/scenario", post(inspector::history::save_scenario))
        .route("/inspector/sessions/{id}/screen", get(inspector::screen))
}
