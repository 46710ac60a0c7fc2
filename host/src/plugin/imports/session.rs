//! Where and when the plugin runs.

use wasmtime::Result;

use crate::clock;
use crate::plugin::bindings::session::Host;
use crate::plugin::state::State;

impl Host for State {
    fn id(&mut self) -> Result<String> {
        Ok(self
            .surroundings
            .as_ref()
            .map(|session| session.journal.session_id.clone())
            .unwrap_or_default())
    }

    fn now(&mut self) -> Result<u64> {
        Ok(clock::now().unsigned_abs())
    }

    fn setting(&mut self, name: String) -> Result<Option<String>> {
        Ok(self.plugin.component.runtime.base_url.clone().filter(|_| name == "base-url"))
    }
}
