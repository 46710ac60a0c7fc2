//! The arguments that this plugin adds to upstream's tools, and takes off again before upstream sees them.

use pwproxy_sdk::{Tool, Value, json};

const OFFSET: &str = "[x, y] in pixels from the target's top left corner";

/// Each with its type and description.
fn added(tool: &str) -> &'static [(&'static str, &'static str, &'static str)] {
    match tool.strip_prefix("browser_").unwrap_or_default() {
        "click" | "hover" => &[("offset", "array", OFFSET)],
        "drag" => &[("startOffset", "array", OFFSET), ("endOffset", "array", OFFSET)],
        "type" => &[(
            "caret",
            "boolean",
            "Type at the caret, and keep the text. Without a target, in what has the focus",
        )],
        "press_key" => &[
            ("target", "string", "The element to give the focus first"),
            ("repeat", "integer", "How often to press it"),
        ],
        "fill_form" => &[("submit", "boolean", "Send the form once every field is filled")],
        "wait_for" => &[
            ("timeout", "number", "The seconds after which to give up"),
            ("quiet", "boolean", "Wait until the page has stopped changing"),
        ],
        "take_screenshot" => &[
            ("labels", "boolean", "Draw each control's ref on the picture"),
            ("zoom", "number", "Enlarge the target by this factor"),
        ],
        _ => &[],
    }
}

pub fn add_arguments(tool: &mut Tool) {
    let Some(properties) = tool.input_schema.get_mut("properties").and_then(Value::as_object_mut)
    else {
        return;
    };
    for &(name, kind, description) in added(&tool.name) {
        let mut schema = json!({ "type": kind, "description": description });
        if kind == "array" {
            schema["items"] = json!({ "type": "number" });
        }
        properties.entry(name).or_insert(schema);
    }
    if tool.name == "browser_type"
        && let Some(Value::Array(required)) = tool.input_schema.get_mut("required")
    {
        required.retain(|name| name != "target");
    }
}

/// Clients that fill in every argument send `false`, 0 or nothing for those that they do not mean.
pub fn is_given(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        _ => true,
    }
}

/// The first of our arguments that a call uses.
pub fn first_added(tool: &str, arguments: &Value) -> Option<&'static str> {
    added(tool).iter().map(|it| it.0).find(|name| is_given(&arguments[name]))
}

pub fn for_upstream(tool: &str, arguments: &Value) -> Value {
    let mut arguments = arguments.clone();
    if let Some(members) = arguments.as_object_mut() {
        members.retain(|name, _| added(tool).iter().all(|it| it.0 != name));
    }
    arguments
}

/// A number within limits, if one is given. The error is a sentence that is fit for a reply.
pub fn number(arguments: &Value, name: &str, least: f64, most: f64) -> Result<Option<f64>, String> {
    let number = arguments[name].as_f64().filter(|it| (least..=most).contains(it));
    match number {
        None if is_given(&arguments[name]) => {
            Err(format!("`{name}` must be a number from {least} to {most}."))
        }
        _ => Ok(number),
    }
}

/// An offset as the reader takes it, or null.
pub fn offset(arguments: &Value, name: &str) -> Result<Value, String> {
    match arguments[name].as_array().map(Vec::as_slice) {
        Some([x, y]) if x.is_number() && y.is_number() => Ok(json!({ "x": x, "y": y })),
        _ if is_given(&arguments[name]) => Err(format!("`{name}` must be {OFFSET}.")),
        _ => Ok(Value::Null),
    }
}
