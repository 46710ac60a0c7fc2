//! What a model answered over either API, and what it is told of its calls.

use serde_json::Value;
use uuid::Uuid;

use crate::chain::JsonObject;
use crate::{framing, text};

pub struct Completion {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// Why it did not finish, as the Responses format calls it.
    pub cut_short: Option<&'static str>,
    /// In the Responses format.
    pub usage: Value,
    /// The message or the items, which go back to the model with the results.
    pub(super) as_given: Value,
}

pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Meant to be JSON.
    pub arguments: String,
}

pub struct ToolResult {
    pub text: String,
    /// As `data:` URLs.
    pub images: Vec<String>,
}

pub fn not_understood(wanted: &str, body: &[u8]) -> String {
    let body = String::from_utf8_lossy(body);
    format!("The model's endpoint did not answer with {wanted}: {}", text::clip(&body, 300))
}

impl ToolCall {
    pub(super) fn read(id: &Value, function: &Value) -> Self {
        let id = id.as_str().filter(|id| !id.is_empty());
        Self {
            id: id.map_or_else(|| format!("call_{}", Uuid::new_v4().simple()), String::from),
            name: function["name"].as_str().unwrap_or("unnamed").into(),
            arguments: match &function["arguments"] {
                Value::String(text) if !text.trim().is_empty() => text.clone(),
                Value::String(_) | Value::Null => "{}".into(),
                parsed => parsed.to_string(),
            },
        }
    }

    /// Some servers refuse a whole conversation that holds arguments which do not parse.
    pub(super) fn valid_arguments(&self) -> String {
        Value::from(self.parsed().unwrap_or_default()).to_string()
    }

    fn parsed(&self) -> serde_json::Result<JsonObject> {
        framing::parse(self.arguments.as_bytes())
    }

    /// Its arguments, or what to tell the model.
    pub fn checked(&self, offered: &[Value]) -> Result<JsonObject, String> {
        let names = || offered.iter().filter_map(|tool| tool["name"].as_str());
        if names().all(|name| name != self.name) {
            let name = text::clip(&self.name, 60);
            return Err(format!(
                "There is no tool {name:?}.{}",
                text::did_you_mean(&name, names())
            ));
        }
        self.parsed().map_err(|error| {
            let given = text::clip(&self.arguments, 200);
            format!("The arguments are not a JSON object ({error}), so nothing ran: {given}")
        })
    }
}
