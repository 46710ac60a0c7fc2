//! The owner-only socket of every running proxy, through which other commands reach its sessions.

mod background;
mod note;
mod peer;
mod questions;
mod setup;
pub mod shell;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use tokio_util::sync::{CancellationToken, DropGuard};

pub use self::background::{Background, serve as serve_in_background};
use self::note::Posted;
pub use self::note::folder;
pub use self::peer::Peer;
pub use self::setup::Setup;
use self::shell::Shell;
use super::http::ApiError;
use crate::framing::MAX_MESSAGE_BYTES;
use crate::platform::{LocalListener, LocalStream};
use crate::session::{Services, Sessions};

fn routes() -> Router<Arc<Sessions>> {
    Router::new()
        .route("/sessions/{id}", get(whole_id))
        .merge(super::live::routes())
        .merge(questions::routes())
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
    note: Posted,
    _serving: DropGuard,
}

/// A proxy that cannot listen still serves its own clients.
pub fn listen(sessions: &Arc<Sessions>) -> Option<Listening> {
    try_to_listen(sessions, &Shell::new(sessions, false), None)
        .inspect_err(|error| tracing::warn!("other commands cannot reach this proxy: {error:#}"))
        .ok()
}

fn try_to_listen(
    sessions: &Arc<Sessions>,
    shell: &Arc<Shell>,
    background: Option<Background>,
) -> Result<Listening> {
    let Services { settings, launcher, .. } = &*sessions.services;
    let setup = Setup::of(settings, &launcher.flags().cloned().unwrap_or_default());
    let (note, listener) = Posted::new(settings, setup, background)?;
    let settings = settings.clone();
    sessions.ask_owner.get_or_init(|| {
        Box::new(move |id| {
            let settings = settings.clone();
            Box::pin(async move { Peer::take_from_background(&settings, &id).await })
        })
    });
    let router = routes()
        .merge(shell::routes(shell))
        .fallback(async || {
            let reason = "That session's pwproxy is of another version. Restart it.";
            ApiError::new(StatusCode::NOT_IMPLEMENTED, reason)
        })
        .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
        .with_state(sessions.clone());
    let ended = CancellationToken::new();
    let server = axum::serve(Socket(listener), router);
    tokio::spawn(server.with_graceful_shutdown(ended.clone().cancelled_owned()).into_future());
    Ok(Listening { note, _serving: ended.drop_guard() })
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
