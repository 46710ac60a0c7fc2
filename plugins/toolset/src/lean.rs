//! Shortens a tool's entry in the list, which a model is sent at every turn.
//!
//! The table in `wording.json` only words things. A tool or an argument that it does not know keeps
//! its own description.

use std::collections::BTreeMap;

use pwproxy_sdk::{Result, Tool, Value, serde_json};
use serde::Deserialize;
use tool_arguments::is_filled_in;

use crate::plain_schema::plain;

/// Descriptions by argument name. An empty one says that the name is enough.
type Descriptions = BTreeMap<String, String>;

#[derive(Deserialize)]
pub struct Wording {
    /// Optional arguments of upstream that only label an element. They are still accepted.
    labels: Vec<String>,
    /// By the start of a description that upstream repeats on many tools.
    repeated: Descriptions,
    tools: BTreeMap<String, ToolWording>,
}

#[derive(Deserialize)]
struct ToolWording {
    description: String,
    #[serde(default)]
    arguments: Descriptions,
}

impl Wording {
    pub fn built_in() -> Result<Self> {
        Ok(serde_json::from_str(include_str!("wording.json"))?)
    }

    pub fn shorten(&self, tool: &mut Tool) {
        if let Some(wording) = self.tools.get(&tool.name) {
            tool.description = Some(wording.description.clone());
        }
        tool.input_schema = plain(&tool.input_schema);
        self.shorten_members(&tool.name, &mut tool.input_schema);
        shorten_annotations(tool);
    }

    fn shorten_members(&self, tool: &str, schema: &mut Value) {
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|name| !name.as_str().is_some_and(|name| is_filled_in(tool, name)));
        }
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let Some(Value::Object(members)) = schema.get_mut("properties") else { return };
        members
            .retain(|name, member| required.iter().any(|it| it == name) || !self.is_label(member));
        for (name, member) in members {
            self.reword(tool, name, member);
            if let Some(items) = member.get_mut("items") {
                self.shorten_members(tool, items);
            }
        }
    }

    fn is_label(&self, member: &Value) -> bool {
        let description = member["description"].as_str().unwrap_or_default();
        self.labels.iter().any(|start| description.starts_with(start))
    }

    fn reword(&self, tool: &str, name: &str, member: &mut Value) {
        let description = member["description"].as_str().unwrap_or_default();
        let own = self.tools.get(tool).and_then(|wording| wording.arguments.get(name));
        let repeated = self.repeated.iter().find(|(start, _)| description.starts_with(*start));
        let (Some(words), Value::Object(member)) = (own.or(repeated.map(|it| it.1)), member) else {
            return;
        };
        member.shift_remove("default");
        member.shift_remove("description");
        if !words.is_empty() {
            member.insert("description".into(), words.as_str().into());
        }
    }
}

/// Keeps the hints that differ from MCP's defaults, so that a client asks permission as before.
/// `openWorldHint` always stays: VS Code has the user review a result only where it is stated.
fn shorten_annotations(tool: &mut Tool) {
    let Some(Value::Object(hints)) = tool.rest.get_mut("annotations") else { return };
    let only_reads = hints.get("readOnlyHint").is_some_and(|hint| hint == true);
    hints.retain(|name, hint| match name.as_str() {
        "title" => false,
        "readOnlyHint" => *hint != false,
        "destructiveHint" => !only_reads && *hint != true,
        "idempotentHint" => !only_reads && *hint != false,
        _ => true,
    });
    if hints.is_empty() {
        tool.rest.shift_remove("annotations");
    }
}
