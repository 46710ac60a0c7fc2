//! What a model answered, read leniently: compatible servers differ in the details.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::chain::JsonObject;
use crate::{framing, text};

pub struct Completion {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// Why it did not finish, as the Responses format calls it.
    pub cut_short: Option<&'static str>,
    pub usage: Value,
    as_given: Value,
}

pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Meant to be JSON.
    pub arguments: String,
}

impl Completion {
    pub fn read(body: &[u8]) -> Result<Self> {
        let mut answer: Value = framing::parse(body).unwrap_or_default();
        let choice = &answer["choices"][0];
        let message =
            Some(&choice["message"]).filter(|message| message.is_object()).with_context(|| {
                let body = String::from_utf8_lossy(body);
                format!(
                    "The model's endpoint did not answer with a completion: {}",
                    text::clip(&body, 300)
                )
            })?;
        let text = match &message["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().or(message["refusal"].as_str()).unwrap_or_default().into(),
        };
        Ok(Self {
            text,
            calls: message["tool_calls"]
                .as_array()
                .into_iter()
                .flatten()
                .map(ToolCall::read)
                .collect(),
            cut_short: match choice["finish_reason"].as_str() {
                Some("length") => Some("max_output_tokens"),
                Some("content_filter") => Some("content_filter"),
                _ => None,
            },
            as_given: message.clone(),
            usage: answer["usage"].take(),
        })
    }

    /// The message to send back. A server's own fields stay, as some need them to go on reasoning.
    pub fn message(&self) -> Value {
        let call = |(index, call): (usize, &ToolCall)| {
            let given = self.as_given["tool_calls"][index].as_object();
            let mut sent = Value::from(given.cloned().unwrap_or_default());
            // Some servers refuse a whole conversation that holds arguments which do not parse.
            let arguments = Value::from(call.parsed().unwrap_or_default()).to_string();
            sent["id"] = json!(call.id);
            sent["type"] = json!("function");
            sent["function"] = json!({ "name": call.name, "arguments": arguments });
            sent
        };
        let mut message = self.as_given.clone();
        message["role"] = json!("assistant");
        message["tool_calls"] = self.calls.iter().enumerate().map(call).collect();
        message
    }
}

impl ToolCall {
    fn read(call: &Value) -> Self {
        let id = call["id"].as_str().filter(|id| !id.is_empty());
        Self {
            id: id.map_or_else(|| format!("call_{}", Uuid::new_v4().simple()), String::from),
            name: call["function"]["name"].as_str().unwrap_or("unnamed").into(),
            arguments: match &call["function"]["arguments"] {
                Value::String(text) if !text.trim().is_empty() => text.clone(),
                Value::String(_) | Value::Null => "{}".into(),
                parsed => parsed.to_string(),
            },
        }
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
