//! Text that outlives the instance, committed with the turn.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
pub use crate::host::kv::{Scope, compare_and_set, delete, get, keys, set};

/// Reads a value that [`save`] wrote.
pub fn load<T: DeserializeOwned>(scope: Scope, key: &str) -> Result<Option<T>> {
    Ok(get(scope, key)?.as_deref().map(serde_json::from_str).transpose()?)
}

/// Writes a value as JSON.
pub fn save<T: Serialize>(scope: Scope, key: &str, value: &T) -> Result<()> {
    Ok(set(scope, key, &serde_json::to_string(value)?)?)
}
