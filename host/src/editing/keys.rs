//! The keys of a new entry, from the words of a command line.

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use toml_edit::{Array, InlineTable, Value};

use crate::plugin::Manifest;

/// The items of a flag that may be repeated, or list several with commas. `{a,b}` in a glob is one.
pub fn items(given: &[String]) -> Vec<String> {
    let mut depth = 0;
    let mut is_separator = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth <= 0
    };
    let mut items: Vec<String> = Vec::new();
    for item in given.join(",").split(&mut is_separator).map(str::trim) {
        if !item.is_empty() && !items.iter().any(|earlier| earlier == item) {
            items.push(item.into());
        }
    }
    items
}

/// The capabilities that `--allow` names, if it was given.
pub fn grants(given: &[String]) -> Option<Vec<String>> {
    (!given.is_empty()).then(|| items(given).into_iter().filter(|item| item != "none").collect())
}

pub fn config(pairs: &[String], manifest: &Manifest) -> Result<InlineTable> {
    let mut table = InlineTable::new();
    for pair in pairs {
        let (key, written) = pair
            .split_once('=')
            .with_context(|| format!("--config {pair:?} is not KEY=VALUE, as in max_bytes=4000"))?;
        let key = key.trim();
        let schema = manifest.config_schema.as_ref().map(|schema| &schema["properties"][key]);
        let value = typed(written, schema.unwrap_or_default());
        ensure!(
            table.insert(key, value).is_none(),
            "--config gives `{key}` twice. For a list, write {key}=a,b."
        );
    }
    table.fmt();
    Ok(table)
}

/// A value is TOML or JSON if it reads as such, unless the schema takes text there.
fn typed(written: &str, schema: &serde_json::Value) -> Value {
    let json = || {
        let parsed: serde_json::Value = serde_json::from_str(written).ok()?;
        parsed.serialize(toml_edit::ser::ValueSerializer::new()).ok()
    };
    let parsed =
        written.trim().parse::<Value>().ok().filter(|value| !value.is_datetime()).or_else(json);
    match (schema["type"].as_str(), parsed) {
        (Some("array"), Some(list @ Value::Array(_))) => list,
        (Some("array"), _) => {
            let items = items(&[written.into()]);
            Array::from_iter(items.iter().map(|item| typed(item, &schema["items"]))).into()
        }
        (Some("string"), _) | (_, None) => written.into(),
        (_, Some(value)) => value,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_takes_the_type_that_the_schema_has() {
        let texts = json!({ "type": "array", "items": { "type": "string" } });
        for (written, schema, toml) in [
            ("12", json!({}), "12"),
            ("12", json!({ "type": "string" }), "\"12\""),
            ("2020-01-02", json!({}), "\"2020-01-02\""),
            (r#"{"a": true}"#, json!({}), "{ a = true }"),
            ("1, *.{a,b}", texts.clone(), r#"["1", "*.{a,b}"]"#),
            (r#"["a,b"]"#, texts, r#"["a,b"]"#),
        ] {
            assert_eq!(typed(written, &schema).to_string(), toml);
        }
    }
}
