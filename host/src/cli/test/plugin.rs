//! Calls the `scenario` plugin, and reads the parts of its replies, which no budget cuts.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::chain::Reply;
use crate::session::{CallOptions, Connection, Sessions};

#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    pub base_url: Option<String>,
    pub steps: usize,
    pub parameters: Vec<Parameter>,
    /// Why a saved scenario cannot be read.
    pub problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub required: bool,
}

/// What `browser_test_library` listed or showed.
#[derive(Deserialize)]
pub struct Shown {
    pub scenarios: Vec<Summary>,
    #[serde(skip)]
    text: String,
}

impl Shown {
    /// The one scenario that was asked for, and its text.
    pub fn only(mut self) -> Result<(Summary, String)> {
        Ok((self.scenarios.pop().context("the plugin showed no scenario")?, self.text))
    }
}

#[derive(Deserialize)]
pub struct Report {
    pub failure: Option<Failure>,
    /// What an agent would have been told, with the page.
    #[serde(skip)]
    pub text: String,
}

#[derive(Deserialize)]
pub struct Failure {
    pub step: usize,
    pub action: String,
    pub reason: String,
}

pub async fn library(sessions: &Arc<Sessions>, arguments: Value) -> Result<Shown> {
    let reply = call(sessions, "browser_test_library", arguments, None).await?;
    let text = reply.parts.get("test-text@1").map(|text| text.to_string()).unwrap_or_default();
    Ok(Shown { text, ..part(&reply, "test-list@1")? })
}

pub async fn replay(
    sessions: &Arc<Sessions>,
    arguments: Value,
    timeout: Duration,
) -> Result<Report> {
    let reply = call(sessions, "browser_run_test", arguments, Some(timeout)).await?;
    Ok(Report { text: reply.text(), ..part(&reply, "test-report@1")? })
}

/// Makes one call in a session of its own, which is closed afterwards.
async fn call(
    sessions: &Arc<Sessions>,
    tool: &str,
    mut arguments: Value,
    timeout: Option<Duration>,
) -> Result<Reply> {
    let connection = Connection::new(sessions.clone());
    let session = connection.session()?;
    // Naming it keeps AUTO_REHYDRATE from putting an earlier session, with its logins, in its place.
    arguments["session_id"] = session.id.as_str().into();
    let options = CallOptions { timeout, ..Default::default() };
    let outcome = connection.call(tool, serde_json::from_value(arguments)?, options).await;
    // It is not in the directory if the call was refused before it began.
    if sessions.close(&session.id).await.is_err() {
        sessions.release(&session).await;
    }
    let mut reply = outcome.reply;
    reply.scrub(&sessions.services.secrets);
    Ok(reply)
}

fn part<T: DeserializeOwned>(reply: &Reply, name: &str) -> Result<T> {
    match (reply.parts.get(name), reply.parts.get("test-error@1")) {
        (Some(part), _) => Ok(serde_json::from_str(part)?),
        (None, Some(problem)) => Err(anyhow!("{problem}")),
        (None, None) => Err(anyhow!("the plugin `scenario` did not answer: {}", reply.text())),
    }
}
