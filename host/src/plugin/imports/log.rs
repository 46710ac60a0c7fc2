//! The log and counters.

use wasmtime::Result;

use crate::plugin::bindings::log::{Host, Level};
use crate::plugin::state::State;
use crate::text;

impl Host for State {
    fn write(&mut self, level: Level, message: String) -> Result<()> {
        let level = match level {
            Level::Debug => tracing::Level::DEBUG,
            Level::Info => tracing::Level::INFO,
            Level::Warn => tracing::Level::WARN,
            Level::Error => tracing::Level::ERROR,
        };
        self.log(level, &message);
        Ok(())
    }

    fn count(&mut self, name: String, amount: u32) -> Result<()> {
        // Dear enough that the memory limit also bounds the counters of one turn.
        self.memory.charge_host(64 << 10)?;
        if let Some(surroundings) = &self.surroundings {
            surroundings
                .journal
                .count(format!("{}: {}", self.plugin.id, text::clip(&name, 60)), amount);
        }
        Ok(())
    }
}
