//! Where browsers come from: this machine, or another.

mod azure;
mod grid;
mod remote;

use anyhow::{Context, Result, ensure};
use reqwest::header::HeaderValue;
use serde_json::{Value, json};
use url::Url;

use self::grid::{Grid, GridSession};
use self::remote::{Remote, parse_headers};
use crate::config::Settings;
use crate::secrets::{Masking, Secrets, credentials_in};

const KINDS: [&str; 5] = ["local", "cdp", "playwright", "grid", "azure"];

pub enum Provider {
    Cdp(Remote),
    PlaywrightServer(Remote),
    Grid(Grid),
    Azure(Remote),
}

/// One child's hold on a remote browser.
pub struct Lease {
    /// What to add under `browser` in upstream's config.
    pub browser_config: Value,
    session: Option<GridSession>,
    _masking: Masking,
}

impl Lease {
    /// Ends the remote session. Those of other providers end when the connection does.
    pub async fn release(&mut self) {
        if let Some(session) = self.session.take() {
            session.end().await;
        }
    }
}

impl Provider {
    /// Nothing for a local browser. Credentials are concealed as they are read.
    pub fn from_settings(settings: &Settings, secrets: &Secrets) -> Result<Option<Self>> {
        let sources = &settings.sources;
        let kind = |given: &str| {
            let known = KINDS.into_iter().find(|kind| kind.eq_ignore_ascii_case(given));
            known.ok_or("one of local, cdp, playwright, grid and azure")
        };
        let azure_url = sources.text("AZURE_PLAYWRIGHT_SERVICE_URL");
        let default = if azure_url.is_some() { "azure" } else { "local" };
        let kind = sources.parse("PROVIDER", kind)?.unwrap_or(default);
        if kind == "local" {
            let unused =
                sources.text("PROVIDER_URL").is_some() && sources.text("PROVIDER").is_none();
            ensure!(
                !unused,
                "PWPROXY_PROVIDER_URL needs PWPROXY_PROVIDER: cdp, playwright or grid."
            );
            return Ok(None);
        }
        let (setting, url) = match kind {
            "azure" => ("AZURE_PLAYWRIGHT_SERVICE_URL", azure_url),
            _ => ("PWPROXY_PROVIDER_URL", sources.text("PROVIDER_URL")),
        };
        let url = url.with_context(|| format!("the provider `{kind}` needs {setting}."))?;
        secrets.conceal_endpoint(url);
        let url = Url::parse(url)
            .ok()
            .filter(|url| ["http", "https", "ws", "wss"].contains(&url.scheme()));
        let url = url.with_context(|| {
            format!("{setting} must start with http://, https://, ws:// or wss://.")
        })?;
        let mut lines = sources.text("PROVIDER_HEADERS").unwrap_or_default().to_owned();
        if kind == "azure" {
            let token = sources.text("AZURE_PLAYWRIGHT_SERVICE_ACCESS_TOKEN");
            let token = token
                .context("the provider `azure` needs AZURE_PLAYWRIGHT_SERVICE_ACCESS_TOKEN.")?;
            lines += &format!("\nAuthorization: Bearer {token}");
        }
        let start_timeout = sources.seconds("PROVIDER_TIMEOUT", 300)?;
        let mut remote = Remote { url, headers: parse_headers(&lines, secrets)?, start_timeout };
        if kind == "playwright" {
            let wanted = settings.upstream.browser.as_deref().unwrap_or_default();
            let engine = ["firefox", "webkit"].into_iter().find(|engine| wanted.contains(engine));
            remote
                .headers
                .entry("x-playwright-browser")
                .or_insert(HeaderValue::from_static(engine.unwrap_or("chromium")));
        }
        Ok(Some(match kind {
            "cdp" => Self::Cdp(remote),
            "playwright" => Self::PlaywrightServer(remote),
            "azure" => Self::Azure(remote),
            _ => Self::Grid(Grid::new(remote, settings)?),
        }))
    }

    /// Whether each browser is a session that is paid for or counted, and is good for one connection.
    pub fn has_sessions(&self) -> bool {
        matches!(self, Self::Grid(_) | Self::Azure(_))
    }

    pub async fn lease(&self, secrets: &Secrets) -> Result<Lease> {
        let over_cdp = |endpoint: &str, remote: &Remote| json!({ "cdpEndpoint": endpoint, "cdpHeaders": remote.header_object() });
        let (browser_config, session) = match self {
            Self::Cdp(remote) => (over_cdp(remote.url.as_str(), remote), None),
            Self::PlaywrightServer(remote) => (
                json!({ "remoteEndpoint": remote.url.as_str(), "remoteHeaders": remote.header_object() }),
                None,
            ),
            Self::Azure(remote) => (azure::start_session(remote).await?, None),
            Self::Grid(grid) => {
                let (endpoint, session) = grid.start_session().await?;
                (over_cdp(&endpoint, &grid.remote), Some(session))
            }
        };
        let endpoint = browser_config["cdpEndpoint"].as_str().unwrap_or_default();
        let masking = secrets.conceal_for_now(&credentials_in(endpoint));
        Ok(Lease { browser_config, session, _masking: masking })
    }

    /// Ends the remote sessions that a killed proxy left behind.
    pub async fn end_orphans(&self) {
        if let Self::Grid(grid) = self {
            grid.end_orphans().await;
        }
    }
}
