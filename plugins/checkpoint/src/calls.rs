//! What a call means for the browser's state.

use pwproxy_sdk::{Call, Next, Reply, Result, Value, hints, json};
use tool_arguments::{is_look, only_reads, targets};

use crate::channel::Leave;
use crate::logins;

/// A tool that is not known may be one that the page offers, so it needs the browser.
pub fn needs_browser(tool: &str) -> bool {
    !matches!(tool, "browser_get_config" | "browser_install" | "clear_cache")
}

pub fn acts(call: &Call) -> bool {
    !only_reads(call.tool(), call.arguments())
}

/// A look changes nothing, but it is how an agent learns that a slow sign-in has finished.
pub fn is_worth_a_checkpoint(call: &Call) -> bool {
    is_look(call.tool()) || acts(call)
}

/// Whether a call means the same after the page was loaded afresh. One that names an element, or
/// relies on the focus, a dialog or the history, does not.
pub fn outlives_the_page(call: &Call) -> bool {
    let arguments = call.arguments();
    match call.tool() {
        _ if !targets(arguments).is_empty() => false,
        "browser_tabs" => !closes_a_tab(call),
        "browser_navigate" | "browser_resize" | "browser_wait_for" | "browser_emulate_media" => {
            true
        }
        logins::SAVE | logins::RESTORE => true,
        tool => only_reads(tool, arguments),
    }
}

pub fn closes_a_tab(call: &Call) -> bool {
    call.tool() == "browser_tabs" && call.arguments()["action"] == "close"
}

/// The tab whose page a call has no use for. To load that again could repeat what its URL does.
pub fn leaves(call: &Call) -> Option<Leave> {
    let arguments = call.arguments();
    match call.tool() {
        "browser_navigate" => arguments["url"].is_string().then_some(Leave::Current),
        logins::RESTORE => logins::opens_a_page(call).then_some(Leave::Current),
        _ if !closes_a_tab(call) => None,
        _ => match &arguments["index"] {
            Value::Null => Some(Leave::Current),
            index => index.as_u64().map(Leave::Index),
        },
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
