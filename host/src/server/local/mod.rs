//! The owner-only socket of every running proxy, through which other commands reach its sessions.

mod note;
mod peer;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use tokio_util::sync::{CancellationToken, DropGuard};

use self::note::Posted;
pub use self::peer::Peer;
use super::http::ApiError;
use crate::framing::MAX_MESSAGE_BYTES;
use crate::platform::{LocalListener, LocalStream};
use crate::session::Sessions;

fn routes() -> Router<Arc<Sessions>> {
    Router::new().route("/sessions/{id}", get(whole_id))
}

/// Succeeds only for a session of this proxy.
async fn whole_id(
    State(sessions): State<Arc<Sessions>>,
    Path(id): Path<String>,
) -> Result<Json<String>, ApiError> {
    Ok(Json(sessions.get(&id).await?.id.clone()))
}

/// The proxy can be reached until this is dropped.
pub struct Listening {
    _note: Posted,
    _serving: DropGuard,
}

/// A proxy that cannot listen still serves its own clients.
pub fn listen(sessions: &Arc<Sessions>) -> Option<Listening> {
    try_to_listen(sessions)
        .inspect_err(|error| tracing::warn!("other commands cannot reach this proxy: {error:#}"))
        .ok()
}

fn try_to_listen(sessions: &Arc<Sessions>) -> Result<Listening> {
    let (note, listener) = Posted::new(&sessions.services.settings)?;
    let router = routes()
        .fallback(async || {
            let reason = "That session's pwproxy is of another version. Restart it.";
            ApiError::new(StatusCode::NOT_IMPLEMENTED, reason)
        })
        .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
        .with_state(sessions.clone());
    let ended = CancellationToken::new();
    let server = axum::serve(Socket(listener), router);
    tokio::spawn(server.with_graceful_shutdown(ended.clone().cancelled_owned()).into_future());
    Ok(Listening { _note: note, _serving: ended.drop_guard() })
}

struct Socket(LocalListener);

impl axum::serve::Listener for Socket {
    type Io = LocalStream;
    type Addr = ();

    async fn accept(&mut self) -> (LocalStream, ()) {
        loop {
            match self.0.accept().await {
                Ok(stream) => return (stream, ()),
                // Such as too many open files, which may pass.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<()> {
        Ok(())
    }
}
