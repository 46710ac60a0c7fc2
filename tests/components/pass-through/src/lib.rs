//! Passes every call on, so that a benchmark can time what being in the chain costs.

use pwproxy_sdk::{Call, Next, NoConfig, Plugin, Reply, Result};

struct PassThrough;

impl Plugin for PassThrough {
    type Config = NoConfig;

    fn new(_: NoConfig) -> Result<Self> {
        Ok(Self)
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        Ok(next.run(&call))
    }
}

pwproxy_sdk::export!(PassThrough);
