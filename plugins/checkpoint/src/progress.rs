//! How far the checkpoints have come. It is stored, since an instance that has handled a large state
//! is replaced, and a killed proxy must still know that its last checkpoint was not the last word.

use pwproxy_sdk::kv::{self, Scope};
use serde::{Deserialize, Serialize};

const KEY: &str = "progress@1";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Of the last state that was saved.
    pub digest: Option<String>,
    /// The last whole state that was saved, which later ones can be patches to.
    pub base: Option<String>,
    /// Whether an action has begun, or a capture has failed, since the last checkpoint.
    pub behind: bool,
}

impl Progress {
    pub fn load() -> Self {
        kv::load(Scope::Session, KEY).ok().flatten().unwrap_or_default()
    }

    /// If this fails, so does the checkpoint's own write, which is reported.
    pub fn store(&self) {
        _ = kv::save(Scope::Session, KEY, self);
    }
}
