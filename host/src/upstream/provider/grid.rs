//! Selenium Grid 4: a WebDriver session for each browser, driven over the Grid's CDP relay.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use super::Remote;
use crate::chain::JsonObject;
use crate::config::Settings;
use crate::files;

const NAME: &str = "Selenium Grid";

/// A node ends a session that has had no WebDriver command for five minutes, and CDP does not count.
const KEEP_ALIVE: Duration = Duration::from_secs(30);

/// The default of a Grid's `--session-request-timeout`.
const LONGEST_WAIT_IN_QUEUE: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub struct Grid {
    pub remote: Remote,
    capabilities: JsonObject,
    /// A locked file for each session that was asked for and is not known to have ended.
    ledger: PathBuf,
}

pub struct GridSession {
    grid: Grid,
    /// Its `se:name`. Unlike its id, this is known even if the proxy dies while it is being made.
    label: String,
    owned: File,
    keep_alive: Option<AbortOnDropHandle<()>>,
}

impl Grid {
    pub fn new(remote: Remote, given: JsonObject, settings: &Settings) -> Self {
        let mut capabilities = JsonObject::from_iter([("browserName".into(), json!("chrome"))]);
        if settings.upstream.headless != Some(false) {
            capabilities.insert("goog:chromeOptions".into(), json!({ "args": ["--headless=new"] }));
        }
        capabilities.extend(given);
        let of_this_grid = files::sha256(remote.url.origin().ascii_serialization().as_bytes());
        Self {
            ledger: settings.paths.data.join("grid-sessions").join(&of_this_grid[..16]),
            remote,
            capabilities,
        }
    }

    async fn ask(&self, method: Method, path: &[&str], body: Option<Value>) -> Result<Value> {
        let mut answer =
            self.remote.ask(NAME, method, self.remote.address(path, false), body).await?;
        Ok(answer.get_mut("value").map(Value::take).unwrap_or_default())
    }

    /// The slots of every node that is up.
    async fn slots(&self) -> Result<Vec<Value>> {
        let status = self.ask(Method::GET, &["status"], None).await?;
        let nodes = status["nodes"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|node| node["availability"] != "DOWN");
        Ok(nodes.flat_map(|node| node["slots"].as_array().cloned().unwrap_or_default()).collect())
    }

    /// Returns the new browser's CDP endpoint, and what ends it.
    pub async fn start_session(&self) -> Result<(String, GridSession)> {
        self.end_orphans().await;
        // A full Grid would queue the request for minutes.
        let (slots, browser) = (self.slots().await?, &self.capabilities["browserName"]);
        let fitting: Vec<_> =
            slots.iter().filter(|slot| slot["stereotype"]["browserName"] == *browser).collect();
        ensure!(
            !fitting.is_empty(),
            "{NAME} has no node for the browser {browser}; add one, or set PWPROXY_GRID_CAPABILITIES"
        );
        let is_free = |slot: &&Value| slot["session"].is_null();
        ensure!(
            fitting.iter().any(is_free),
            "{NAME} is full: all {} slots are in use; end a session, or add a node",
            fitting.len()
        );

        let label = format!("pwproxy-{}", Uuid::new_v4());
        let owned = files::lock(&self.ledger.join(&label))?;
        let mut capabilities = self.capabilities.clone();
        capabilities.insert("se:name".into(), json!(label));
        let request = json!({ "capabilities": { "alwaysMatch": capabilities } });
        let made = self.ask(Method::POST, &["session"], Some(request)).await?;
        let id = made["sessionId"]
            .as_str()
            .context("Selenium Grid answered without a session id")?
            .to_owned();

        // The address that a node gives for CDP is often one that only the Grid can reach.
        let endpoint = self.remote.address(&["session", &id, "se", "cdp"], true).into();
        let grid = self.clone();
        let keep_alive = AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                tokio::time::sleep(KEEP_ALIVE).await;
                let _ = grid.ask(Method::GET, &["session", &id, "timeouts"], None).await;
            }
        }));
        Ok((
            endpoint,
            GridSession { grid: self.clone(), label, owned, keep_alive: Some(keep_alive) },
        ))
    }

    pub async fn end_orphans(&self) {
        for entry in self.ledger.read_dir().into_iter().flatten().flatten() {
            if let Some(owned) =
                File::open(entry.path()).ok().filter(|file| file.try_lock().is_ok())
            {
                let label = entry.file_name().to_string_lossy().into_owned();
                GridSession { grid: self.clone(), label, owned, keep_alive: None }.end().await;
            }
        }
    }
}

impl GridSession {
    /// If the Grid cannot be reached, the session stays in the ledger for the next start.
    pub async fn end(self) {
        let end = async {
            let slots = self.grid.slots().await?;
            let ours = slots
                .iter()
                .map(|slot| &slot["session"])
                .filter(|session| session["capabilities"]["se:name"] == *self.label);
            let ours: Vec<_> = ours.filter_map(|session| session["sessionId"].as_str()).collect();
            // The Grid may still be making one that was asked for just before its proxy went.
            let age = self.owned.metadata()?.modified()?.elapsed().unwrap_or_default();
            if ours.is_empty() && self.keep_alive.is_none() && age < LONGEST_WAIT_IN_QUEUE {
                return Ok(());
            }
            for id in ours {
                self.grid.ask(Method::DELETE, &["session", id], None).await?;
            }
            anyhow::Ok(fs_err::remove_file(self.grid.ledger.join(&self.label))?)
        };
        if let Err(error) = end.await {
            tracing::warn!(
                "a Grid session was not ended, and will be at the next start: {error:#}"
            );
        }
    }
}
