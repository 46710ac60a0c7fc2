//! Where a call names elements.

use serde_json::Value;

/// Pointers to the strings that name an element: `/target`, `/startTarget`, `/endTarget` and
/// `/fields/N/target`. They are found by name, so the tools of any capability are covered.
pub fn targets(arguments: &Value) -> Vec<String> {
    let direct = ["target", "startTarget", "endTarget"]
        .into_iter()
        .filter(|name| arguments[name].is_string())
        .map(|name| format!("/{name}"));
    let in_fields = (arguments["fields"].as_array().into_iter().flatten().enumerate())
        .filter(|(_, field)| field["target"].is_string())
        .map(|(index, _)| format!("/fields/{index}/target"));
    direct.chain(in_fields).collect()
}
