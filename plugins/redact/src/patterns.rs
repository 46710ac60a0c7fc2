//! The user's own kinds of text to mask. The host does that, since only it stands at every exit.

use pwproxy_sdk::{Failure, Result, config_error, secrets};
use serde::Deserialize;

const EMAIL: &str = r"[\p{Latin}\p{Cyrillic}\p{Greek}0-9._%+-]+@[\p{Latin}\p{Cyrillic}\p{Greek}0-9-]+(?:\.[\p{Latin}\p{Cyrillic}\p{Greek}0-9-]+)*\.[\p{Latin}\p{Cyrillic}]{2,}";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    patterns: Vec<String>,
}

impl Config {
    /// Says whether there are any.
    pub fn impose(self) -> Result<bool> {
        let is_email = |it: &str| ["email", "emails"].contains(&&*it.trim().to_lowercase());
        let patterns: Vec<_> = self
            .patterns
            .into_iter()
            .map(|it| if is_email(&it) { EMAIL.into() } else { it })
            .collect();
        match secrets::set_patterns(&patterns) {
            Ok(()) => Ok(!patterns.is_empty()),
            Err(Failure::Invalid((index, reason))) => {
                Err(config_error("patterns", index as usize, &reason))
            }
            Err(other) => Err(other.reason().into()),
        }
    }
}

/// Whether upstream would write text from the page to the file that a call of this tool names.
pub fn writes_text(tool: &str) -> bool {
    tool_arguments::is_look(tool)
        || crate::network::is_tool(tool)
        || matches!(tool, "browser_evaluate" | "browser_console_messages" | "browser_storage_state")
}
