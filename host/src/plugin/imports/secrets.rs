//! Values that must not get out.

use std::sync::Arc;

use wasmtime::component::Resource;

use super::{Answer, or_refuse};
use crate::chain::Reply;
use crate::plugin::bindings::secrets::Host;
use crate::plugin::state::State;
use crate::secrets::Secrets;

impl State {
    fn secrets(&self) -> Result<Arc<Secrets>, String> {
        self.plugin.grants.require("secrets")?;
        Ok(self.plugin.component.runtime.secrets.clone())
    }
}

impl Host for State {
    fn conceal(&mut self, value: String) -> Answer<()> {
        Ok(or_refuse!(self.secrets()).conceal(&value))
    }

    fn scrub(&mut self, reply: Resource<Reply>) -> Answer<()> {
        let secrets = or_refuse!(self.secrets());
        self.table.get_mut(&reply)?.scrub(&secrets);
        Ok(Ok(()))
    }

    fn names(&mut self) -> Answer<Vec<String>> {
        Ok(Ok(or_refuse!(self.secrets()).names()))
    }

    fn reveal(&mut self, name: String, origin: String) -> Answer<String> {
        Ok(or_refuse!(self.secrets()).reveal(&name, &origin))
    }
}
