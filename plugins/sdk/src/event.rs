//! What a plugin can hear between calls.

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Event {
    /// The instance is about to serve.
    Activated { reason: Activation },
    /// The browser's state is gone, and the next call gets a blank one. `cause` says why in words.
    BrowserReplaced { reason: Replacement, cause: String },
    /// A reply is on its way to the client.
    ReplySent,
    /// The snapshot interval has passed.
    Timer,
    /// The browser is about to be stopped, and can be read one last time.
    Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Activation {
    /// The session is new and has no state.
    New,
    /// The session has a past but no browser: it was resumed, or forked from another.
    Resumed,
    /// The instance replaces another, after a reload, a failure or hibernation.
    Reloaded,
    /// A reason that only a later version knows.
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Replacement {
    /// A renderer, the browser or upstream died.
    Crash,
    /// The session hibernated.
    Idle,
    /// The session took another device or viewport profile.
    Profile,
    /// Network rules have come, and need a browser that is started for them.
    Rules,
    /// The agent closed the browser.
    Closed,
    /// A reason that only a later version knows.
    #[serde(other)]
    Other,
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn an_event_is_heard_although_its_reason_is_new() {
        let event = json!({ "name": "browser-replaced", "reason": "moved", "cause": "it moved" });
        let heard = Event::BrowserReplaced { reason: Replacement::Other, cause: "it moved".into() };
        assert_eq!(from_value::<Event>(event).unwrap(), heard);
    }
}
