//! Converts values whose meaning is plain into the types that a schema asks for.

use serde_json::{Map, Number, Value};

use crate::{schema, validate};

/// Up to here a float holds every whole number exactly.
const MAX_EXACT: f64 = 9_007_199_254_740_992.0;

pub fn coerce(schema: &Value, value: &mut Value) {
    if let Some(alternatives) = schema::alternatives(schema) {
        return coerce_to_any(alternatives, value);
    }
    let types = schema::types(schema);
    // `30.0` is a fine number, but a reader that wants an index refuses it.
    if let Some(whole) = whole_number(value).filter(|_| !types.is_empty()) {
        *value = whole;
    }
    if !types.iter().any(|name| schema::has_type(value, name))
        && let Some(converted) = types.iter().find_map(|name| convert(value, name))
    {
        *value = converted;
    }
    match value {
        Value::Object(members) => coerce_members(schema, members),
        Value::Array(items) => items.iter_mut().for_each(|item| coerce(&schema["items"], item)),
        Value::String(text) => match_choice(schema, text),
        _ => {}
    }
    // The lean list has no unions, so it offers null as the choice "null".
    if *value == "null" && types.contains(&"null") && validate(schema, value).is_err() {
        *value = Value::Null;
    }
}

fn coerce_to_any(alternatives: &[Value], value: &mut Value) {
    if alternatives.iter().any(|schema| validate(schema, value).is_ok()) {
        return;
    }
    for schema in alternatives {
        let mut attempt = value.clone();
        coerce(schema, &mut attempt);
        if validate(schema, &attempt).is_ok() {
            *value = attempt;
            return;
        }
    }
}

fn coerce_members(schema: &Value, members: &mut Map<String, Value>) {
    // An object without declared properties is data, whose nulls are its own business.
    if schema["properties"].is_object() {
        members.retain(|name, value| {
            !value.is_null() || schema::names_null(schema::member(schema, name))
        });
    }
    for (name, value) in members.iter_mut() {
        coerce(schema::member(schema, name), value);
    }
    for name in schema::strings(&schema["required"]) {
        if let Some(default) = schema["properties"][name].get("default") {
            members.entry(name).or_insert_with(|| default.clone());
        }
    }
}

fn convert(value: &Value, wanted: &str) -> Option<Value> {
    match (wanted, value) {
        ("string", Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
        ("integer" | "number", Value::String(text)) => {
            let number = Value::Number(text.trim().parse::<Number>().ok()?);
            Some(whole_number(&number).unwrap_or(number))
        }
        ("boolean", Value::String(text)) => {
            text.trim().to_ascii_lowercase().parse::<bool>().ok().map(Value::Bool)
        }
        ("boolean", Value::Number(number)) => {
            number.as_u64().filter(|&bit| bit <= 1).map(|bit| Value::Bool(bit == 1))
        }
        ("null", Value::String(text)) => (text == "null").then_some(Value::Null),
        ("object", Value::String(text)) => serde_json::from_str(text).ok().filter(Value::is_object),
        ("array", Value::Null) => None,
        ("array", _) => {
            let parsed = value.as_str().and_then(|text| serde_json::from_str(text).ok());
            Some(parsed.filter(Value::is_array).unwrap_or_else(|| vec![value.clone()].into()))
        }
        _ => None,
    }
}

fn whole_number(value: &Value) -> Option<Value> {
    let float = value.as_f64().filter(|_| value.is_f64())?;
    (float.fract() == 0.0 && float.abs() <= MAX_EXACT).then(|| (float as i64).into())
}

/// Mends the case of a choice, as in `Right` for `right`.
fn match_choice(schema: &Value, text: &mut String) {
    let alike = schema::strings(&schema["enum"]).filter(|choice| choice.eq_ignore_ascii_case(text));
    if let [choice] = alike.collect::<Vec<_>>()[..] {
        choice.clone_into(text);
    }
}
