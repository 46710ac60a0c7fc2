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
        Ok(self.table.get(&call)?.hints.get(Call::hint_key(&name)).map(|value| value.to_string()))
    }

    fn set_hint(&mut self, call: Resource<Call>, name: String, value: String) -> Result<()> {
        self.memory.charge_host(name.len() + value.len())?;
        self.table.get_mut(&call)?.hints.insert(Call::hint_key(&name).into(), value.into());
        Ok(())
    }

    fn deadline(&mut self, call: Resource<Call>) -> Result<Option<u64>> {
        let hinted = self.table.get(&call)?.hints.get("deadline").and_then(|it| it.parse().ok());
        let clients = self.turn().and_then(|turn| turn.deadline).map(i64::unsigned_abs);
        Ok(hinted.into_iter().chain(clients).min())
    }

    async fn report_progress(
        &mut self,
        _: Resource<Call>,
        done: u32,
        total: Option<u32>,
        message: String,
    ) -> Result<()> {
        self.memory.charge_host(64 << 10)?;
        if let Some((turn, session)) = self.turn().zip(self.surroundings.as_ref()) {
            let message = session.journal.secrets.scrub(&message);
            turn.report_progress(done, total, &crate::text::clip(&message, 2_000)).await;
        }
        Ok(())
    }

    fn drop(&mut self, call: Resource<Call>) -> Result<()> {
        self.table.delete(call)?;
        Ok(())
    }
}
