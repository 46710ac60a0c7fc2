//! The side channel to the session's browser. Each operation needs `browser:<operation>`.

mod fields;
mod page;
mod quiet;
mod state;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::{fields::*, page::*, quiet::*, state::*};
use crate::Call;
use crate::host::browser as raw;
pub use crate::host::browser::Chore;

/// An operation's result. `Ok(None)` means that no browser is running, or upstream is another server.
pub type Answer<T> = Result<Option<T>, String>;

/// Runs any operation of docs/side-channel.md.
pub fn request<T: DeserializeOwned>(operation: &str, arguments: &impl Serialize) -> Answer<T> {
    let arguments = serde_json::to_string(arguments).map_err(|error| error.to_string())?;
    match raw::request(operation, &arguments) {
        Ok(answer) => serde_json::from_str(&answer)
            .map(Some)
            .map_err(|error| format!("unexpected answer to `{operation}`: {error}")),
        Err(raw::Failure::Absent) => Ok(None),
        Err(raw::Failure::Failed(reason)) => Err(reason),
    }
}

/// Has upstream leave out a chore for this call, because this plugin does it instead.
pub fn take_over(call: &Call, chore: Chore) -> Result<(), String> {
    raw::take_over(&call.raw, chore)
}
