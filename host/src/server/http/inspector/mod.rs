//! The inspector's page, and the routes that feed it. They are its own, and no public API.

pub mod history;
mod page;

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

pub use self::page::{page, refusal};
use super::{ApiError, State};

/// The part in which the built-in `page` puts the whole page.
pub const PAGE_PART: &str = "tree@1";

const SESSIONS_SHOWN: usize = 200;

/// On a request from someone who may see this one session and no other.
#[derive(Clone)]
pub struct OnlySession(pub String);

pub async fn overview(
    api: State,
    only: Option<Extension<OnlySession>>,
) -> Result<Json<Value>, ApiError> {
    let services = &api.sessions.services;
    let in_force = services.pipelines.in_force().await;
    let listed = match only {
        Some(Extension(OnlySession(id))) => Vec::from_iter(services.directory.find(&id).await.ok()),
        None => services.directory.list(None).await?,
    };
    let pipeline = in_force.pipeline.as_ref().ok();
    let plugins = pipeline.iter().flat_map(|pipeline| &pipeline.plugins).map(|plugin| {
        json!({ "id": plugin.id, "description": plugin.manifest().description, "built_in": plugin.built_in })
    });
    let history =
        services.directory.store.health().off.map(|reason| format!("History is off: {reason}"));
    let problems = [
        in_force.pipeline.as_ref().err().cloned(),
        in_force.notice.as_deref().map(String::from),
        history,
    ];
    let mut overview = json!({
        "sessions": listed[..listed.len().min(SESSIONS_SHOWN)],
        "origin": pipeline.map(|pipeline| pipeline.origin.to_string()),
        "plugins": plugins.collect::<Value>(),
        "problems": problems.into_iter().flatten().collect::<Value>(),
    });
    services.secrets.only_configured().scrub_json(&mut overview);
    Ok(Json(overview))
}

/// What the browser shows now. It does not wait for a call in flight, and wakes no session.
pub async fn screen(api: State, Path(id): Path<String>) -> Result<impl IntoResponse, ApiError> {
    let session = api.sessions.get(&id).await?;
    let answer = session.supervisor.side_channel().request("", "screenshot", "{}").await.ok();
    let jpeg = answer.and_then(|quoted| BASE64_STANDARD.decode(quoted.trim_matches('"')).ok());
    let nothing = || {
        ApiError::new(StatusCode::CONFLICT, "The session has no page to show, or a dialog is open.")
    };
    Ok(([(header::CONTENT_TYPE, "image/jpeg")], jpeg.ok_or_else(nothing)?))
}
