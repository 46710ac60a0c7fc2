//! Masking text as the host does at its exits.

use wasmtime::Result;
use wasmtime::component::Resource;

use super::{TypedAnswer, or_refuse};
use crate::chain::Call;
use crate::plugin::bindings::masking::Host;
use crate::plugin::bindings::types::Failure;
use crate::plugin::state::State;
use crate::secrets::{Patterns, without_url_passwords};

impl Host for State {
    fn arguments(&mut self, call: Resource<Call>) -> Result<String> {
        let arguments = serde_json::to_string(&self.table.get(&call)?.arguments)?;
        let mut arguments = serde_json::from_str(&without_url_passwords(&arguments))?;
        self.secrets_in_force().scrub_json(&mut arguments);
        Ok(arguments.to_string())
    }

    fn set_patterns(&mut self, patterns: Vec<String>) -> TypedAnswer<()> {
        let secrets = or_refuse!(self.secrets().map_err(Failure::Denied));
        let invalid = |(index, why): (usize, String)| Failure::Invalid((index as u32, why));
        let patterns = or_refuse!(Patterns::compile(&patterns).map_err(invalid));
        if self.surroundings.is_some() {
            secrets.set_patterns(&self.namespace, patterns);
        }
        Ok(Ok(()))
    }
}
