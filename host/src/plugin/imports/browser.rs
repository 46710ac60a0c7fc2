//! The side channel to the browser.

use wasmtime::Result;
use wasmtime::component::Resource;

use super::{Answer, or_refuse, page_script};
use crate::chain::{self, BrowserFailure, Call};
use crate::plugin::bindings::browser::{Chore, Failure, Host};
use crate::plugin::state::State;

impl Host for State {
    async fn request(
        &mut self,
        operation: String,
        arguments: String,
    ) -> Result<Result<String, Failure>> {
        or_refuse!(
            self.plugin.grants.require(&format!("browser:{operation}")).map_err(Failure::Failed)
        );
        let browser = or_refuse!(self.surroundings().map_err(|_| Failure::Absent)).browser.clone();
        if operation == page_script::OPERATION {
            return Ok(Err(Failure::Failed("Scripts are run through `page-script`.".into())));
        }
        self.count_browser_operation()?;
        let answer = self
            .stopwatch
            .pause_for(browser.request(&self.namespace, &operation, &arguments))
            .await;
        Ok(answer.map_err(|failure| match failure {
            BrowserFailure::Absent => Failure::Absent,
            BrowserFailure::Failed(reason) => Failure::Failed(reason),
        }))
    }

    fn take_over(&mut self, call: Resource<Call>, chore: Chore) -> Answer<()> {
        let (chore, capability) = match chore {
            Chore::Wait => (chain::Chore::Wait, "browser:wait"),
            Chore::Snapshot => (chain::Chore::Snapshot, "browser:snapshot"),
            Chore::ConsoleLog => (chain::Chore::ConsoleLog, "browser:console"),
        };
        or_refuse!(self.plugin.grants.require(capability));
        let taken_over = &mut self.table.get_mut(&call)?.taken_over;
        if !taken_over.contains(&chore) {
            taken_over.push(chore);
        }
        Ok(Ok(()))
    }
}
