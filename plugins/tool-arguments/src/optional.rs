//! Arguments that may be left out.

use serde_json::Value;

/// Models often send an empty string for an argument that they mean to leave out.
pub fn optional_text<'a>(arguments: &'a Value, name: &str) -> Result<Option<&'a str>, String> {
    match &arguments[name] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.as_str()).filter(|text| !text.is_empty())),
        _ => Err(format!("`{name}` must be a string.")),
    }
}
