//! `POST /responses` and `GET /readiness`, beside the relay and the live view.

use std::sync::Arc;

use axum::extract::{Request as HttpRequest, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use serde_json::{Value, json};
use url::Url;

use super::responses::{Error, Request, stream};
use super::{Agent, task, watching};
use crate::framing;
use crate::server::http;

const MAX_BODY_BYTES: usize = 4 << 20;

pub fn all(agent: &Arc<Agent>) -> Router {
    let live_view = http::inspector(&agent.sessions)
        .route_layer(middleware::from_fn_with_state(agent.clone(), watching::check));
    Router::new()
        .route("/responses", post(respond))
        .route("/v1/responses", post(respond))
        .route("/readiness", get(readiness))
        .with_state(agent.clone())
        .merge(agent.relay.routes())
        .merge(live_view)
        .method_not_allowed_fallback(async || no_route(StatusCode::METHOD_NOT_ALLOWED))
        .fallback(async || no_route(StatusCode::NOT_FOUND))
}

fn no_route(status: StatusCode) -> Error {
    Error::new(status, "No such route. Send tasks with POST /responses. Responses are not stored.")
}

/// It asks for nothing, since a platform's probe has no token and may use any name.
async fn readiness(State(agent): State<Arc<Agent>>) -> Result<Json<Value>, Error> {
    let is_broken = agent.sessions.services.pipelines.in_force().await.pipeline.is_err();
    if is_broken || agent.stopping.is_cancelled() {
        return Err(Error::new(StatusCode::SERVICE_UNAVAILABLE, "Not ready. The log says why."));
    }
    Ok(Json(json!({ "status": "ready" })))
}

async fn respond(State(agent): State<Arc<Agent>>, http: HttpRequest) -> Result<Response, Error> {
    if let Some(Err(refusal)) = agent.access.as_ref().map(|access| access.admit(&http)) {
        return Err(Error::new(refusal.status, refusal.reason));
    }
    let host = http.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    let as_called = host.and_then(|host| Url::parse(&format!("http://{host}")).ok());
    let base = agent.public_url.clone().or(as_called);
    let base = base.ok_or_else(|| Error::new(StatusCode::BAD_REQUEST, "Send a Host header."))?;
    let (head, body) = http.into_parts();
    let body = axum::body::to_bytes(body, MAX_BODY_BYTES).await.map_err(|_| {
        Error::new(StatusCode::PAYLOAD_TOO_LARGE, "The body is over the limit of 4 MiB. Send less.")
    })?;
    let body = framing::parse(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body)).map_err(
        |error| Error::new(StatusCode::BAD_REQUEST, format!("The body is not JSON: {error}.")),
    )?;
    let request = Request::read(&body, &head.headers, &agent.container)?;

    let (is_streamed, is_foundry) = (request.is_streamed, request.caller.is_foundry);
    let headers = request.caller.headers.clone();
    let mut events = task::start(&agent, request, base);
    let answer = if is_streamed {
        ([(header::CONTENT_TYPE, "text/event-stream")], stream(events, is_foundry)).into_response()
    } else {
        let mut last = Value::Null;
        while let Some(event) = events.recv().await {
            last = event;
        }
        Json(last["response"].take()).into_response()
    };
    Ok((headers, [(header::CACHE_CONTROL, "no-store")], answer).into_response())
}
