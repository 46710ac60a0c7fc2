//! Older spellings of arguments, and those that upstream demands without needing them.

use serde_json::{Map, Value};

type Members = Map<String, Value>;

const RENAMED: [(&str, &str); 3] =
    [("ref", "target"), ("startRef", "startTarget"), ("endRef", "endTarget")];

/// Arguments that say nothing to a tool that does not declare them. Models add the first from
/// habit, and some clients add the others to every call.
const IDLE: [&str; 4] = ["element", "explanation", "random_string", "wait_for_previous"];

/// Whether a member of a form's `fields` may be left out although upstream requires it.
pub fn is_filled_in(tool: &str, member: &str) -> bool {
    tool == "browser_fill_form" && matches!(member, "name" | "type")
}

pub fn respell(tool: &str, schema: &Value, arguments: &mut Value) {
    let Some(members) = arguments.as_object_mut() else { return };
    rename(schema, members);
    if schema["additionalProperties"] == false {
        members.retain(|name, _| !IDLE.contains(&name.as_str()) || declares(schema, name));
    }
    match tool {
        "browser_console_messages" => {
            respell_level(members, "warn", "warning");
            if !declares(schema, "onlyErrors")
                && members.shift_remove("onlyErrors").is_some_and(|it| it == true || it == "true")
            {
                members.insert("level".into(), "error".into());
            }
        }
        "get_console_content" => respell_level(members, "warning", "warn"),
        "browser_fill_form" => {
            let fields = members.get_mut("fields").and_then(Value::as_array_mut);
            for field in fields.into_iter().flatten().filter_map(Value::as_object_mut) {
                rename(&schema["properties"]["fields"]["items"], field);
                complete_field(field);
            }
        }
        _ => {}
    }
}

fn declares(schema: &Value, name: &str) -> bool {
    schema["properties"].get(name).is_some()
}

fn rename(schema: &Value, members: &mut Members) {
    for (old, new) in RENAMED {
        // Two spellings that disagree are left for validation to refuse.
        let agrees = members.get(new).is_none_or(|value| Some(value) == members.get(old));
        if agrees
            && declares(schema, new)
            && !declares(schema, old)
            && let Some(value) = members.shift_remove(old)
        {
            members.insert(new.into(), value);
        }
    }
}

/// The two console tools spell this level differently, and each takes the other's.
fn respell_level(members: &mut Members, other: &str, own: &str) {
    if let Some(level) = members.get_mut("level").filter(|level| *level == other) {
        *level = own.into();
    }
}

fn complete_field(field: &mut Members) {
    // Upstream only repeats the name in its messages.
    let name = field.get("element").or(field.get("target")).cloned();
    field.entry("name").or_insert(name.unwrap_or_else(|| "field".into()));

    // A snapshot shows more roles than upstream has types of field.
    let kind = field.entry("type").or_insert("textbox".into());
    match kind.as_str() {
        Some("searchbox" | "spinbutton") => *kind = "textbox".into(),
        Some("switch") => *kind = "checkbox".into(),
        _ => {}
    }

    // Upstream unticks the box for anything but exactly "true".
    if (*kind == "checkbox" || *kind == "radio")
        && let Some(Value::String(value)) = field.get_mut("value")
        && ["true", "yes", "on", "checked", "1"].iter().any(|it| it.eq_ignore_ascii_case(value))
    {
        *value = "true".into();
    }
}
