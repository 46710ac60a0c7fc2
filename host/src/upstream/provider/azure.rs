//! Azure Playwright Workspaces. A session has no call to end it: it ends with its connection.

use anyhow::{Context, Result};
use reqwest::header::USER_AGENT;
use serde_json::{Value, json};

use super::Remote;

const NAME: &str = "Azure Playwright Workspaces";

/// A browser that speaks CDP, with its URL in the body and not in a redirect.
const DEFAULT_QUERY: [(&str, &str); 4] = [
    ("os", "Linux"),
    ("browser", "chromium"),
    ("playwrightVersion", "cdp"),
    ("shouldRedirect", "false"),
];

/// Azure's samples connect with this in place of Playwright's own.
const CDP_CLIENT: &str = "Chrome-DevTools-Protocol/1.3";

/// Returns upstream's config for a new browser. Its URL is its credential, so the token stays here.
pub async fn start_session(workspace: &Remote) -> Result<Value> {
    let mut url = workspace.address(&[], false);
    for (name, value) in DEFAULT_QUERY {
        if !workspace.url.query_pairs().any(|(given, _)| given == name) {
            url.query_pairs_mut().append_pair(name, value);
        }
    }
    let answer = workspace.ask_for_browser(NAME, url, None).await?;
    let endpoint = answer["sessionUrl"].as_str();
    let endpoint = endpoint.with_context(|| format!("{NAME} answered without a `sessionUrl`"))?;
    let given = workspace.headers.get(USER_AGENT).and_then(|value| value.to_str().ok());
    Ok(
        json!({ "cdpEndpoint": endpoint, "cdpHeaders": { "User-Agent": given.unwrap_or(CDP_CLIENT) } }),
    )
}
