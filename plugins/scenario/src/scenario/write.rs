//! Writes a scenario file: one fact to a line, so that it reads and merges well.

use serde_json::{Map, Value, json};
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use super::Scenario;

pub fn write(scenario: &Scenario) -> String {
    let mut scenario = scenario.clone();
    scenario.parameters.retain(|_, parameter| !parameter.is_built_in);
    let mut whole = json!(scenario);
    let steps = whole["steps"].take();
    let parameters = whole["parameters"].take();

    let mut text = String::new();
    for (key, value) in members(&whole).filter(|(_, value)| !value.is_null()) {
        text += &line("", key, value);
    }
    if parameters.is_object() {
        text += "\n[parameters]\n";
        text.extend(members(&parameters).map(|(name, parameter)| line("", name, parameter)));
    }
    for step in steps.as_array().into_iter().flatten() {
        text += "\n[[steps]]\n";
        text.extend(step.get("tool").map(|tool| line("", "tool", tool)));
        text.extend(members(&step["arguments"]).map(|(key, it)| line("arguments.", key, it)));
        for (key, value) in members(&step["expect"]) {
            text += &match value.as_array().map(Vec::as_slice) {
                Some([only]) => line("expect.", key, only),
                _ => line("expect.", key, value),
            };
        }
    }
    text
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

fn line(prefix: &str, key: &str, value: &Value) -> String {
    let value = match value.as_array().filter(|items| items.iter().any(Value::is_object)) {
        Some(items) => {
            let rows: String = items.iter().map(|item| format!("  {},\n", inline(item))).collect();
            format!("[\n{rows}]")
        }
        None => inline(value),
    };
    format!("{prefix}{} = {value}\n", name(key))
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        // TOML has no null, and `tool-arguments` reads this word as one where a tool allows it.
        Value::Null => string("null"),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::Object(object) if object.is_empty() => "{}".into(),
        Value::Object(object) => {
            let pair = |(key, it): (&String, _)| format!("{} = {}", name(key), inline(it));
            format!("{{ {} }}", object.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
    }
}

/// A key is recorded text too, unless it needs no quotes.
fn name(key: &str) -> String {
    if key.to_toml_key() == key { key.into() } else { string(key) }
}

/// Always one line, so that recorded text can pass neither for a key nor for a line of a reply.
fn string(text: &str) -> String {
    const BREAKS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];
    let forms = TomlStringBuilder::new(text);
    if text.contains(BREAKS) || text.contains("[ref=") {
        let basic = forms.as_basic().to_toml_value().replace("[ref=", "[ref\\u003D");
        let escape = |text: String, it: char| text.replace(it, &format!("\\u{:04X}", it as u32));
        return BREAKS.into_iter().fold(basic, escape);
    }
    let literal = forms.as_literal().filter(|_| text.contains(['"', '\\']));
    literal.unwrap_or_else(|| forms.as_basic()).to_toml_value()
}
