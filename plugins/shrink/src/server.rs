//! What differs in front of a server that is not a browser.

use pwproxy_sdk::Tool;

pub fn is_browser(tools: &[Tool]) -> bool {
    tools.iter().any(|tool| tool.name == "browser_snapshot")
}

/// Lists `get_content` without what it offers for pages. Another server's tool of that name is left alone.
pub fn leave_out_pages(tool: &mut Tool) {
    if tool.name == "get_content"
        && let Some(arguments) = tool.input_schema.get_mut("properties")
        && let Some(arguments) = arguments.as_object_mut()
        && arguments.contains_key("reset_cursor")
    {
        arguments.retain(|name, _| !matches!(name.as_str(), "target" | "view"));
        tool.description = Some("Read or search the stored reply of a ref_id.".into());
    }
}
