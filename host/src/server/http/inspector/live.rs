//! The inspector's routes for what is happening now. Each is served by the session's own proxy.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{MethodRouter, post};
use axum::{Extension, Json};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::OnlySession;
use crate::server::http::access::MayControl;
use crate::server::http::{Api, ApiError, State};
use crate::server::live::{self, Subscription};
use crate::server::local::Peer;
use crate::session::Input;

/// For a proxy to take an answer, which is no work.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
pub struct Asked {
    session: Option<String>,
    screen: Option<String>,
}

pub async fn stream(
    api: State,
    asked: Result<Query<Asked>, QueryRejection>,
    only: Option<Extension<OnlySession>>,
    control: Option<Extension<MayControl>>,
) -> Result<Response, ApiError> {
    let Query(Asked { session, screen }) = asked?;
    let own = only.map(|Extension(OnlySession(id))| id);
    let subscription = Subscription {
        only: own.is_some(),
        session: own.or(session).unwrap_or_default(),
        screen: screen.is_some_and(|screen| screen == "1"),
        control: control.is_some(),
    };
    Ok(live::stream(api.sessions.clone(), subscription, api.reaches_peers))
}

/// The route for `take-over`, `hand-back` or `input`.
pub(in crate::server::http) fn deed(deed: &'static str) -> MethodRouter<std::sync::Arc<Api>> {
    post(move |api, id, control, body| act(api, id, control, deed, body))
}

async fn act(
    api: State,
    Path(id): Path<String>,
    _: Extension<MayControl>,
    deed: &str,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Value>, ApiError> {
    // serde's own words may quote what was typed.
    let malformed = |error: serde_json::Error| {
        ApiError::bad_request(format!(
            "The body must be {{\"events\": […]}}, as docs/inspector.md lists them. It goes wrong at column {}.",
            error.column()
        ))
    };
    let input: Option<Input> = match deed {
        "input" => Some(serde_json::from_slice(&body?).map_err(malformed)?),
        _ => None,
    };
    let sessions = &api.sessions;
    if sessions.owned().iter().any(|session| session.id.starts_with(&id)) {
        live::act(sessions, &id, deed, input).await?;
    } else if let Some(owner) = Peer::owner_of(&sessions.services.settings, &id).await {
        owner.post::<()>(&format!("/live/{}/{deed}", in_path(&id)), &input).await?;
    } else {
        sessions.services.directory.find(&id).await?;
        let reason = "This session is not running, or its pwproxy does not answer.";
        return Err(ApiError::new(StatusCode::CONFLICT, reason));
    }
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
struct Answer {
    yes: bool,
}

pub async fn answer(
    api: State,
    Path(id): Path<String>,
    _: Extension<MayControl>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Value>, ApiError> {
    let Answer { yes } = serde_json::from_slice(&body?).map_err(|_| {
        ApiError::bad_request("The body must be {\"yes\": true} or {\"yes\": false}.")
    })?;
    let services = &api.sessions.services;
    if services.questions.answer(&id, yes, "inspector").is_ok() {
        return Ok(Json(json!({})));
    }
    let (path, body) =
        (format!("/questions/{}", in_path(&id)), json!({ "yes": yes, "by": "inspector" }));
    let peers = Peer::all(&services.settings);
    let mut answers = FuturesUnordered::new();
    for peer in &peers {
        answers.push(tokio::time::timeout(PATIENCE, peer.post::<Value>(&path, &body)));
    }
    while let Some(answer) = answers.next().await {
        if matches!(answer, Ok(Ok(_))) {
            return Ok(Json(json!({})));
        }
    }
    let reason = "That question is no longer open: it was answered, or its call has ended.";
    Err(ApiError::new(StatusCode::NOT_FOUND, reason))
}

fn in_path(id: &str) -> String {
    utf8_percent_encode(id, NON_ALPHANUMERIC).to_string()
}
