//! The `call` resource.

use wasmtime::Result;
use wasmtime::component::Resource;

use super::Answer;
use crate::chain::{Call, JsonObject};
use crate::plugin::bindings::types::{Host, HostCall};
use crate::plugin::state::State;

impl Host for State {}

impl State {
    fn make_call(
        &mut self,
        from: &Resource<Call>,
        (tool, arguments): (String, String),
        make: fn(&Call, &str, JsonObject) -> Call,
    ) -> Answer<Resource<Call>> {
        let call = match serde_json::from_str(&arguments) {
            Ok(parsed) => make(self.table.get(from)?, &tool, parsed),
            Err(error) => return Ok(Err(format!("The arguments are not a JSON object: {error}"))),
        };
        self.give(call, tool.len() + arguments.len()).map(Ok)
    }
}

impl HostCall for State {
    fn id(&mut self, call: Resource<Call>) -> Result<String> {
        Ok(self.table.get(&call)?.id.to_string())
    }

    fn parent(&mut self, call: Resource<Call>) -> Result<Option<String>> {
        Ok(self.table.get(&call)?.parent.map(|parent| parent.to_string()))
    }

    fn tool(&mut self, call: Resource<Call>) -> Result<String> {
        Ok(self.table.get(&call)?.tool.to_string())
    }

    fn arguments(&mut self, call: Resource<Call>) -> Result<String> {
        Ok(serde_json::to_string(&self.table.get(&call)?.arguments)?)
    }

    fn rewrite(
        &mut self,
        call: Resource<Call>,
        tool: String,
        arguments: String,
    ) -> Answer<Resource<Call>> {
        self.make_call(&call, (tool, arguments), Call::rewrite)
    }

    fn derive(
        &mut self,
        call: Resource<Call>,
        tool: String,
        arguments: String,
    ) -> Answer<Resource<Call>> {
        self.make_call(&call, (tool, arguments), Call::derive)
    }

    fn hint(&mut self, call: Resource<Call>, name: String) -> Result<Option<String>> {
        Ok(self.table.get(&call)?.hints.get(&name).map(|value| value.to_string()))
    }

    fn set_hint(&mut self, call: Resource<Call>, name: String, value: String) -> Result<()> {
        self.memory.charge_host(name.len() + value.len())?;
        self.table.get_mut(&call)?.hints.insert(name, value.into());
        Ok(())
    }

    fn drop(&mut self, call: Resource<Call>) -> Result<()> {
        self.table.delete(call)?;
        Ok(())
    }
}
