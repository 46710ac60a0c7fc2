//! A provider's address and credentials, and requests to its API.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use url::Url;

use crate::chain::JsonObject;
use crate::secrets::Secrets;
use crate::{text, web};

/// Under a call's own time limit, so that the agent hears why a provider is of no use.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Remote {
    pub url: Url,
    pub headers: HeaderMap,
    /// How long it may take to make a browser.
    pub start_timeout: Duration,
}

impl Remote {
    pub fn header_object(&self) -> JsonObject {
        let entry = |(name, value): (&HeaderName, &HeaderValue)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into())
        };
        self.headers.iter().map(entry).collect()
    }

    /// The URL with `path` added, over WebSocket or over HTTP.
    pub fn address(&self, path: &[&str], web_socket: bool) -> Url {
        let mut url = self.url.clone();
        let is_secure = ["https", "wss"].contains(&url.scheme());
        let _ = url.set_scheme(
            [["http", "https"], ["ws", "wss"]][usize::from(web_socket)][usize::from(is_secure)],
        );
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        url
    }

    /// One request to the provider's own API. `name` is what to call the provider in an error.
    pub async fn ask(
        &self,
        name: &str,
        method: Method,
        url: Url,
        body: Option<Value>,
    ) -> Result<Value> {
        let answer = tokio::time::timeout(REQUEST_TIMEOUT, self.exchange(name, method, url, body));
        answer.await.ok().with_context(|| {
            format!("{name} did not answer within {} s", REQUEST_TIMEOUT.as_secs())
        })?
    }

    /// The request that is answered once there is a browser, which from cold takes minutes.
    pub async fn ask_for_browser(
        &self,
        name: &str,
        url: Url,
        body: Option<Value>,
    ) -> Result<Value> {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let answer =
            tokio::time::timeout(self.start_timeout, self.exchange(name, method, url, body));
        answer.await.ok().with_context(|| {
            let seconds = self.start_timeout.as_secs_f32();
            format!("{name} gave no browser within {seconds} s (PWPROXY_PROVIDER_TIMEOUT)")
        })?
    }

    async fn exchange(
        &self,
        name: &str,
        method: Method,
        url: Url,
        body: Option<Value>,
    ) -> Result<Value> {
        let client = web::client_for(&url).default_headers(self.headers.clone()).build()?;
        let mut request = client.request(method, url).header("Accept", "application/json");
        if let Some(body) = body {
            // Selenium refuses JSON whose character set is not named.
            request = request.header("Content-Type", "application/json; charset=utf-8").json(&body);
        }
        let unreachable = || {
            format!(
                "{name} at {} cannot be reached; check its address",
                self.url.origin().ascii_serialization()
            )
        };
        let response =
            request.send().await.map_err(reqwest::Error::without_url).with_context(unreachable)?;
        let status = response.status();
        let body = web::read_body(response.bytes_stream(), 16 << 20, |_| {}).await?;
        match status.as_u16() {
            200..300 => serde_json::from_slice(&body)
                .with_context(|| format!("{name} did not answer with JSON; check its address")),
            401 | 403 => {
                bail!("{name} refused the credentials ({status}); check the token or headers")
            }
            429 => bail!("{name} is full ({status}); end a session, or try again later"),
            _ => {
                // WebDriver's errors also hold a long stack trace.
                let error: Value = serde_json::from_slice(&body).unwrap_or_default();
                let whole = String::from_utf8_lossy(&body);
                let said = error["value"]["message"].as_str().unwrap_or(&whole);
                bail!("{name} answered {status}: {}", text::clip(said, 500))
            }
        }
    }
}

/// One `Name: value` to a line.
pub fn parse_headers(lines: &str, secrets: &Secrets) -> Result<HeaderMap> {
    let header = |(index, line): (usize, &str)| {
        let (name, value) = line.split_once(':').unwrap_or_default();
        let parsed =
            name.trim().parse::<HeaderName>().ok().zip(value.trim().parse::<HeaderValue>().ok());
        if !name.trim().to_lowercase().starts_with("x-playwright-") {
            secrets.conceal_configured(value.split_whitespace().last().unwrap_or_default());
        }
        parsed.with_context(|| {
            format!("line {} of the provider's headers is not `Name: value`.", index + 1)
        })
    };
    lines.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(header).collect()
}
