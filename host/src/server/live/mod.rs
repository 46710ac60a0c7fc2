//! The stream of what is happening now, as JSON lines. docs/inspector.md lists them.

mod outbox;
mod own;
mod peers;

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;

use self::outbox::Outbox;
pub use self::own::chain_of;
use super::http::ApiError;
use crate::session::{Input, Sessions};

/// What one reader of the stream is to get.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Subscription {
    /// The session whose console, and perhaps screen, is wanted.
    pub session: String,
    pub screen: bool,
    /// Whether the reader may take over and answer questions.
    pub control: bool,
    /// Whether other sessions are kept from the reader.
    pub only: bool,
}

impl Subscription {
    fn is_for(&self, id: &str) -> bool {
        self.session.len() >= crate::session::short(id).len() && id.starts_with(&self.session)
    }
}

/// This process's sessions, and if `with_peers` those of every other proxy.
pub fn stream(sessions: Arc<Sessions>, subscription: Subscription, with_peers: bool) -> Response {
    let outbox = Arc::new(Outbox::default());
    outbox.clone().respond(peers::merge(sessions, subscription, with_peers, outbox))
}

/// For the local socket, whose clients may do everything.
pub fn routes() -> Router<Arc<Sessions>> {
    Router::new().route("/live", get(own_stream)).route("/live/{id}/{deed}", post(perform))
}

async fn own_stream(
    State(sessions): State<Arc<Sessions>>,
    Query(subscription): Query<Subscription>,
) -> Response {
    let outbox = Arc::new(Outbox::default());
    outbox.open();
    outbox.clone().respond(async move {
        own::follow(&sessions, &subscription, &outbox, |state| outbox.put_state(state)).await
    })
}

async fn perform(
    State(sessions): State<Arc<Sessions>>,
    Path((id, deed)): Path<(String, String)>,
    Json(input): Json<Option<Input>>,
) -> Result<Json<()>, ApiError> {
    act(&sessions, &id, &deed, input).await.map(Json)
}

/// Does what a person asks of one of this process's sessions.
pub async fn act(
    sessions: &Sessions,
    id: &str,
    deed: &str,
    input: Option<Input>,
) -> Result<(), ApiError> {
    let session = sessions.get(id).await?;
    Ok(match (deed, input) {
        ("take-over", _) => session.take_over(&sessions.services).await,
        ("hand-back", _) => session.hand_back().await,
        ("input", Some(input)) => session.input(input).await,
        _ => return Err(ApiError::new(StatusCode::NOT_FOUND, "No such route.")),
    }?)
}
