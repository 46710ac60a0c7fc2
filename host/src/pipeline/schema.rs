//! The JSON Schema of a pipeline file, which gives editors completion.

use anyhow::Result;
use serde_json::{Value, json};

use super::Loader;
use crate::embedded;
use crate::plugin::Limits;

/// schema.json, with the name and the config schema of each built-in.
pub fn schema(loader: &Loader) -> Result<Value> {
    let mut schema: Value = serde_json::from_str(include_str!("schema.json"))?;
    let (mut names, mut rules) = (Vec::new(), Vec::new());
    for name in embedded::builtin_names() {
        let manifest = &loader.builtin(name)?.manifest;
        names.push(json!({ "const": name, "description": manifest.description }));
        rules.extend(manifest.config_schema.as_ref().map(|config| {
            json!({
                "if": { "properties": { "name": { "const": name } }, "not": { "required": ["source"] } },
                "then": { "properties": { "config": config } },
            })
        }));
    }
    rules.push(json!({
        "if": { "required": ["source"] },
        "else": { "properties": { "name": { "enum": Vec::from_iter(embedded::builtin_names()) } } },
    }));
    names.push(json!({ "$ref": "#/definitions/name" }));
    let entry = &mut schema["definitions"]["entry"];
    entry["allOf"] = rules.into();
    entry["properties"]["name"]["anyOf"] = names.into();
    for (limit, default) in json!(Limits::default()).as_object().into_iter().flatten() {
        entry["properties"]["limits"]["properties"][limit]["default"] = default.clone();
    }
    Ok(schema)
}
