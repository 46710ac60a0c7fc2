//! Numbers that no two sessions of one client share.

use wasmtime::Result;

use crate::chain::Numbers;
use crate::plugin::bindings::numbers::Host;
use crate::plugin::state::State;

impl State {
    fn numbers(&self) -> Option<&Numbers> {
        self.invocation.visit.as_ref()?.received.numbers.as_deref()
    }
}

impl Host for State {
    fn take(&mut self, count: u32, at_least: u64) -> Result<u64> {
        let Some((numbers, session)) = self.numbers().zip(self.surroundings.as_ref()) else {
            return Ok(at_least);
        };
        Ok(numbers.take(&self.namespace, &session.journal.session_id, count, at_least))
    }

    fn holder(&mut self, number: u64) -> Result<Option<String>> {
        Ok(self.numbers().and_then(|numbers| numbers.holder(&self.namespace, number)))
    }
}
