//! Azure Playwright Workspaces. A session has no call to end it: it ends with its connection.

use anyhow::{Context, Result};
use reqwest::Method;

use super::Remote;

const NAME: &str = "Azure Playwright Workspaces";
const DEFAULT_QUERY: [(&str, &str); 2] = [("api-version", "2025-09-01"), ("os", "Linux")];

/// Returns the CDP endpoint of a new browser.
pub async fn start_session(workspace: &Remote) -> Result<String> {
    let mut url = workspace.address(&[], false);
    for (name, value) in DEFAULT_QUERY {
        if !workspace.url.query_pairs().any(|(given, _)| given == name) {
            url.query_pairs_mut().append_pair(name, value);
        }
    }
    let answer = workspace.ask(NAME, Method::GET, url, None).await?;
    let endpoint = answer["endpoint"].as_str().or(answer["sessionUrl"].as_str());
    Ok(endpoint.with_context(|| format!("{NAME} answered without a browser's endpoint"))?.into())
}
