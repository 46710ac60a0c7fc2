//! What interceptors hear between calls.

use serde::Serialize;

/// It serializes as the event's detail.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Event {
    Activated { reason: Activation },
    BrowserReplaced { reason: Replacement, cause: String },
    ReplySent {},
    Timer {},
    Ending {},
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    New,
    Resumed,
    Reloaded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Replacement {
    Crash,
    Idle,
    Profile,
    /// Network rules need a browser that was started for them.
    Rules,
    Closed,
}

impl Event {
    pub const NAMES: [&str; 5] = ["activated", "browser-replaced", "reply-sent", "timer", "ending"];

    pub fn name(&self) -> &'static str {
        Self::NAMES[match self {
            Self::Activated { .. } => 0,
            Self::BrowserReplaced { .. } => 1,
            Self::ReplySent {} => 2,
            Self::Timer {} => 3,
            Self::Ending {} => 4,
        }]
    }
}
