//! A browser that the host starts and ends itself, so that several CDP clients can share it.

mod chromium;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use tokio::sync::Mutex;
use url::Url;

use self::chromium::{Chromium, Recipe};
use crate::upstream::{Launcher, Lease, Provider};
use crate::web;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);

/// How browsers are had.
pub struct Hosting {
    launcher: Arc<Launcher>,
    /// None with a provider.
    recipe: Option<Recipe>,
    client: reqwest::Client,
}

pub struct HostedBrowser {
    hosting: Arc<Hosting>,
    /// None once it has been ended.
    place: Mutex<Option<Place>>,
    was_connected: AtomicBool,
}

enum Place {
    Local(Box<Chromium>),
    Remote(Box<Lease>),
}

impl Hosting {
    /// Fails if the settings cannot give a browser that speaks CDP.
    pub fn new(launcher: Arc<Launcher>) -> Result<Self> {
        let flags =
            launcher.flags().context("the agent needs Playwright MCP, not `-- COMMAND`.")?;
        ensure!(
            !flags.names_a_browser() && !flags.has("user-data-dir"),
            "each task gets a browser of its own, so no flag may name a browser or profile. \
             For a running browser, set PWPROXY_PROVIDER=cdp."
        );
        let (recipe, client) = match &launcher.provider {
            Some(Provider::PlaywrightServer(_)) => bail!(
                "a Playwright server has no CDP URL. Set PWPROXY_PROVIDER to local, cdp, grid or azure."
            ),
            Some(Provider::Cdp(remote) | Provider::Azure(remote)) => {
                (None, web::client_for(&remote.url))
            }
            Some(Provider::Grid(grid)) => (None, web::client_for(&grid.remote.url)),
            None => {
                let flags = launcher.with_defaults(flags.clone(), &Default::default());
                (Some(Recipe::new(&flags)?), web::client().no_proxy())
            }
        };
        let client = client.http1_only().timeout(HANDSHAKE_TIMEOUT);
        Ok(Self { launcher, recipe, client: client.build()? })
    }

    /// Keeps the pages of local browsers away from a port of this machine.
    pub fn forbid_port(&mut self, port: u16) {
        self.recipe.iter_mut().for_each(|recipe| recipe.forbidden_ports.push(port));
    }

    /// Whether every start gives the same browser, which outlives its users.
    pub fn is_shared(&self) -> bool {
        matches!(self.launcher.provider, Some(Provider::Cdp(_)))
    }

    /// Whether a browser ends with its connection, so that only one client can count on it.
    pub fn ends_with_connection(&self) -> bool {
        matches!(self.launcher.provider, Some(Provider::Azure(_)))
    }

    /// It must be awaited to its end, or a provider's session may be left open.
    pub async fn start(self: &Arc<Self>) -> Result<HostedBrowser> {
        let place = match (&self.launcher.provider, &self.recipe) {
            (Some(provider), _) => {
                Place::Remote(provider.lease(&self.launcher.secrets).await?.into())
            }
            (None, recipe) => {
                Place::Local(recipe.as_ref().context("there is no browser")?.start().await?.into())
            }
        };
        let place = Mutex::new(Some(place));
        Ok(HostedBrowser { hosting: self.clone(), place, was_connected: false.into() })
    }
}

impl HostedBrowser {
    /// The provider's own URL, where that opens this one browser and needs no other credential.
    pub async fn own_url(&self) -> Option<String> {
        match (&*self.place.lock().await, &self.hosting.launcher.provider) {
            (Some(Place::Remote(lease)), Some(Provider::Azure(_))) => {
                lease.browser_config["cdpEndpoint"].as_str().map(String::from)
            }
            _ => None,
        }
    }

    /// Passes on a client's WebSocket `handshake`. A local browser that has died is started again.
    pub async fn connect(&self, handshake: HeaderMap) -> Result<reqwest::Response> {
        let (mut url, mut headers) = self.endpoint().await?;
        let scheme = if url.scheme() == "wss" { "https" } else { "http" };
        let _ = url.set_scheme(scheme);
        headers.extend(handshake);
        headers.insert(header::CONNECTION, HeaderValue::from_static("Upgrade"));
        headers.insert(header::UPGRADE, HeaderValue::from_static("websocket"));
        let answer = self.get(url, headers).await?;
        ensure!(answer.status() == 101, "the browser answered {}", answer.status());
        self.was_connected.store(true, Ordering::Relaxed);
        Ok(answer)
    }

    pub async fn end(&self) {
        // A session that only its connection can end needs one, even if nobody has used it.
        if self.own_url().await.is_some() && !self.was_connected.load(Ordering::Relaxed) {
            let handshake = [
                (header::SEC_WEBSOCKET_VERSION, HeaderValue::from_static("13")),
                (header::SEC_WEBSOCKET_KEY, HeaderValue::from_static("cHdwcm94eSBlbmRzIGl0Lg==")),
            ];
            drop(self.connect(HeaderMap::from_iter(handshake)).await);
        }
        match self.place.lock().await.take() {
            Some(Place::Local(chromium)) => chromium.end().await,
            Some(Place::Remote(mut lease)) => lease.release().await,
            None => {}
        }
    }

    /// The browser's WebSocket URL, and the headers that it takes.
    async fn endpoint(&self) -> Result<(Url, HeaderMap)> {
        let config = match self.place.lock().await.as_mut().context("the browser has been ended")? {
            Place::Remote(lease) => lease.browser_config.clone(),
            Place::Local(chromium) => {
                if let Some(recipe) = self.hosting.recipe.as_ref().filter(|_| chromium.has_died()) {
                    std::mem::replace(&mut **chromium, recipe.start().await?).end().await;
                }
                return Ok((chromium.url.clone(), HeaderMap::new()));
            }
        };
        let header = |(name, value): (&String, &Value)| {
            name.parse::<HeaderName>().ok().zip(value.as_str()?.parse::<HeaderValue>().ok())
        };
        let headers: HeaderMap =
            config["cdpHeaders"].as_object().into_iter().flatten().filter_map(header).collect();
        let mut url: Url = config["cdpEndpoint"].as_str().unwrap_or_default().parse()?;
        if url.scheme().starts_with("http") {
            url.set_path(&format!("{}/json/version", url.path().trim_end_matches('/')));
            let version = self.get(url, headers.clone()).await?.json::<Value>().await.ok();
            let found = version.and_then(|it| it["webSocketDebuggerUrl"].as_str()?.parse().ok());
            url = found.context("the provider's URL is not that of a DevTools server")?;
        }
        Ok((url, headers))
    }

    async fn get(&self, url: Url, headers: HeaderMap) -> Result<reqwest::Response> {
        let sent = self.hosting.client.get(url).headers(headers).send().await;
        sent.map_err(reqwest::Error::without_url).context("the browser cannot be reached")
    }
}
