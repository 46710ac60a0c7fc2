//! The REST routes. openapi.json describes them.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{ApiError, State};
use crate::chain::JsonObject;
use crate::session::{CallOptions, Connection, Outcome, Session, TOOL_NAMES};
use crate::{clock, framing};

type Answer = Result<Json<Value>, ApiError>;
type Body = Result<Bytes, BytesRejection>;
type Arguments = Result<Query<JsonObject>, QueryRejection>;

/// Whatever its content type. An empty body counts as `{}`.
pub(super) fn parse<T: DeserializeOwned>(body: Body) -> Result<T, ApiError> {
    let body = body?;
    let text = if body.trim_ascii().is_empty() { b"{}" } else { &body[..] };
    framing::parse(text).map_err(|error| {
        ApiError::bad_request(format!("The body is not the JSON that this route takes: {error}."))
    })
}

/// Runs a call, and cancels it if the client goes away.
async fn call(
    connection: &Connection,
    session: Option<Arc<Session>>,
    tool: &str,
    arguments: JsonObject,
) -> Outcome {
    let cancelled = CancellationToken::new();
    let on_leaving = cancelled.clone().drop_guard();
    let outcome = connection
        .call(
            tool,
            arguments,
            CallOptions { caller: Some("REST".into()), cancelled, session, ..Default::default() },
        )
        .await;
    on_leaving.disarm();
    outcome
}

/// For work that must not be left half done if the client goes away.
async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = anyhow::Result<T>> + Send + 'static,
) -> anyhow::Result<T> {
    tokio::spawn(work).await?
}

pub async fn health(api: State) -> Json<Value> {
    let services = &api.sessions.services;
    let upstream_is_down = api.sessions.owned().iter().any(|session| session.supervisor.is_down());
    let pipeline_is_broken = services.pipelines.in_force().await.pipeline.is_err();
    let is_degraded =
        upstream_is_down || pipeline_is_broken || services.directory.store.health().off.is_some();
    let subprocess = match api.sessions.live_count() {
        _ if upstream_is_down => "down",
        0 => "idle",
        _ => "running",
    };
    Json(
        json!({ "status": if is_degraded { "degraded" } else { "healthy" }, "playwright_subprocess": subprocess }),
    )
}

pub async fn create_session(api: State, body: Body) -> Answer {
    let (connection, arguments) = (Connection::new(api.sessions.clone()), parse(body)?);
    let session = to_the_end(async move { connection.create_session(&arguments).await }).await?;
    Ok(Json(json!({ "session_id": session.id })))
}

pub async fn list_sessions(api: State, query: Arguments) -> Answer {
    let Query(query) = query?;
    let state = query.get("state").and_then(Value::as_str).filter(|state| !state.is_empty());
    let state = state.map(str::parse).transpose().map_err(ApiError::bad_request)?;
    let sessions = api.sessions.services.directory.list(state).await?;
    Ok(Json(json!({ "sessions": sessions, "count": sessions.len() })))
}

pub async fn close_session(api: State, Path(id): Path<String>) -> Answer {
    let id = to_the_end(async move { api.sessions.close(&id).await }).await?;
    Ok(Json(json!({ "session_id": id, "status": "closed" })))
}

pub async fn resume_session(api: State, Path(id): Path<String>) -> Answer {
    let (session, info) = api.sessions.resume(&id).await?;
    let arguments = JsonObject::from_iter([("session_id".into(), json!(session.id))]);
    let reply =
        call(&Connection::new(api.sessions.clone()), None, "resume_session", arguments).await.reply;
    if reply.is_error {
        return Err(ApiError::new(StatusCode::BAD_GATEWAY, reply.text()));
    }
    Ok(Json(json!({
        "session_id": session.id,
        "status": "active",
        "restored_url": info.url,
        "snapshot_age_seconds": info.snapshot_age_seconds,
    })))
}

#[derive(Deserialize)]
struct ProxyRequest {
    session_id: String,
    tool: String,
    params: Option<JsonObject>,
}

pub async fn proxy(api: State, body: Body) -> Answer {
    let ProxyRequest { session_id, tool, params } = parse(body)?;
    if TOOL_NAMES.contains(&tool.as_str()) {
        return Err(ApiError::bad_request(format!("Use the /sessions routes in place of {tool}.")));
    }
    let session = api.sessions.get(&session_id).await?;
    let outcome =
        call(&api.connection, Some(session.clone()), &tool, params.unwrap_or_default()).await;
    let Outcome { reply, ref_id, console, .. } = outcome;
    Ok(Json(json!({
        "ref_id": ref_id,
        "session_id": session.id,
        "status": if reply.is_error { "error" } else { "success" },
        "timestamp": clock::rfc3339(clock::now()),
        "metadata": {
            "tool": tool,
            "has_snapshot": reply.parts.contains_key(super::inspector::PAGE_PART),
            "has_console_logs": console.entries > 0,
            "console_error_count": console.errors,
        },
        "error": reply.is_error.then(|| reply.text()),
        "reply": reply.to_result(),
    })))
}

pub async fn content(api: State, Path(ref_id): Path<String>, query: Arguments) -> Answer {
    read_back(&api, "get_content", &ref_id, query).await
}

pub async fn console(api: State, Path(ref_id): Path<String>, query: Arguments) -> Answer {
    read_back(&api, "get_console_content", &ref_id, query).await
}

/// Runs in the call's own session if that is here, and otherwise in one that is made for the moment.
async fn read_back(api: &State, tool: &str, ref_id: &str, query: Arguments) -> Answer {
    let Query(mut arguments) = query?;
    arguments.retain(|_, value| value != "");
    let stored = api.sessions.services.directory.store.request(ref_id).await?;
    arguments.insert("ref_id".into(), json!(stored.ref_id));
    let connection = Connection::new(api.sessions.clone());
    let session = api.sessions.get(&stored.session_id).await.or_else(|_| connection.session())?;
    let reply = call(&connection, Some(session), tool, arguments).await.reply;
    match reply.is_error {
        true => Err(ApiError::bad_request(reply.text())),
        false => Ok(Json(json!({ "content": reply.text() }))),
    }
}
