//! Rewrites a schema in the small part of JSON Schema that every client accepts.
//!
//! The result may accept more than the original, against which calls are still checked.

use pwproxy_sdk::serde_json::Map;
use pwproxy_sdk::{Value, json};

use crate::signature::type_of;

type Keywords = Map<String, Value>;

/// Keywords that tell a model how to call the tool. Bounds are left to the error for breaking one.
const KEPT: [&str; 6] = ["type", "description", "enum", "format", "pattern", "default"];

/// References can form cycles, or double at every step. Past these limits any value is accepted.
const MAX_DEPTH: usize = 12;
const MAX_REFERENCES: usize = 100;

/// The schema of a tool's arguments, with no references, unions or lists of types.
pub fn plain(schema: &Value) -> Value {
    let mut keywords = Rewriter { root: schema, references: 0 }.rewrite(schema, 0);
    keywords.insert("type".into(), "object".into());
    keywords.entry("properties").or_insert(json!({}));
    keywords.into()
}

struct Rewriter<'a> {
    root: &'a Value,
    references: usize,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, schema: &Value, depth: usize) -> Keywords {
        let mut plain = Keywords::new();
        if depth > MAX_DEPTH {
            return plain;
        }
        for keyword in KEPT {
            plain.extend(schema.get(keyword).map(|value| (keyword.into(), value.clone())));
        }
        plain.extend(schema.get("const").map(|only| ("enum".into(), json!([only]))));
        self.add_children(&mut plain, schema, depth + 1);

        let root = self.root;
        let referred = schema["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
        self.references += usize::from(referred.is_some());
        let referred = referred.filter(|_| self.references <= MAX_REFERENCES);
        for part in referred.into_iter().chain(list(&schema["allOf"])) {
            merge(&mut plain, self.rewrite(part, depth + 1));
        }

        let unions = list(&schema["anyOf"]).iter().chain(list(&schema["oneOf"]));
        let mut alternatives: Vec<_> = unions.map(|it| self.rewrite(it, depth + 1)).collect();
        if let Some(names) = schema["type"].as_array() {
            plain.shift_remove("type");
            let typed =
                names.iter().map(|name| Keywords::from_iter([("type".into(), name.clone())]));
            alternatives.extend(typed);
        }
        add_alternatives(&mut plain, alternatives);
        if plain.get("type").is_some_and(|name| name == "array") {
            plain.entry("items").or_insert(json!({}));
        }
        plain
    }

    fn add_children(&mut self, plain: &mut Keywords, schema: &Value, depth: usize) {
        if let Some(members) = schema["properties"].as_object() {
            let rewritten =
                members.iter().map(|(name, it)| (name.clone(), self.rewrite(it, depth)));
            plain.insert("properties".into(), rewritten.collect());
        }
        for keyword in ["items", "additionalProperties"] {
            if schema[keyword].as_object().is_some_and(|child| !child.is_empty()) {
                plain.insert(keyword.into(), self.rewrite(&schema[keyword], depth).into());
            }
        }
        // A default is filled in when the call arrives.
        let has_no_default = |name: &&Value| {
            name.as_str().is_some_and(|name| schema["properties"][name].get("default").is_none())
        };
        let required: Vec<_> =
            list(&schema["required"]).iter().filter(has_no_default).cloned().collect();
        if !required.is_empty() {
            plain.insert("required".into(), required.into());
        }
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn merge(plain: &mut Keywords, part: Keywords) {
    for (keyword, value) in part {
        match (plain.get_mut(&keyword), value) {
            (Some(Value::Object(own)), Value::Object(more)) if keyword == "properties" => {
                own.extend(more)
            }
            (Some(Value::Array(own)), Value::Array(mut more)) if keyword == "required" => {
                more.retain(|name| !own.contains(name));
                own.extend(more);
            }
            (Some(_), _) => {}
            (None, value) => _ = plain.insert(keyword, value),
        }
    }
}

fn add_alternatives(plain: &mut Keywords, alternatives: Vec<Keywords>) {
    let is_null = |it: &Keywords| it.get("type").is_some_and(|name| name == "null");
    let (nulls, mut others): (Vec<_>, Vec<_>) = alternatives.into_iter().partition(is_null);
    if others.len() > 1 {
        let types: Vec<String> = others.into_iter().map(|it| type_of(&it.into())).collect();
        let said = plain.get("description").and_then(Value::as_str).unwrap_or_default();
        let description = format!("{said} ({})", types.join(" or "));
        plain.insert("description".into(), description.trim_start().into());
    } else if let Some(only) = others.pop() {
        merge(plain, only);
    }

    // Among choices, null has a meaning of its own. The text "null" is turned back on arrival.
    if let Some(Value::Array(choices)) = plain.get_mut("enum").filter(|_| !nulls.is_empty()) {
        choices.retain(|choice| !choice.is_null());
        if choices.iter().all(Value::is_string) {
            choices.push("null".into());
        }
    }
}
