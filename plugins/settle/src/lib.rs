//! Waits after an action until the page is quiet, in place of upstream's fixed sleeps.

mod note;
#[cfg(test)]
mod tests;

use pwproxy_sdk::browser::{self, Chore, Waited};
use pwproxy_sdk::{Call, Next, Plugin, Reply, Result, hints, json, log};
use serde::{Deserialize, Serialize};

/// A call has 55 s by default, which must also hold the action and the snapshot.
const MAX_CAP_MS: u64 = 30_000;

/// The wait ends this long before the call would time out, which leaves time for the snapshot.
const MARGIN_MS: u64 = 1000;

#[derive(Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    cap_ms: u64,
    timer_ms: u64,
    debounce_ms: u64,
    navigation_timer_ms: u64,
    navigation_request_ms: u64,
    departure_ms: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            // Upstream gives requests 5 s, between two sleeps of half a second.
            cap_ms: 6000,
            timer_ms: 500,
            debounce_ms: 1000,
            navigation_timer_ms: 300,
            navigation_request_ms: 1000,
            departure_ms: 1000,
        }
    }
}

struct Settle(Config);

impl Settle {
    fn wait(&self, at_most_ms: u64) -> browser::Answer<Waited> {
        browser::request(
            "wait",
            &json!(Config { cap_ms: self.0.cap_ms.min(at_most_ms), ..self.0.clone() }),
        )
    }
}

impl Plugin for Settle {
    type Config = Config;

    fn new(config: Config) -> Result<Self> {
        let cap_ms = config.cap_ms;
        if cap_ms > MAX_CAP_MS {
            return Err(format!("`cap_ms` is {cap_ms}, but can be at most {MAX_CAP_MS}").into());
        }
        Ok(Self(config))
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        if !sets_things_going(&call) {
            return Ok(next.run(&call));
        }
        browser::take_over(&call, Chore::Wait)?;
        let reply = next.run(&call);
        if let Some(brief_ms) = call.hint(hints::BRIEF_WAIT).and_then(|hint| hint.parse().ok()) {
            if brief_ms > 0 {
                _ = self.wait(brief_ms);
            }
            return Ok(reply);
        }
        // A failed call is waited for too: a script or a form can fail after it has had effects.
        match self.wait(call.time_left().saturating_sub(MARGIN_MS)) {
            Ok(Some(waited)) if !waited.busy.is_empty() => {
                reply.prepend_text(&note::still_busy(&waited));
            }
            Ok(_) => {}
            Err(reason) => {
                log::warn(format!("could not wait for the page: {reason}"));
                reply.prepend_text(note::NOT_WATCHED);
            }
        }
        Ok(reply)
    }
}

/// Tools that are not known count, since a page can offer tools of its own.
fn sets_things_going(call: &Call) -> bool {
    !matches!(call.tool(), "browser_wait_for" | "browser_close")
        && !tool_arguments::only_reads(call.tool(), call.arguments())
}

pwproxy_sdk::export!(Settle);
