//! Operations that capture and restore browser state.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, request};

/// The browser's cookies, storage and tabs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Capture {
    /// Names the browser that was read. One that replaces it has another name.
    pub browser: String,
    /// Equal states have equal digests.
    pub digest: String,
    /// False if a tab was busy or blocked, so that its last good state stands in.
    pub complete: bool,
    /// The current tab's URL, with passwords and tokens masked.
    pub url: String,
    /// JSON that extends Playwright's storage state. There is none if nothing has changed.
    pub state: Option<String>,
}

/// What to restore, and how.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Restore<'a> {
    /// A [`Capture::state`], or a plain Playwright storage state.
    pub state: &'a str,
    /// Replace what the browser has for the state's sites, and load only the state's current tab.
    pub login: bool,
    pub viewport: bool,
    pub tabs: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Restored {
    /// The [`Capture::browser`] that now holds the state.
    pub browser: String,
    /// How many of the state's tabs are open.
    pub tabs: usize,
    /// Whether a page crashed as it was loaded.
    pub crashed: bool,
    /// What could not be restored, in words. They may hold text from pages.
    pub lost: Vec<String>,
}

/// Reads the state, unless its digest is still `since`. A `thorough` capture waits longer for a busy
/// page, and reads large databases again.
pub fn capture(since: Option<&str>, thorough: bool) -> Answer<Capture> {
    request("capture", &json!({ "since": since, "thorough": thorough }))
}

/// Starts a browser if there is none.
pub fn restore(what: Restore) -> Answer<Restored> {
    request("restore", &what)
}
