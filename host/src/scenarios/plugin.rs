//! Calls the `scenario` plugin, and reads the parts of its replies, which no budget cuts.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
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
    /// The page at the failure.
    #[serde(skip)]
    pub screenshot: Option<Image>,
}

pub struct Image {
    pub extension: &'static str,
    pub bytes: Vec<u8>,
}

#[derive(Deserialize)]
pub struct Failure {
    pub step: usize,
    pub action: String,
    pub reason: String,
    pub line: Option<usize>,
    /// If time ran out: which steps ran.
    pub out_of_time: Option<String>,
    #[serde(default)]
    has_screenshot: bool,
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
    let started = Instant::now();
    let reply = call(sessions, "browser_run_test", arguments, Some(timeout)).await?;
    let report: Report = match part(&reply, "test-report@1") {
        // The host has answered in the plugin's place, and names the setting that a client has.
        Err(_) if started.elapsed() >= timeout => {
            bail!("{}", reply.text().replace("MCP_TIMEOUT_SECONDS", "--timeout"))
        }
        report => report?,
    };
    let has_screenshot = report.failure.as_ref().is_some_and(|failure| failure.has_screenshot);
    let screenshot = has_screenshot.then(|| first_image(&reply)).flatten();
    Ok(Report { text: reply.text(), screenshot, ..report })
}

fn first_image(reply: &Reply) -> Option<Image> {
    let block = reply.blocks.iter().find(|block| block.kind() == "image")?.to_json();
    Some(Image {
        // A large screenshot is compressed on its way.
        extension: if block["mimeType"] == "image/jpeg" { "jpg" } else { "png" },
        bytes: BASE64_STANDARD.decode(block["data"].as_str()?).ok()?,
    })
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
    let options =
        CallOptions { caller: Some("pwproxy test".into()), timeout, ..Default::default() };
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
