//! From the words of a command line to a tool's arguments.

use std::path::Path;

use serde_json::{Value, json};

use super::Step;
use crate::chain::JsonObject;

impl Step {
    pub(super) fn has_words(&self) -> bool {
        !self.words.is_empty() || self.steps.iter().any(Self::has_words)
    }

    /// Relative files are taken to be in `folder`, if it is given.
    pub(super) fn into_arguments(self, tools: &[Value], folder: Option<&Path>) -> JsonObject {
        let Self { tool, mut arguments, words, steps } = self;
        let listed = tools.iter().find(|listed| listed["name"] == *tool);
        for (key, value) in words {
            let is_text =
                listed.is_some_and(|it| it["inputSchema"]["properties"][&key]["type"] == "string");
            let parsed = serde_json::from_str::<Value>(&value).ok().filter(|_| !is_text);
            arguments.insert(key, parsed.unwrap_or(value.into()));
        }
        if let Some(folder) = folder.filter(|_| tool.starts_with("browser_")) {
            let files =
                arguments.iter_mut().filter(|(key, _)| *key == "filename" || *key == "paths");
            files.for_each(|(_, value)| place_in(folder, value));
        }
        if !steps.is_empty() {
            let as_json = |step: Self| json!({ "tool": step.tool.clone(), "arguments": step.into_arguments(tools, folder) });
            arguments.insert("steps".into(), steps.into_iter().map(as_json).collect());
        }
        arguments
    }
}

fn place_in(folder: &Path, files: &mut Value) {
    match files {
        Value::String(file) if !file.is_empty() => *file = folder.join(&file).display().to_string(),
        Value::Array(files) => files.iter_mut().for_each(|file| place_in(folder, file)),
        _ => {}
    }
}
