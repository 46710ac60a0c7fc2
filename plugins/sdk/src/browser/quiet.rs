//! Operations that watch the page change.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, request};

/// How a wait for quiet ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Waited {
    pub waited_ms: u64,
    /// What was still going on at the cap. It is empty if the page went quiet.
    pub busy: Vec<Busy>,
}

/// Something that keeps a page from being quiet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Busy {
    /// A document has not finished loading.
    Loading,
    Request {
        method: String,
        url: String,
    },
    Download,
    Timers,
    Animations,
    /// The document keeps changing.
    Changes,
    /// A script runs without yielding, so the page cannot be asked.
    Script,
    /// The application shows a spinner, a progress bar or an empty shell.
    Working,
    #[serde(other)]
    Other,
}

/// Waits until the effects of the latest call are over, a dialog opens, or `cap_ms` have passed.
pub fn wait(cap_ms: u64) -> Answer<Waited> {
    request("wait", &json!({ "cap_ms": cap_ms }))
}

/// A token that stays equal only while nothing that a snapshot shows can have changed.
///
/// To reuse a snapshot, ask before taking it, and compare with a later answer.
pub fn changes() -> Answer<String> {
    request("changes", &json!({}))
}
