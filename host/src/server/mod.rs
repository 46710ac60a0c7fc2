//! The MCP server that clients talk to.

mod arrival;
pub mod bridge;
mod client;
mod elicitation;
mod handler;
pub mod http;
mod live;
pub mod local;
mod logs;
pub mod stdio;

use self::handler::Handler;

/// It logs an error whenever a client hangs up before its answer.
pub const NOISY_MODULE: &str = "rmcp::service";
