//! The trait that an interceptor implements.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Call, Event, Reply, Tool};

/// A failure of the plugin itself. To refuse a call, answer with [`Reply::error`] instead.
pub type Error = Box<dyn std::error::Error>;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An interceptor. Each session has its own, and a trap or a reload replaces it.
pub trait Plugin: Sized + 'static {
    /// The entry's `config` table in `pipeline.toml`.
    type Config: DeserializeOwned;

    fn new(config: Self::Config) -> Result<Self>;

    /// Answers a call, using `next` never, once or many times.
    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        Ok(next.run(&call))
    }

    /// Rewrites the tool list. Runs only if the manifest says `rewrites_tools = true`.
    fn tools(&mut self, tools: Vec<Tool>) -> Result<Vec<Tool>> {
        Ok(tools)
    }

    /// Hears the events that the manifest lists under `events`.
    fn on_event(&mut self, _event: Event) -> Result<()> {
        Ok(())
    }
}

/// The rest of the chain. In tests, any `FnMut(&Call) -> Reply` is one.
pub trait Next {
    fn run(&mut self, call: &Call) -> Reply;

    /// The tools that the rest of the chain offers.
    fn tools(&self) -> Vec<Tool> {
        serde_json::from_str(&crate::host::next::tools()).unwrap_or_default()
    }
}

impl<F: FnMut(&Call) -> Reply> Next for F {
    fn run(&mut self, call: &Call) -> Reply {
        self(call)
    }
}

/// The config of a plugin that has none.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoConfig {}
