//! Spares the snapshot of a look when the page is known not to have changed.
//!
//! It holds no page, only the token under which the last snapshot was taken. `page` has the tree,
//! and a hit still passes through the plugins in between, so it is redacted like any other look.

#[cfg(test)]
mod tests;

use pwproxy_sdk::parts::Freshness;
use pwproxy_sdk::{Call, Event, Next, Plugin, Reply, Result, browser, hints, log, session};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    max_age_seconds: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self { max_age_seconds: 30 }
    }
}

struct Cache {
    config: Config,
    last: Option<Taken>,
}

/// The last snapshot.
struct Taken {
    token: String,
    time: u64,
}

impl Cache {
    fn is_unchanged(&self, call: &Call) -> bool {
        self.last.as_ref().is_some_and(|Taken { token, time }| {
            // A clock that was set back makes the age unknown.
            let age = session::now().checked_sub(*time);
            age.is_some_and(|age| age / 1000 < self.config.max_age_seconds)
                && changes(call).as_ref() == Some(token)
        })
    }

    /// Notes the snapshot on a reply, and says whether it was the old one again.
    fn note(&mut self, reply: &Reply) -> bool {
        match reply.get::<Freshness>() {
            Some(Freshness { reused: true, .. }) => return true,
            fresh => self.last = fresh.map(|it| Taken { token: it.token, time: session::now() }),
        }
        false
    }
}

/// The page's token now. It is passed on, since asking a large page takes a while.
fn changes(call: &Call) -> Option<String> {
    let token = call.hint(hints::CHANGES).or_else(|| browser::changes().ok()?)?;
    call.set_hint(hints::CHANGES, &token);
    Some(token)
}

impl Plugin for Cache {
    type Config = Config;

    fn new(config: Config) -> Result<Self> {
        Ok(Self { config, last: None })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        match call.tool() {
            "clear_cache" => {
                self.last = None;
                Ok(Reply::new("The cache is cleared."))
            }
            tool if tool_arguments::is_look(tool) => {
                if self.is_unchanged(&call) {
                    call.set_hint(hints::UNCHANGED, "");
                }
                let reply = next.run(&call);
                log::count(if self.note(&reply) { "snapshot hits" } else { "snapshot misses" }, 1);
                Ok(reply)
            }
            tool => {
                let reply = next.run(&call);
                if !tool_arguments::only_reads(tool, call.arguments()) {
                    self.note(&reply);
                }
                Ok(reply)
            }
        }
    }

    fn on_event(&mut self, event: Event) -> Result<()> {
        if let Event::BrowserReplaced { .. } = event {
            self.last = None;
        }
        Ok(())
    }
}

pwproxy_sdk::export!(Cache);
