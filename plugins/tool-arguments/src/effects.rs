//! Which of upstream's tools leave the page as it is.

use serde_json::Value;

/// Whether the tool's purpose is to show the page.
pub fn is_look(tool: &str) -> bool {
    matches!(tool, "browser_snapshot" | "browser_find")
}

/// Whether a call only reads, so that it cannot change the page. A tool that is not known acts.
///
/// Upstream's `readOnlyHint` does not answer this: it is also on `browser_wait_for`, whose purpose
/// is that the page changes.
pub fn only_reads(tool: &str, arguments: &Value) -> bool {
    match tool.strip_prefix("browser_") {
        Some("tabs") => arguments["action"] == "list",
        Some(
            "snapshot"
            | "find"
            | "take_screenshot"
            | "pdf_save"
            | "generate_locator"
            | "console_messages"
            | "network_requests"
            | "network_request"
            | "route_list"
            | "get_config"
            | "storage_state"
            | "cookie_list"
            | "cookie_get"
            | "localstorage_list"
            | "localstorage_get"
            | "sessionstorage_list"
            | "sessionstorage_get"
            | "webmcp_list"
            | "verify_element_visible"
            | "verify_text_visible"
            | "verify_list_visible"
            | "verify_value",
        ) => true,
        _ => false,
    }
}
