//! `capture` and `restore`, with the arguments and answers that the SDK's types do not have.

use pwproxy_sdk::browser::{self, Answer};
use pwproxy_sdk::{Value, json};
use serde::{Deserialize, Serialize};

use crate::progress::Progress;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Capture {
    pub browser: String,
    pub digest: String,
    pub complete: bool,
    pub url: String,
    /// A whole state, or a patch. There is none if nothing has changed.
    pub state: Option<String>,
    /// Names the whole state that this is, or patches.
    pub base: Option<String>,
    /// What the state lacks, in words.
    pub omitted: Vec<String>,
    /// In a borrowed browser, the origins that the state is limited to.
    pub visited: Option<Vec<String>>,
}

/// The tab whose page need not be loaded, because the next call leaves it.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Leave {
    Current,
    #[serde(untagged)]
    Index(u64),
}

#[derive(Clone, Copy, Serialize)]
pub struct Options {
    pub login: bool,
    pub viewport: bool,
    pub tabs: bool,
    pub leave: Option<Leave>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Restored {
    pub browser: String,
    /// How many of the state's tabs are open.
    pub tabs: usize,
    /// How many of those had never closed.
    pub survivors: usize,
    pub crashed: bool,
    /// Whether cookies and storage were written.
    pub written: bool,
    /// Whether the browser is somebody's own.
    pub borrowed: bool,
    pub left: Option<BlankTab>,
    /// What could not be restored, in words. They may hold text from pages.
    pub lost: Vec<String>,
}

/// The tab that was opened without its page.
#[derive(Deserialize)]
pub struct BlankTab {
    pub url: String,
    pub index: i64,
}

pub fn capture(saved: &Progress, thorough: bool) -> Answer<Capture> {
    let Progress { digest, base, behind } = saved;
    // Only a quick capture follows a call.
    let after = (!thorough).then_some(if *behind { "action" } else { "look" });
    let arguments = json!({ "since": digest, "base": base, "thorough": thorough, "after": after });
    browser::request("capture", &arguments)
}

/// The whole state, with the site that the agent's current tab shows, whoever took it there.
pub fn capture_login() -> Answer<Capture> {
    browser::request("capture", &json!({ "thorough": true, "after": "look" }))
}

/// Starts a browser if there is none.
pub fn restore(state: &str, options: Options) -> Result<Restored, String> {
    let mut arguments = json!(options);
    arguments["state"] = Value::from(state);
    let restored = match browser::request("restore", &arguments) {
        // An older upstream lets go of a dead browser only at the end of the next call, which fails.
        Err(reason)
            if reason.contains("newPage: Target page, context or browser has been closed") =>
        {
            browser::request("restore", &arguments)
        }
        answer => answer,
    };
    restored?.ok_or_else(|| "no browser could be started".into())
}
