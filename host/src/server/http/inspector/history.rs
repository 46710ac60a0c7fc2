//! What the database holds of one session, whichever proxy it lives in.
//!
//! Every route is under `/inspector/sessions/{id}`, which is what a one-session link is checked against.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::PAGE_PART;
use crate::chain::JsonObject;
use crate::server::http::{ApiError, State, rest};
use crate::store::{ConsolePage, DecisionFilter, LATE_REPLY, Request, Store};
use crate::text;

type Answer<T = Value> = Result<Json<T>, ApiError>;
type Asked<T> = Result<Query<T>, QueryRejection>;

const CALLS_IN_A_PAGE: u32 = 2_500;
const MOST_CONSOLE_LINES: u32 = 10_000;
const MOST_DECISIONS: u32 = 1_000;
const MOST_TEXT_BYTES: usize = 1_000_000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CallsQuery {
    from: i64,
    search: String,
}

/// A page of a session's calls, oldest first, and the `from` of the next page.
pub async fn calls(api: State, Path(id): Path<String>, query: Asked<CallsQuery>) -> Answer {
    let Query(CallsQuery { from, search }) = query?;
    let directory = &api.sessions.services.directory;
    let session = directory.find(&id).await?;
    let page = directory.store.calls(&session.session_id, from, CALLS_IN_A_PAGE, &search).await?;
    let mut page = json!(page);
    page["session"] = json!(session);
    Ok(Json(page))
}

/// One call: what each plugin did with it, and its reply before and after. A call that another
/// made has no steps of its own, and one that was not stored has only those.
pub async fn call(api: State, Path((session, id)): Path<(String, String)>) -> Answer {
    let directory = &api.sessions.services.directory;
    let (session, store) = (directory.find(&session).await?.session_id, &directory.store);
    let request = store.request(&id).await.ok().filter(|request| request.session_id == session);
    let id = request.as_ref().map_or(&id, |request| &request.id);
    let turn = match store.has_turn(&session, id).await? {
        true => store.turns(id, 1).await?.pop(),
        false => None,
    };
    let mut described = match (turn, &request) {
        (Some(turn), _) => json!(turn),
        (None, Some(Request { tool, is_error, at, .. })) => {
            json!({ "id": id, "tool": tool, "is_error": is_error, "at": at, "steps": [] })
        }
        (None, None) => {
            let reason = "This session has no such call. Old calls are pruned.";
            return Err(ApiError::new(StatusCode::NOT_FOUND, reason));
        }
    };
    if let Some(request) = &request {
        described["tool"] = json!(request.tool);
        described["stored"] = stored(store, request).await?;
    }
    let (session_id, call_id) = (Some(session), Some(id.clone()));
    let of_call = DecisionFilter { session_id, call_id, limit: MOST_DECISIONS };
    described["decisions"] = json!(store.decisions(of_call).await?);
    Ok(Json(described))
}

async fn stored(store: &Store, request: &Request) -> anyhow::Result<Value> {
    let reply = store.reply(&request.id).await?;
    let shown = |whole: &str| text::clip(whole, MOST_TEXT_BYTES).into_owned();
    let page = reply.parts.get(PAGE_PART).map_or("", |page| page);
    let images = reply.blocks.iter().filter(|block| block.kind() == "image");
    Ok(json!({
        "ref_id": request.ref_id,
        "parent_id": request.parent_id,
        "arguments": shown(&request.arguments),
        "raw": shown([reply.text().as_str(), page].join("\n").trim()),
        "delivered": store.delivered(&request.id).await?.as_deref().map(shown),
        "late": reply.parts.get(LATE_REPLY).map(|late| shown(late)),
        "images": images.map(|block| block.to_json()).collect::<Value>(),
        "inner": store.inner_calls(&request.id).await?,
    }))
}

/// What policies stopped or asked, newest first.
pub async fn decisions(api: State, Path(id): Path<String>) -> Answer {
    let directory = &api.sessions.services.directory;
    let session_id = Some(directory.find(&id).await?.session_id);
    let latest = DecisionFilter { session_id, call_id: None, limit: MOST_DECISIONS };
    let mut decisions = directory.store.decisions(latest).await?;
    decisions.retain(|decision| decision.verdict != "allowed");
    Ok(Json(json!({ "decisions": decisions })))
}

#[derive(Deserialize)]
pub struct ConsoleQuery {
    call: Option<String>,
    limit: Option<u32>,
}

pub async fn console(
    api: State,
    Path(id): Path<String>,
    query: Asked<ConsoleQuery>,
) -> Answer<ConsolePage> {
    let Query(ConsoleQuery { call, limit }) = query?;
    let directory = &api.sessions.services.directory;
    let limit = limit.unwrap_or(MOST_CONSOLE_LINES).min(MOST_CONSOLE_LINES);
    let session = directory.find(&id).await?.session_id;
    Ok(Json(directory.store.console_page(session, call, limit).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SaveRequest {
    name: String,
    from: String,
    to: String,
    #[serde(default)]
    overwrite: bool,
}

pub async fn save_scenario(
    api: State,
    Path(id): Path<String>,
    body: Result<Bytes, BytesRejection>,
) -> Answer {
    let SaveRequest { name, from, to, overwrite } = rest::parse(body)?;
    let services = &api.sessions.services;
    let session = services.directory.find(&id).await?.record;
    let Some((from, to)) = services.directory.store.stretch(&session.id, &from, &to).await? else {
        return Err(ApiError::bad_request(
            "The scenario was not saved: those calls hold no stored action of this session.",
        ));
    };
    let asked = [
        ("name", json!(name)),
        ("from", json!(from)),
        ("to", json!(to)),
        ("overwrite", json!(overwrite)),
    ];
    let asked = JsonObject::from_iter(asked.map(|(name, value)| (name.into(), value)));
    Ok(Json(json!({ "report": services.save_scenario(session, asked).await? })))
}
