//! Waits after an action until the page is quiet, in place of upstream's fixed sleeps.

mod note;
#[cfg(test)]
mod tests;

use pwproxy_sdk::browser::{self, Chore};
use pwproxy_sdk::{Call, Next, Plugin, Reply, Result, hints, log, session};
use serde::Deserialize;

/// A call has 55 s by default, which must also hold the action and the snapshot.
const MAX_CAP_MS: u64 = 30_000;

/// The wait ends this long before the call would time out, which leaves time for the snapshot.
const MARGIN_MS: u64 = 1000;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    cap_ms: u64,
}

impl Default for Config {
    fn default() -> Self {
        // Upstream gives requests 5 s, between two sleeps of half a second.
        Self { cap_ms: 6000 }
    }
}

struct Settle {
    cap_ms: u64,
}

impl Plugin for Settle {
    type Config = Config;

    fn new(Config { cap_ms }: Config) -> Result<Self> {
        if cap_ms > MAX_CAP_MS {
            return Err(format!("`cap_ms` is {cap_ms}, but can be at most {MAX_CAP_MS}").into());
        }
        Ok(Self { cap_ms })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        if !sets_things_going(&call) {
            return Ok(next.run(&call));
        }
        browser::take_over(&call, Chore::Wait)?;
        let reply = next.run(&call);
        if let Some(brief_ms) = call.hint(hints::BRIEF_WAIT).and_then(|hint| hint.parse().ok()) {
            if brief_ms > 0 {
                _ = browser::wait(self.cap_ms.min(brief_ms));
            }
            return Ok(reply);
        }
        // A failed call is waited for too: a script or a form can fail after it has had effects.
        match browser::wait(self.cap_ms.min(time_left(&call))) {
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

fn time_left(call: &Call) -> u64 {
    let deadline = call.hint(hints::DEADLINE).and_then(|hint| hint.parse().ok());
    deadline.unwrap_or(u64::MAX).saturating_sub(session::now() + MARGIN_MS)
}

/// Tools that are not known count, since a page can offer tools of its own.
fn sets_things_going(call: &Call) -> bool {
    !matches!(call.tool(), "browser_wait_for" | "browser_close")
        && !tool_arguments::only_reads(call.tool(), call.arguments())
}

pwproxy_sdk::export!(Settle);
