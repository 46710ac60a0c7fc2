//! What a call means for the browser's state.

use pwproxy_sdk::{Call, Next, Reply, Result, hints, json};
use tool_arguments::{is_look, only_reads, targets};

use crate::logins;

/// A tool that is not known may be one that the page offers, so it needs the browser.
pub fn needs_browser(tool: &str) -> bool {
    !matches!(tool, "browser_get_config" | "browser_install" | "clear_cache")
}

/// A look changes nothing, but it is how an agent learns that a slow sign-in has finished.
pub fn is_worth_a_checkpoint(call: &Call) -> bool {
    is_look(call.tool()) || !only_reads(call.tool(), call.arguments())
}

/// Whether a call means the same after the page was loaded afresh. One that names an element, or
/// relies on the focus, a dialog or the history, does not.
pub fn outlives_the_page(call: &Call) -> bool {
    let arguments = call.arguments();
    match call.tool() {
        _ if !targets(arguments).is_empty() => false,
        "browser_tabs" => arguments["action"] != "close",
        "browser_navigate" | "browser_resize" | "browser_wait_for" | "browser_emulate_media" => {
            true
        }
        logins::SAVE | logins::RESTORE => true,
        tool => only_reads(tool, arguments),
    }
}

/// A reply that shows the page.
pub fn look(call: &Call, next: &mut dyn Next) -> Result<Reply> {
    let look = call.derive("browser_snapshot", &json!({}))?;
    if let Some(hint) = call.hint(hints::RENDERS_PAGE) {
        look.set_hint(hints::RENDERS_PAGE, &hint);
    }
    Ok(next.run(&look))
}
