//! Checks arguments against a schema, and says what to change.
//!
//! Messages never repeat a value, which may be a password. Keywords that are not known here are
//! left for the tool to check.

use serde_json::{Map, Value};

use crate::{nearest, quote, schema};

type Checked = Result<(), String>;

/// Finds the first problem, as a sentence that names the argument.
pub fn validate(schema: &Value, arguments: &Value) -> Result<(), String> {
    check(schema, arguments, "")
}

fn check(schema: &Value, value: &Value, path: &str) -> Checked {
    let must = |what: String| {
        let subject = if path.is_empty() { "the arguments".into() } else { format!("`{path}`") };
        Err(format!("{subject} must {what}."))
    };
    let types = schema::types(schema);
    let fits = schema::alternatives(schema)
        .is_none_or(|any| any.iter().any(|schema| check(schema, value, path).is_ok()))
        && (types.is_empty() || types.iter().any(|name| schema::has_type(value, name)))
        && schema["enum"].as_array().is_none_or(|choices| choices.contains(value));
    if !fits {
        return must(format!("be {}", expected(schema)));
    }
    match value {
        Value::Object(members) => check_members(schema, members, path),
        Value::Array(items) => {
            if let Some(bound) = broken_bound(items.len() as f64, schema, "minItems", "maxItems") {
                return must(format!("have a length of {bound}"));
            }
            let mut items = items.iter().enumerate();
            items.try_for_each(|(n, item)| check(&schema["items"], item, &format!("{path}[{n}]")))
        }
        Value::Number(number) => (number.as_f64())
            .and_then(|number| broken_bound(number, schema, "minimum", "maximum"))
            .map_or(Ok(()), |bound| must(format!("be {bound}"))),
        _ => Ok(()),
    }
}

fn check_members(schema: &Value, members: &Map<String, Value>, path: &str) -> Checked {
    let declared = || schema["properties"].as_object().into_iter().flat_map(Map::keys);
    let inside = |name: &str| if path.is_empty() { name.into() } else { format!("{path}.{name}") };

    if schema["additionalProperties"] == false
        && schema.get("patternProperties").is_none()
        && let Some(unknown) = members.keys().find(|name| schema["properties"].get(name).is_none())
    {
        let known: Vec<&str> = declared().map(String::as_str).collect();
        let advice = match nearest(unknown, known.iter().copied()) {
            Some(meant) => format!("Did you mean `{meant}`?"),
            None if known.is_empty() => "It takes none.".into(),
            None => format!("It takes {}.", known.join(", ")),
        };
        return Err(format!("unknown argument {}. {advice}", quote(&inside(unknown))));
    }
    if let Some(name) = schema::strings(&schema["required"]).find(|it| !members.contains_key(*it)) {
        let expected = expected(schema::member(schema, name));
        return Err(format!("`{}` is missing. It must be {expected}.", inside(name)));
    }
    members.iter().try_for_each(|(name, value)| match schema["properties"].get(name) {
        Some(member) => check(member, value, &inside(name)),
        None => check(&schema["additionalProperties"], value, &inside(&quote(name))),
    })
}

fn broken_bound(amount: f64, schema: &Value, least: &str, most: &str) -> Option<String> {
    if schema[least].as_f64().is_some_and(|bound| amount < bound) {
        return Some(format!("at least {}", schema[least]));
    }
    let too_much = schema[most].as_f64().is_some_and(|bound| amount > bound);
    too_much.then(|| format!("at most {}", schema[most]))
}

/// What a schema accepts, in words.
fn expected(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        let choices: Vec<String> = choices.iter().map(Value::to_string).collect();
        return format!("one of {}", choices.join(", "));
    }
    let kinds: Vec<String> = match schema::alternatives(schema) {
        Some(alternatives) => alternatives.iter().map(expected).collect(),
        None => schema::types(schema).into_iter().map(|name| in_words(name).into()).collect(),
    };
    if kinds.is_empty() { "given".into() } else { kinds.join(" or ") }
}

fn in_words(type_name: &str) -> &str {
    match type_name {
        "boolean" => "true or false",
        "integer" => "a whole number",
        "number" => "a number",
        "string" => "a string",
        "array" => "an array",
        "object" => "an object",
        other => other,
    }
}
