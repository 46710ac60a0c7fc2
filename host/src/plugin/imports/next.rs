//! The rest of the chain. Upstream can run code and touch files, so this is a way out of the sandbox.

use wasmtime::Result;
use wasmtime::component::Resource;

use super::tool_policy;
use crate::chain::{Call, Reply};
use crate::plugin::Plugin;
use crate::plugin::bindings::next::Host;
use crate::plugin::state::{State, Visit};

impl Host for State {
    async fn run(&mut self, call: Resource<Call>) -> Result<Resource<Reply>> {
        let mut call = self.table.get(&call)?.clone();
        let Some(visit) = &mut self.invocation.visit else {
            wasmtime::bail!("it called `next` outside `handle`")
        };
        let limit = self.plugin.limits.next_calls;
        wasmtime::ensure!(visit.calls < limit, "it went over its limit of {limit} calls to `next`");
        if let Err(denial) = admit(&mut call, visit, &self.plugin) {
            self.log(tracing::Level::WARN, &denial);
            return self.give(Reply::error(denial), 0);
        }
        visit.calls += 1;
        let is_the_call = call.id == visit.received.id;
        let reply = self.stopwatch.pause_for(visit.next.run(call)).await;
        if is_the_call {
            visit.answer = Some(reply.clone());
        }
        self.invocation.cpu.skip();
        self.give(reply, 0)
    }

    fn tools(&mut self) -> Result<String> {
        Ok(self.invocation.visit.as_ref().map_or("[]", |visit| visit.next.tools()).into())
    }
}

fn admit(call: &mut Call, visit: &Visit, plugin: &Plugin) -> Result<(), String> {
    let received = &visit.received;
    // Taken from the received call, so that one kept from an earlier turn cannot shed them.
    call.makers.clone_from(&received.makers);
    tool_policy::inherit(call, received);
    if visit.answer.is_none() && call.is_same_as(received) {
        return Ok(());
    }
    plugin.grants.require_call(call, received)?;
    // Built-ins look at the page while they carry out a call, whoever made it.
    let is_plain_look = &*call.tool == "browser_snapshot" && call.arguments.is_empty();
    if !is_plain_look {
        call.makers.iter().try_for_each(|maker| maker.require_call(call, received))?;
    }
    // Looking and pausing serve the call that was permitted. `scenario` checks its steps itself.
    let only_watches = matches!(&*call.tool, "browser_snapshot" | "browser_wait_for");
    let serves_call =
        call.id != received.id && (is_plain_look || (plugin.built_in && only_watches));
    if call.tool != received.tool && !serves_call {
        tool_policy::require(&call.tool, received)?;
    }
    // A built-in acts for the client, so its narrow grants must not bind plugins further in.
    if !plugin.built_in {
        call.makers.push(plugin.grants.clone());
    }
    Ok(())
}
