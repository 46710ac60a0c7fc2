//! `/cdp/KEY`: a task's browser as a WebSocket. The key is the only credential, and ends with the task.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::hosting::HostedBrowser;
use super::responses::Error;
use crate::files;
use crate::secrets::{Masking, Secrets};
use crate::server::http::random_key;

pub struct Relay {
    /// By the digest of their keys, so that the time of a lookup says nothing of one.
    browsers: Mutex<HashMap<String, (Arc<HostedBrowser>, CancellationToken)>>,
    secrets: Arc<Secrets>,
}

/// While it lives, its key opens the browser. Dropping it cuts every connection.
pub struct Opening {
    key: String,
    relay: Arc<Relay>,
    _masking: Masking,
}

impl Relay {
    pub fn new(secrets: Arc<Secrets>) -> Self {
        Self { browsers: Mutex::default(), secrets }
    }

    pub fn routes(self: &Arc<Self>) -> Router {
        Router::new().route("/cdp/{key}", get(connect)).with_state(self.clone())
    }

    pub fn open(self: &Arc<Self>, browser: Arc<HostedBrowser>) -> Result<Opening> {
        let key = random_key()?;
        let masking = self.secrets.conceal_for_now(std::slice::from_ref(&key));
        self.browsers.lock().insert(files::sha256(key.as_bytes()), (browser, Default::default()));
        Ok(Opening { key, relay: self.clone(), _masking: masking })
    }
}

impl Opening {
    /// `base` is an http or https URL that ends in a slash.
    pub fn url(&self, base: &str) -> String {
        format!("{}cdp/{}", base.replacen("http", "ws", 1), self.key)
    }
}

impl Drop for Opening {
    fn drop(&mut self) {
        let digest = files::sha256(self.key.as_bytes());
        self.relay.browsers.lock().remove(&digest).inspect(|(_, closed)| closed.cancel());
    }
}

/// The browser answers the client's own handshake, so from then on bytes need only be copied.
async fn connect(
    State(relay): State<Arc<Relay>>,
    Path(key): Path<String>,
    mut request: Request,
) -> Result<Response, Error> {
    let found = relay.browsers.lock().get(&files::sha256(key.as_bytes())).cloned();
    let (browser, closed) = found.ok_or_else(|| {
        Error::new(StatusCode::NOT_FOUND, "No browser has this address. Its task may have ended.")
    })?;
    if !request.headers().contains_key(header::SEC_WEBSOCKET_KEY) {
        return Err(Error::new(
            StatusCode::UPGRADE_REQUIRED,
            "Connect with a CDP client, over WebSocket.",
        ));
    }
    let answer = browser.connect(handshake(request.headers())).await.map_err(|error| {
        Error::new(StatusCode::BAD_GATEWAY, relay.secrets.scrub(&format!("{error:#}")))
    })?;
    let (accepted, client) = (handshake(answer.headers()), hyper::upgrade::on(&mut request));
    tokio::spawn(closed.run_until_cancelled_owned(async move {
        let (mut browser, mut client) = (answer.upgrade().await?, TokioIo::new(client.await?));
        anyhow::Ok(tokio::io::copy_bidirectional(&mut client, &mut browser).await?)
    }));
    let upgrade = [(header::CONNECTION, "Upgrade"), (header::UPGRADE, "websocket")];
    Ok((StatusCode::SWITCHING_PROTOCOLS, upgrade, accepted).into_response())
}

fn handshake(headers: &HeaderMap) -> HeaderMap {
    let ours = headers.iter().filter(|(name, _)| name.as_str().starts_with("sec-websocket-"));
    ours.map(|(name, value)| (name.clone(), value.clone())).collect()
}
