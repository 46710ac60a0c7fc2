//! The host's side of the WIT, one interface to a file.
//!
//! The outer `Result` of each function is a trap, which ends the instance. The inner one is the
//! error that the WIT declares.

mod audit;
mod browser;
mod call;
mod checkpoints;
mod history;
mod http;
mod kv;
mod log;
mod masking;
mod network;
mod next;
mod numbers;
mod output_files;
mod page_script;
mod person;
mod reply;
mod secrets;
mod session;
pub(super) mod tool_policy;

type Answer<T> = wasmtime::Result<Result<T, String>>;
type TypedAnswer<T> = wasmtime::Result<Result<T, super::bindings::types::Failure>>;

/// A failure of the host, as the text that the plugin gets.
fn reason(error: impl Into<anyhow::Error>) -> String {
    format!("{:#}", error.into())
}

/// Unwraps a result, or returns its error to the plugin.
macro_rules! or_refuse {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(reason) => return Ok(Err(reason)),
        }
    };
}
use or_refuse;
