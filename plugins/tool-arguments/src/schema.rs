//! Reading the parts of JSON Schema that tools use.

use serde_json::Value;

/// The alternatives of a union, if the schema is one.
pub fn alternatives(schema: &Value) -> Option<&Vec<Value>> {
    schema["anyOf"].as_array().or(schema["oneOf"].as_array())
}

/// The names in `type`. There are none if any type will do.
pub fn types(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::String(name) => vec![name],
        names => strings(names).collect(),
    }
}

pub fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

pub fn has_type(value: &Value, name: &str) -> bool {
    match name {
        "null" => value.is_null(),
        "boolean" => value.is_boolean(),
        "integer" => value.is_i64() || value.is_u64(),
        "number" => value.is_number(),
        "string" => value.is_string(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    }
}

/// The schema of an object's member, or null.
pub fn member<'a>(schema: &'a Value, name: &str) -> &'a Value {
    schema["properties"].get(name).unwrap_or(&schema["additionalProperties"])
}

/// Whether the schema itself names null, which then has a meaning other than "left out".
pub fn names_null(schema: &Value) -> bool {
    types(schema).contains(&"null")
        || alternatives(schema).is_some_and(|it| it.iter().any(names_null))
}
