//! The hint `tool-policy`, which binds every plugin further in than the one that set it.

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::chain::Call;
use crate::text;

const HINT: &str = "tool-policy";

/// Matching is not charged to any plugin, so both sides of it are bounded.
const MAX_HINT_BYTES: usize = 64 << 10;
const MAX_NAME_BYTES: usize = 1024;

/// Globs of tool names, with `*` and `?`.
#[derive(Deserialize, Serialize)]
pub struct ToolPolicy {
    allow: Option<Vec<String>>,
    hide: Vec<String>,
    /// Policies that were set further in. A tool must pass them too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    also: Vec<ToolPolicy>,
}

impl ToolPolicy {
    pub fn new(allow: Option<Vec<String>>, hide: Vec<String>) -> Self {
        Self { allow, hide, also: Vec::new() }
    }

    pub fn restricts(&self) -> bool {
        self.allow.is_some() || !self.hide.is_empty()
    }

    /// Binds the whole chain to it, for a call that has yet to enter.
    pub fn impose(&self, call: &mut Call) {
        if self.restricts() {
            call.hints.insert(HINT.into(), serde_json::json!(self).to_string().into());
        }
    }

    /// A damaged hint permits nothing.
    fn read(hint: &str) -> Self {
        let read = (hint.len() <= MAX_HINT_BYTES).then(|| serde_json::from_str(hint).ok());
        read.flatten().unwrap_or(Self::new(Some(Vec::new()), Vec::new()))
    }

    pub fn permits(&self, tool: &str) -> bool {
        let any = |globs: &[String]| globs.iter().any(|glob| WildMatch::new(glob).matches(tool));
        tool.len() <= MAX_NAME_BYTES
            && self.allow.as_deref().is_none_or(any)
            && !any(&self.hide)
            && self.also.iter().all(|further| further.permits(tool))
    }
}

/// Gives `call` the policy that `received` came with. One of its own can only add to that.
pub fn inherit(call: &mut Call, received: &Call) {
    let Some(outer) = received.hints.get(HINT) else { return };
    let hint = match call.hints.get(HINT).filter(|own| *own != outer) {
        None => outer.clone(),
        Some(own) => {
            let mut both = ToolPolicy::read(outer);
            both.also.push(ToolPolicy::read(own));
            serde_json::json!(both).to_string().into()
        }
    };
    call.hints.insert(HINT.into(), hint);
}

/// Checks that a call of `tool` may be made on behalf of `received`.
pub fn require(tool: &str, received: &Call) -> Result<(), String> {
    if received.hints.get(HINT).is_none_or(|hint| ToolPolicy::read(hint).permits(tool)) {
        return Ok(());
    }
    Err(format!(
        "The tool {:?} is turned off here, so no plugin may call it.",
        text::clip(tool, 100)
    ))
}
