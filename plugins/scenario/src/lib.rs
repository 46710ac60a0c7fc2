//! Runs several steps in one call, and saves, replays and exports them as tests.

mod address;
mod catalog;
mod export;
mod library;
mod parts;
mod run;
mod save;
mod scenario;
mod similar;

#[cfg(test)]
mod tests;

use pwproxy_sdk::{Call, Next, Plugin, Reply, Result};
use serde::Deserialize;

/// The tools of plugin.toml.
const TOOLS: [&str; 6] = [
    "browser_batch",
    "browser_run_test",
    "browser_save_test",
    "browser_test_library",
    "browser_find_similar_tests",
    "browser_delete_test",
];

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    wait_ms: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self { wait_ms: 5000 }
    }
}

struct Scenarios {
    config: Config,
}

impl Plugin for Scenarios {
    type Config = Config;

    fn new(config: Config) -> Result<Self> {
        Ok(Self { config })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        let answer = match call.tool() {
            "browser_batch" => run::batch(&call, next, self.config.wait_ms),
            "browser_run_test" => run::replay(&call, next, self.config.wait_ms),
            "browser_save_test" => save::save(&call, next),
            "browser_test_library" => catalog::show(&call, next),
            "browser_find_similar_tests" => similar::find(&call),
            "browser_delete_test" => catalog::delete(&call),
            _ => return Ok(next.run(&call)),
        };
        Ok(answer.unwrap_or_else(|problem| {
            let refusal = Reply::error(problem.to_string());
            refusal.set_part(parts::ERROR, &problem.to_string());
            refusal
        }))
    }
}

/// Reads the arguments of one of [`TOOLS`]. `toolset` has checked them, if it is in the chain.
fn arguments<T: serde::de::DeserializeOwned>(tool: &str, given: &serde_json::Value) -> Result<T> {
    T::deserialize(given).map_err(|error| {
        // Serde repeats a value of the wrong type, and that may be a password.
        let error = error.to_string();
        let problem = match error.rsplit_once(", expected ") {
            Some((_, expected)) if error.starts_with("invalid") => {
                format!("an argument has the wrong type, where {expected} is wanted")
            }
            _ => error,
        };
        format!("{tool}: {}.", page_tree::inert(&page_tree::clip(&problem, 300))).into()
    })
}

pwproxy_sdk::export!(Scenarios);
