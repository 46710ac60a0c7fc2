//! Selenium Grid 4: a WebDriver session for each browser, driven over the Grid's CDP relay.

mod status;

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::Method;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;
use url::Url;
use uuid::Uuid;

use self::status::{Nodes, Room};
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
    /// Whether to wait in the queue of a full Grid, which makes an autoscaler add nodes.
    waits_when_full: bool,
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
    pub fn new(remote: Remote, settings: &Settings) -> Result<Self> {
        let object =
            |text: &str| serde_json::from_str::<JsonObject>(text).map_err(|_| "a JSON object");
        let mut capabilities = JsonObject::from_iter([("browserName".into(), json!("chrome"))]);
        if settings.upstream.headless != Some(false) {
            capabilities.insert("goog:chromeOptions".into(), json!({ "args": ["--headless=new"] }));
        }
        capabilities
            .extend(settings.sources.parse("GRID_CAPABILITIES", object)?.unwrap_or_default());
        let of_this_grid = files::sha256(remote.url.origin().ascii_serialization().as_bytes());
        Ok(Self {
            waits_when_full: settings.sources.switch("GRID_WAIT_WHEN_FULL")? == Some(true),
            ledger: settings.paths.data.join("grid-sessions").join(&of_this_grid[..16]),
            remote,
            capabilities,
        })
    }

    async fn ask(&self, method: Method, path: &[&str], body: Option<Value>) -> Result<Value> {
        let mut answer =
            self.remote.ask(NAME, method, self.remote.address(path, false), body).await?;
        Ok(answer.get_mut("value").map(Value::take).unwrap_or_default())
    }

    async fn nodes(&self) -> Result<Nodes> {
        let status = self.ask(Method::GET, &["status"], None).await?;
        let nodes = status["nodes"].as_array().cloned().map(Nodes);
        nodes.with_context(|| format!("{NAME} did not list its nodes; check that it is a Grid 4"))
    }

    /// Returns the new browser's CDP endpoint, and what ends it.
    pub async fn start_session(&self) -> Result<(String, GridSession)> {
        self.end_orphans().await;
        let browser = &self.capabilities["browserName"];
        let shortage = match self.nodes().await?.room_for(browser) {
            Room::Free => None,
            Room::Full(slots) if !self.waits_when_full => bail!(
                "{NAME} is full: all {slots} slots are in use; end a session, add a node, \
                 or set PWPROXY_GRID_WAIT_WHEN_FULL"
            ),
            Room::Full(_) => Some(format!("{NAME} was full")),
            // A Grid that scales from zero starts a node only for a request in its queue.
            Room::NoNode => Some(format!(
                "{NAME} had no node for the browser {browser} (PWPROXY_GRID_CAPABILITIES)"
            )),
        };
        shortage.iter().for_each(|shortage| tracing::info!("waiting in the queue: {shortage}"));

        let label = format!("pwproxy-{}", Uuid::new_v4());
        let owned = files::lock(&self.ledger.join(&label))?;
        let mut capabilities = self.capabilities.clone();
        capabilities.insert("se:name".into(), json!(label));
        let request = json!({ "capabilities": { "alwaysMatch": capabilities } });
        let url = self.remote.address(&["session"], false);
        let made = self.remote.ask_for_browser(NAME, url, Some(request)).await;
        let made = match shortage {
            Some(shortage) => made.context(shortage)?,
            None => made?,
        };
        let id = made["value"]["sessionId"].as_str();
        let id = id.context("Selenium Grid answered without a session id")?.to_owned();

        let grid = self.clone();
        let keep_alive = Some(AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                tokio::time::sleep(KEEP_ALIVE).await;
                let _ = grid.ask(Method::GET, &["session", &id, "timeouts"], None).await;
            }
        })));
        let session = GridSession { grid: self.clone(), label, owned, keep_alive };
        let announced = made["value"]["capabilities"]["se:cdp"].as_str();
        let Some(announced) = announced.and_then(|url| Url::parse(url).ok()) else {
            session.end().await;
            bail!("{NAME} offers no CDP for {browser}; use a Chrome or Edge node that has it on");
        };
        Ok((self.cdp_endpoint(announced.path()).into(), session))
    }

    /// Only the path of `se:cdp` is of use, since its host is often one that only the Grid can reach.
    fn cdp_endpoint(&self, announced: &str) -> Url {
        let mut url = self.remote.address(&[], true);
        // A node knows nothing of a prefix that a reverse proxy takes off, and refuses `/wd/hub`.
        let prefix = match announced.starts_with("/session/") {
            true => url.path().trim_end_matches('/').trim_end_matches("/wd/hub"),
            false => "",
        };
        url.set_path(&format!("{prefix}{announced}"));
        url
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
            let nodes = self.grid.nodes().await?;
            let ours = nodes.sessions_named(&self.label);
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
