//! A schema as a TypeScript-like type, which takes about half the tokens of its JSON.

use pwproxy_sdk::Value;

/// An object's members, as in `{name: string /* what it is */, count?: integer}`. Empty if none.
pub fn members(schema: &Value) -> String {
    let is_required = |name: &str| {
        schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name))
    };
    let members: Vec<String> = (schema["properties"].as_object().into_iter().flatten())
        .map(|(name, member)| {
            let mark = if is_required(name) { "" } else { "?" };
            let note = member["description"].as_str().map(|text| format!(" /* {text} */"));
            format!("{name}{mark}: {}{}", type_of(member), note.unwrap_or_default())
        })
        .collect();
    if members.is_empty() { String::new() } else { format!("{{{}}}", members.join(", ")) }
}

pub fn type_of(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return choices.iter().map(Value::to_string).collect::<Vec<_>>().join("|");
    }
    match schema["type"].as_str() {
        Some("array") if schema["items"]["enum"].is_array() => {
            format!("({})[]", type_of(&schema["items"]))
        }
        Some("array") => format!("{}[]", type_of(&schema["items"])),
        Some("object") => {
            Some(members(schema)).filter(|it| !it.is_empty()).unwrap_or("object".into())
        }
        name => name.unwrap_or("any").into(),
    }
}
