//! Says how long the reader may go on trusting what it has kept of a page.
//!
//! `page` keeps the tree, and reads again what may have changed. A change of style that leaves no trace
//! and is off the screen can escape it, so a look reads everything again once that is due.

#[cfg(test)]
mod tests;

use pwproxy_sdk::{Call, Next, Plugin, Reply, Result, hints};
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
    max_age_ms: u64,
    is_cleared: bool,
}

impl Plugin for Cache {
    type Config = Config;

    fn new(config: Config) -> Result<Self> {
        Ok(Self { max_age_ms: config.max_age_seconds.saturating_mul(1000), is_cleared: false })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        if call.tool() == "clear_cache" {
            self.is_cleared = true;
            return Ok(Reply::new("The cache is cleared."));
        }
        // The look that another plugin takes before an action has to be quick.
        if tool_arguments::is_look(call.tool()) && call.parent().is_none() {
            let max_age_ms = if std::mem::take(&mut self.is_cleared) { 0 } else { self.max_age_ms };
            call.set_hint(hints::MAX_AGE, &max_age_ms.to_string());
        }
        Ok(next.run(&call))
    }
}

pwproxy_sdk::export!(Cache);
