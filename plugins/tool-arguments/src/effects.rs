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

/// Whether a call is sure to press, fill or submit nothing, and to run no script of the caller's.
pub fn presses_nothing(tool: &str, arguments: &Value) -> bool {
    const SO_NAMED: [&str; 10] = [
        "cookie_",
        "localstorage_",
        "sessionstorage_",
        "session_",
        "video_",
        "start_",
        "stop_",
        "navigate_",
        "mouse_move",
        "mouse_wheel",
    ];
    match tool.strip_prefix("browser_") {
        _ if only_reads(tool, arguments) => true,
        Some("navigate" | "tabs") => scheme_of(arguments).as_deref() != Some("javascript"),
        Some(
            "close" | "resize" | "reload" | "hover" | "scroll" | "wait_for" | "handle_dialog"
            | "file_upload" | "emulate_media" | "highlight" | "hide_highlight"
            | "network_state_set" | "set_storage_state" | "unroute",
        ) => true,
        Some(name) => SO_NAMED.iter().any(|start| name.starts_with(start)),
        None => matches!(tool, "clear_cache" | "ask_person"),
    }
}

/// What stands before the colon of the `url` argument. A browser passes over blanks and control characters.
pub fn scheme_of(arguments: &Value) -> Option<String> {
    let (scheme, _) = arguments["url"].as_str()?.split_once(':')?;
    Some(scheme.chars().filter(|it| *it > ' ').collect::<String>().to_lowercase())
}
