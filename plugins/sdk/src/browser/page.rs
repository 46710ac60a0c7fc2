//! Operations that look at the page.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, request};

/// Which document the current tab shows, and what stands in its way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    /// Names the current tab's top document. No other document, in any browser, has the same name.
    pub document: String,
    pub url: String,
    pub title: String,
    /// The HTTP status of the document, if it came from a server.
    pub http_status: Option<u16>,
    pub tabs: Vec<Tab>,
    pub modals: Vec<Modal>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tab {
    pub url: String,
    pub title: String,
    pub current: bool,
}

/// A dialog or file chooser that blocks other tools.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Modal {
    /// `alert`, `confirm`, `prompt`, `beforeunload` or `file-chooser`.
    pub kind: String,
    pub message: String,
    /// The tool that clears it.
    pub tool: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    pub status: Status,
    /// The whole page, with upstream's refs. There is none while a dialog blocks the page.
    pub tree: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ConsoleMessage {
    pub document: String,
    /// `debug`, `info`, `warn` or `error`.
    pub level: String,
    pub text: String,
    /// `url:line`, or empty.
    pub location: String,
    pub stack: String,
    /// Milliseconds since 1970.
    pub time: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PageEvent {
    /// A request got a status of 400 or more, or no answer; `reason` is the status or the error.
    RequestFailed {
        method: String,
        url: String,
        reason: String,
    },
    DownloadStarted {
        name: String,
    },
    DownloadFinished {
        name: String,
        path: String,
    },
    #[serde(other)]
    Other,
}

/// What arrived since this plugin last asked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrivals<T> {
    pub items: Vec<T>,
    /// How many more did not fit the host's buffer.
    pub dropped: u64,
}

/// Never touches the page, so it is quick; titles are the last ones seen.
pub fn status() -> Answer<Status> {
    request("status", &json!({}))
}

/// Takes the snapshot that upstream's refs then resolve against.
pub fn snapshot() -> Answer<Snapshot> {
    request("snapshot", &json!({}))
}

pub fn console() -> Answer<Arrivals<ConsoleMessage>> {
    request("console", &json!({}))
}

pub fn events() -> Answer<Arrivals<PageEvent>> {
    request("events", &json!({}))
}
