//! Write pwproxy interceptors in Rust: implement [`Plugin`] and name it in [`export!`].
//!
//! ```
//! use pwproxy_sdk::{Call, Next, NoConfig, Plugin, Reply, Result};
//!
//! struct NoScripts;
//!
//! impl Plugin for NoScripts {
//!     type Config = NoConfig;
//!
//!     fn new(_: NoConfig) -> Result<Self> {
//!         Ok(Self)
//!     }
//!
//!     fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
//!         if call.tool() == "browser_evaluate" {
//!             return Ok(Reply::error("Scripts are not allowed here."));
//!         }
//!         Ok(next.run(&call))
//!     }
//! }
//! ```
//!
//! Outside WebAssembly the host is a fake in memory, so plain `cargo test` works: see `testing`.

mod call;
mod event;
mod failure;
mod plugin;
mod reply;
mod tool;

pub mod audit;
pub mod browser;
pub mod hints;
pub mod history;
pub mod kv;
pub mod log;
pub mod parts;
pub mod preview;
pub mod script;
pub mod secrets;

#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod guest;
#[cfg(target_arch = "wasm32")]
use guest::bindings::pwproxy::plugin as host;

#[cfg(not(target_arch = "wasm32"))]
#[path = "fake/mod.rs"]
mod host;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;

pub use call::Call;
pub use event::{Activation, Event, Replacement};
pub use failure::config_error;
pub use host::types::Failure;
pub use host::{checkpoints, http, network, numbers, output_files, person, session};
pub use plugin::{Error, Next, NoConfig, Plugin, Result};
pub use reply::{BlockSummary, Reply, Resized};
pub use serde_json::{self, Value, json};
pub use tool::Tool;

/// Makes a [`Plugin`] the component's interceptor, and embeds the crate's `plugin.toml`.
#[macro_export]
macro_rules! export {
    ($plugin:ty) => {
        #[cfg(target_arch = "wasm32")]
        const _: () = {
            const TEXT: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/plugin.toml"));

            #[used]
            #[unsafe(link_section = "pwproxy-manifest")]
            static MANIFEST: [u8; TEXT.len()] = *TEXT.first_chunk().unwrap();

            type Exported = $crate::guest::Exported<$plugin>;
            use $crate::guest::bindings;
    bindings::export_world!(Exported with_types_in bindings);
        };

        // Native builds have no export, which would leave the plugin looking unused.
        #[cfg(not(target_arch = "wasm32"))]
        const _: fn(<$plugin as $crate::Plugin>::Config) -> $crate::Result<$plugin> =
            <$plugin as $crate::Plugin>::new;
    };
}
