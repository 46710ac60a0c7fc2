//! The lines that wait for one reader. Each replaces the last of its kind, so a slow reader skips.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

pub const HEARTBEAT: Duration = Duration::from_secs(5);

/// In the order in which they are sent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    State,
    Console,
    Screen,
    Mark,
}

impl Kind {
    /// Every line starts with its type, so that a picture is passed on without being parsed.
    pub fn of(line: &str) -> Option<Self> {
        match line.strip_prefix(r#"{"type":""#)?.split('"').next()? {
            "state" => Some(Self::State),
            "console" => Some(Self::Console),
            "frame" | "no-screen" => Some(Self::Screen),
            "mark" => Some(Self::Mark),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Outbox {
    lines: Mutex<BTreeMap<Kind, Arc<str>>>,
    is_open: AtomicBool,
    filled: Notify,
}

impl Outbox {
    /// Nothing but heartbeats is sent before this.
    pub fn open(&self) {
        self.is_open.store(true, Ordering::SeqCst);
        self.filled.notify_one();
    }

    pub fn put(&self, kind: Kind, line: impl Into<Arc<str>>) {
        self.lines.lock().insert(kind, line.into());
        self.filled.notify_one();
    }

    pub fn put_state(&self, state: Value) {
        self.put(Kind::State, state.to_string());
    }

    pub fn put_console(&self, entries: &[Value]) {
        self.put(Kind::Console, json!({ "type": "console", "entries": entries }).to_string());
    }

    pub fn put_no_screen(&self, reason: &str) {
        self.put(Kind::Screen, json!({ "type": "no-screen", "reason": reason }).to_string());
    }

    async fn next(&self) -> String {
        loop {
            if self.is_open.load(Ordering::SeqCst) {
                let lines = std::mem::take(&mut *self.lines.lock());
                if !lines.is_empty() {
                    return lines.values().flat_map(|line| [&**line, "\n"]).collect();
                }
            }
            self.filled.notified().await;
        }
    }

    /// Runs `filling` for as long as the response is read, and ends the response when that ends.
    pub fn respond(
        self: Arc<Self>,
        filling: impl Future<Output = ()> + Send + 'static,
    ) -> Response {
        let ended = CancellationToken::new();
        let token = ended.clone();
        tokio::spawn(async move {
            token.run_until_cancelled(filling).await;
            token.cancel();
        });
        let reading = (self, ended.clone(), ended.drop_guard());
        let chunks = futures::stream::unfold(reading, async |reading| {
            let (outbox, ended, _) = &reading;
            let next = ended.run_until_cancelled(tokio::time::timeout(HEARTBEAT, outbox.next()));
            let chunk = next.await?.unwrap_or_else(|_| "\n".into());
            Some((Ok::<_, Infallible>(chunk), reading))
        });
        let headers = [
            (header::CONTENT_TYPE, "application/x-ndjson"),
            // A reverse proxy would otherwise hold lines back.
            (header::HeaderName::from_static("x-accel-buffering"), "no"),
        ];
        (headers, Body::from_stream(chunks)).into_response()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_slow_reader_gets_only_the_newest_of_each_kind() {
        let outbox = Outbox::default();
        (1..=100).for_each(|number| outbox.put(Kind::Screen, format!("frame {number}")));
        outbox.put(Kind::State, "state");
        outbox.open();
        assert_eq!(outbox.next().await, "state\nframe 100\n");
    }

    #[tokio::test(start_paused = true)]
    async fn a_quiet_stream_has_a_heartbeat_until_its_source_ends() {
        let source = tokio::time::sleep(Duration::from_secs(17));
        let body = Arc::new(Outbox::default()).respond(source).into_body();
        assert_eq!(axum::body::to_bytes(body, 100).await.unwrap(), "\n\n\n");
    }
}
