//! Stores every call and reply, and starts the reply with its `ref_id`.
//!
//! The reply is stored by reference, so its text and images never enter this plugin.

mod structured;
mod unchecked;

use pwproxy_sdk::parts::{Stored, Typed};
use pwproxy_sdk::{Call, Next, Plugin, Reply, Result, Tool, Value, history, log};
use serde::Deserialize;
use tool_arguments::withhold;

/// The host's hint on a call that was answered before it got here.
const UNCHECKED: &str = "unchecked";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    keep_typed: bool,
}

struct Storage {
    keep_typed: bool,
    /// Why the last call could not be stored, so that the log says each cause once.
    last_failure: Option<String>,
}

impl Plugin for Storage {
    type Config = Config;

    fn new(config: Config) -> Result<Self> {
        Ok(Self { keep_typed: config.keep_typed, last_failure: None })
    }

    /// Adding a line drops `structuredContent`, which a client demands if there is an output schema.
    fn tools(&mut self, mut tools: Vec<Tool>) -> Result<Vec<Tool>> {
        for tool in &mut tools {
            tool.rest.shift_remove("outputSchema");
        }
        Ok(tools)
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        let reply = next.run(&call);
        structured::keep_as_text(&reply);
        let stored = history::store(&call, &self.arguments_to_keep(&call, &reply), &reply);
        self.announce(stored, &reply)?;
        Ok(reply)
    }
}

impl Storage {
    fn arguments_to_keep(&self, call: &Call, reply: &Reply) -> Value {
        let public = match reply.get::<Typed>() {
            Some(typed) => typed.public,
            None if self.keep_typed => return call.arguments().clone(),
            None => Vec::new(),
        };
        let mut kept = withhold(call.tool(), call.arguments(), &public);
        if call.hint(UNCHECKED).is_some() {
            unchecked::withhold(call.tool(), &mut kept);
        }
        kept
    }

    fn announce(&mut self, stored: Result<String, String>, reply: &Reply) -> Result<()> {
        match &stored {
            Ok(ref_id) => {
                reply.prepend_text(&format!("ref_id: {ref_id}"));
                reply.put(&Stored { ref_id: ref_id.clone() })?;
            }
            Err(cause) => {
                reply.prepend_text("Not stored: history is off.");
                if self.last_failure.as_ref() != Some(cause) {
                    log::warn(format!("calls are not being stored: {cause}"));
                }
            }
        }
        self.last_failure = stored.err();
        Ok(())
    }
}

pwproxy_sdk::export!(Storage);

#[cfg(test)]
mod tests;
