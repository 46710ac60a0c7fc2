//! A page whose script never yields. Nothing that needs it can succeed, so the agent is told how to
//! get rid of it.

use pwproxy_sdk::{Call, Reply, browser, json};
use serde::Deserialize;

use crate::capture::CurrentTab;

/// A call that took this long may have been waiting for such a page.
pub const SUSPICIOUS_MS: u64 = 5000;

pub const NOTICE: &str = "The page has not answered for 10 s or more: a script in it may never end. \
    To close its tab, call browser_tabs with action \"close\". \
    To give it longer, call browser_wait_for with only a time.";

#[derive(Deserialize)]
struct Checked {
    #[serde(default)]
    stuck: bool,
}

impl CurrentTab {
    /// Waits until the current tab answers, or has been silent for too long.
    pub fn check_stuck(&mut self) -> bool {
        let checked = browser::request::<Checked>("status", &json!({ "check": true }));
        self.was_stuck = matches!(checked, Ok(Some(Checked { stuck: true })));
        self.was_stuck
    }
}

pub fn refusal() -> Reply {
    Reply::error(format!("Nothing was done. {NOTICE}"))
}

/// Whether a call has to wait for the current page's scripts.
pub fn needs_the_page(call: &Call) -> bool {
    let arguments = call.arguments();
    match call.tool().strip_prefix("browser_").unwrap_or_default() {
        "wait_for" => {
            ["text", "textGone", "quiet"].iter().any(|it| crate::tools::is_given(&arguments[it]))
        }
        "tabs" | "close" | "console_messages" | "get_config" | "install" | "unroute" => false,
        tool => !["network_", "cookie_", "route"].iter().any(|kind| tool.starts_with(kind)),
    }
}
