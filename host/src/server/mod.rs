//! The MCP server that clients talk to.

mod arrival;
mod client;
mod handler;
pub mod stdio;

pub use self::handler::Handler;
