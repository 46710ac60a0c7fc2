//! Another running proxy of this user, and requests to it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use axum::body::Body;
use axum::http::{HeaderValue, Request, Response, header};
use futures::stream::{FuturesUnordered, StreamExt};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::note::{self, Note};
use crate::config::Settings;
use crate::platform;
use crate::refusal::Refusal;

/// For a question that takes no work. A proxy that misses it has been suspended.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Peer {
    /// Where its note is, which no other proxy's ever is.
    pub path: PathBuf,
    pub note: Note,
}

impl Peer {
    /// Every proxy that runs on this database, this process's own too.
    pub fn all(settings: &Settings) -> Vec<Self> {
        note::read_all(settings).into_iter().map(|(path, note)| Self { path, note }).collect()
    }

    pub async fn owner_of(settings: &Settings, session_id: &str) -> Option<Self> {
        let path = &format!("/sessions/{}", utf8_percent_encode(session_id, NON_ALPHANUMERIC));
        let ask = async |peer: Self| {
            let answer = tokio::time::timeout(PATIENCE, peer.get::<String>(path)).await;
            matches!(answer, Ok(Ok(_))).then_some(peer)
        };
        let mut answers = FuturesUnordered::new();
        for peer in Self::all(settings) {
            answers.push(ask(peer));
        }
        while let Some(answer) = answers.next().await {
            if answer.is_some() {
                return answer;
            }
        }
        None
    }

    /// Has a background proxy let go of a session, if one has it.
    pub async fn take_from_background(settings: &Settings, session_id: &str) -> Result<()> {
        match Self::owner_of(settings, session_id).await {
            Some(owner) if owner.note.background.is_some() => {
                tokio::time::timeout(time_to_end(settings), owner.release(Some(session_id)))
                    .await
                    .context("the background proxy is busy with that session")?
            }
            _ => Ok(()),
        }
    }

    /// Has a background proxy let go of a session, or else of all those that have no name.
    pub async fn release(&self, session_id: Option<&str>) -> Result<()> {
        self.post("/shell/release", &session_id).await
    }

    /// Has a background proxy checkpoint its sessions and end.
    pub async fn stop(&self, settings: &Settings) -> Result<()> {
        // It may end before it has answered, or be ending already.
        let _ = tokio::time::timeout(PATIENCE, self.post::<()>("/shell/stop", &())).await;
        self.ended(settings).await
    }

    /// Waits for a proxy that is ending, until its sessions are free.
    pub async fn ended(&self, settings: &Settings) -> Result<()> {
        let since = Instant::now();
        while note::is_running(&self.path) {
            ensure!(
                since.elapsed() < time_to_end(settings),
                "pwproxy (process {}) neither answers nor ends. End it, and try again.",
                self.note.pid
            );
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(())
    }

    pub fn is_reachable(&self) -> bool {
        platform::has_local_address(&self.note.address)
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        read(self.send(Request::get(path).body(Body::empty())?).await?).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        let request = Request::post(path).header(header::CONTENT_TYPE, "application/json");
        read(self.send(request.body(serde_json::to_vec(body)?.into())?).await?).await
    }

    /// Each request has a connection of its own, which ends when the response is dropped.
    pub async fn send(&self, mut request: Request<Body>) -> Result<Response<Incoming>> {
        let sent = async {
            let (input, output) = platform::connect_locally(&self.note.address).await?;
            let stream = TokioIo::new(tokio::io::join(input, output));
            let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
            tokio::spawn(connection);
            request.headers_mut().insert(header::HOST, HeaderValue::from_static("localhost"));
            anyhow::Ok(sender.send_request(request).await?)
        };
        sent.await.with_context(|| format!("pwproxy (process {}) did not answer", self.note.pid))
    }
}

fn time_to_end(settings: &Settings) -> Duration {
    PATIENCE + 6 * settings.upstream.shutdown_timeout
}

/// A refusal stays one, so that a server can pass it on with its status.
async fn read<T: DeserializeOwned>(response: Response<Incoming>) -> Result<T> {
    let status = response.status();
    let body = response.into_body().collect().await?.to_bytes();
    if status.is_success() {
        return Ok(serde_json::from_slice(if body.is_empty() { b"null" } else { &body })?);
    }
    let said = serde_json::from_slice::<Value>(&body).unwrap_or_default();
    let reason = said["error"].as_str().map_or(String::from_utf8_lossy(&body), Into::into).into();
    Err(match status.as_u16() {
        400 => Refusal::Invalid(reason).into(),
        404 => Refusal::Unknown(reason).into(),
        409 => Refusal::Conflict(reason).into(),
        429 => Refusal::TooMany(reason).into(),
        _ => anyhow::Error::msg(reason),
    })
}
