//! The inspector's page, and the routes that feed it. They are its own, and no public API.

pub mod history;
pub mod live;
mod page;

use axum::{Extension, Json};
use serde_json::{Value, json};

pub use self::page::{page, refusal};
use super::{ApiError, State};
use crate::server::live::chain_of;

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
    let listed = match only {
        Some(Extension(OnlySession(id))) => Vec::from_iter(services.directory.find(&id).await.ok()),
        None => services.directory.list(None).await?,
    };
    let mut overview = chain_of(services).await;
    overview["sessions"] = json!(listed[..listed.len().min(SESSIONS_SHOWN)]);
    services.secrets.only_configured().scrub_json(&mut overview["sessions"]);
    Ok(Json(overview))
}
