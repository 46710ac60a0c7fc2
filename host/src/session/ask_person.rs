//! The tool with which an agent asks a person to take over.

use std::time::Duration;

use serde_json::{Value, json};

use super::endpoint::SessionEnd;
use crate::chain::{Call, Reply};
use crate::{clock, text};

pub const NAME: &str = "ask_person";

/// Many clients give a call 60 s, whatever the proxy's own limit is.
const LONGEST_WAIT_MS: u64 = 45_000;
const MAX_REASON_BYTES: usize = 500;

pub const TAKEN: &str = "A person has the browser, through `pwproxy watch`. To wait until they hand \
    it back, call ask_person (more_tools has it).";
const NOBODY: &str = "Nobody has taken over yet. Tell the user to run `pwproxy watch` and press \
    Take over. Then call ask_person again, to go on waiting.";

pub fn definition() -> Value {
    json!({
        "name": NAME,
        "description": "Ask a person to take over the browser, for a sign-in, a second factor or a \
            CAPTCHA, and wait until they hand it back. They get there with `pwproxy watch`.",
        "inputSchema": {
            "type": "object",
            "properties": { "reason": { "type": "string", "description": "What they should do" } },
            "required": ["reason"],
            "additionalProperties": false,
        },
        "annotations": { "readOnlyHint": true, "openWorldHint": true },
        "_meta": { "pwproxy/rare": true },
    })
}

/// By its own name, or through a tool that calls others by theirs.
pub fn is_called_by(call: &Call) -> bool {
    &*call.tool == NAME || call.arguments.get("name").is_some_and(|name| name == NAME)
}

impl SessionEnd {
    pub(super) async fn ask_person(&self, call: &Call) -> Reply {
        let reason = call.arguments.get("reason").and_then(Value::as_str).map(str::trim);
        let Some(reason) = reason.filter(|reason| !reason.is_empty()) else {
            return Reply::error("ask_person needs a `reason`: what the person should do.");
        };
        // The steps after it would act on a page that nobody has looked at.
        if !self.activity.running().is_some_and(|running| is_called_by(&running.progress.call)) {
            return Reply::error("Call ask_person by itself, not as a step of another call.");
        }
        if !self.supervisor.side_channel().is_usable() {
            return Reply::error(
                "No page is open for a person to use. Call browser_navigate first.",
            );
        }
        self.holding.set_wish(Some(text::clip(reason, MAX_REASON_BYTES).into()));
        if !self.wait_for_person().await {
            return Reply::error(TAKEN);
        }
        Reply::new(self.holding.news().unwrap_or(NOBODY))
    }

    /// Leaves the browser alone until it is handed back, or until the call has only enough time left
    /// to read the page. Returns whether the plugins may use it again.
    pub(super) async fn wait_for_person(&self) -> bool {
        self.holding.end_work();
        if let Some(running) = self.activity.running() {
            let left = (running.deadline - clock::now()).max(0).unsigned_abs();
            let wait = Duration::from_millis((left - left / 3).min(LONGEST_WAIT_MS));
            tokio::select! {
                _ = tokio::time::timeout(wait, self.holding.given_back()) => {}
                () = running.progress.cancelled.cancelled() => {}
                () = running.stopping.cancelled() => {}
            }
        }
        self.holding.begin_work()
    }
}
