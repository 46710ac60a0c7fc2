//! Values that must not get out.

use std::sync::Arc;

use wasmtime::component::Resource;

use super::{Answer, or_refuse};
use crate::chain::Reply;
use crate::plugin::bindings::secrets::Host;
use crate::plugin::state::State;
use crate::secrets::Secrets;

impl State {
    pub(super) fn secrets_in_force(&self) -> &Arc<Secrets> {
        let of_session = self.surroundings.as_ref().map(|it| &it.journal.secrets);
        of_session.unwrap_or(&self.plugin.component.runtime.secrets)
    }

    pub(super) fn secrets(&self) -> Result<Arc<Secrets>, String> {
        self.plugin.grants.require("secrets").map(|()| self.secrets_in_force().clone())
    }
}

impl Host for State {
    fn conceal(&mut self, value: String) -> Answer<()> {
        let secrets = or_refuse!(self.secrets());
        // A built-in passes on what it finds in pages. Any other plugin is taken at its word.
        Ok(if self.plugin.built_in {
            secrets.conceal_found(&value)
        } else {
            secrets.conceal(&value)
        })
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
