//! The inspector's page, and the read-only routes that feed it. They are its own, and no public API.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse};
use axum::{Extension, Json};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{ApiError, State};
use crate::store::HistoryFilter;
use crate::text;

/// The part in which the built-in `page` puts the whole page.
pub const PAGE_PART: &str = "tree@1";

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("script.js");

const CALLS_SHOWN: u32 = 200;
const CONSOLE_ENTRIES_SHOWN: usize = 500;
const RAW_BYTES_SHOWN: usize = 300_000;

/// One document, so that it needs no second request with the key.
static PAGE: LazyLock<String> = LazyLock::new(|| {
    let (style, script) =
        (format!("<style>{STYLE}</style>"), format!("<script type=\"module\">{SCRIPT}</script>"));
    include_str!("page.html").replace("<!-- style -->", &style).replace("<!-- script -->", &script)
});

/// Pages' text is only ever set as text. This holds if that should ever slip.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    // A browser hashes them with LF line ends, whichever this was built with.
    let hash = |source: &str| BASE64_STANDARD.encode(Sha256::digest(source.replace("\r\n", "\n")));
    let [style, script] = [STYLE, SCRIPT].map(hash);
    format!(
        "default-src 'none'; script-src 'sha256-{script}'; style-src 'sha256-{style}'; img-src blob: data:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
});

pub async fn page() -> impl IntoResponse {
    (
        [
            (header::CONTENT_SECURITY_POLICY, POLICY.as_str()),
            (header::REFERRER_POLICY, "no-referrer"),
        ],
        Html(PAGE.as_str()),
    )
}

/// On a request from someone who may see this one session and no other.
#[derive(Clone)]
pub struct OnlySession(pub String);

pub async fn overview(
    api: State,
    only: Option<Extension<OnlySession>>,
) -> Result<Json<Value>, ApiError> {
    let services = &api.sessions.services;
    let (in_force, owned) = (services.pipelines.in_force().await, api.sessions.owned());
    let listed = match only {
        Some(Extension(OnlySession(id))) => Vec::from_iter(services.directory.find(&id).await.ok()),
        None => services.directory.list(None).await?,
    };
    let sessions = listed.into_iter().take(CALLS_SHOWN as usize).map(|info| {
        let here = owned.iter().find(|session| session.id == info.session_id);
        let mut described = json!(info);
        described["has_browser"] =
            here.is_some_and(|session| session.supervisor.side_channel().browser_is_open()).into();
        described
    });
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
        "sessions": sessions.collect::<Value>(),
        "origin": pipeline.map(|pipeline| pipeline.origin.to_string()),
        "plugins": plugins.collect::<Value>(),
        "problems": problems.into_iter().flatten().collect::<Value>(),
    });
    services.secrets.only_configured().scrub_json(&mut overview);
    Ok(Json(overview))
}

/// A session's latest calls, newest first, and its totals.
pub async fn session(api: State, Path(id): Path<String>) -> Result<Json<Value>, ApiError> {
    let directory = &api.sessions.services.directory;
    let (id, store) = (directory.find(&id).await?.session_id, &directory.store);
    let stored = HistoryFilter {
        session_id: Some(id.clone()),
        limit: 5 * CALLS_SHOWN,
        ..Default::default()
    };
    let requests = store.requests(stored).await?;
    let calls = store.turns(&id, CALLS_SHOWN).await?.into_iter().map(|turn| {
        let request = requests.iter().find(|request| request.id == turn.id);
        json!({
            "id": turn.id,
            "tool": turn.tool,
            "arguments": request.map(|request| text::clip(&request.arguments, 200)),
            "is_error": turn.is_error,
            "at": turn.at,
            "micros": turn.steps.iter().map(|step| step.micros).sum::<u64>(),
        })
    });
    Ok(Json(
        json!({ "calls": calls.collect::<Value>(), "tools": store.stats(Some(id)).await?.tools }),
    ))
}

/// One call: what each plugin did with it, and its reply before and after.
pub async fn call(api: State, Path(id): Path<String>) -> Result<Json<Value>, ApiError> {
    let store = &api.sessions.services.directory.store;
    let turn = store.turns(&id, 1).await?.pop().filter(|turn| turn.id == id);
    let mut described = json!(
        turn.ok_or_else(|| ApiError::new(StatusCode::NOT_FOUND, "No stored call has that id."))?
    );
    if let Ok(request) = store.request(&id).await {
        let reply = store.reply(&id).await?;
        let raw =
            [reply.text().as_str(), reply.parts.get(PAGE_PART).map_or("", |page| page)].join("\n");
        described["ref_id"] = json!(request.ref_id);
        described["arguments"] = json!(request.arguments);
        described["raw"] = json!(text::clip(raw.trim(), RAW_BYTES_SHOWN));
        described["delivered"] = json!(store.delivered(&id).await?);
        described["images"] = reply
            .blocks
            .iter()
            .filter(|block| block.kind() == "image")
            .map(|block| block.to_json())
            .collect();
    }
    Ok(Json(described))
}

/// A session's latest console entries, oldest first.
pub async fn console(api: State, Path(id): Path<String>) -> Result<Json<Value>, ApiError> {
    let directory = &api.sessions.services.directory;
    let entries = directory.store.console(directory.find(&id).await?.session_id, None).await?;
    let shown = entries.iter().skip(entries.len().saturating_sub(CONSOLE_ENTRIES_SHOWN)).map(|entry| {
        json!({ "level": entry.level, "text": text::clip(&entry.text, 2_000), "location": entry.location, "at": entry.at })
    });
    Ok(Json(json!({ "entries": shown.collect::<Value>(), "count": entries.len() })))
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
