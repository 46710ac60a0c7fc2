//! A request, checked and turned into chat messages.

use axum::http::{HeaderValue, StatusCode};
use serde_json::{Value, json};

use super::{CDP_LABEL, Error, LIVE_VIEW_LABEL};
use crate::chain::JsonObject;
use crate::text;

/// What a client sends back of an earlier response. They tell of a browser that is gone.
const SKIPPED_ITEMS: [&str; 3] = ["mcp_call", "image_generation_call", "reasoning"];

/// Ignoring these would do something other than what was asked.
const UNSUPPORTED: [(&str, &str); 3] = [
    ("previous_response_id", "responses are not stored. Send the earlier messages in `input`."),
    ("background", "a task ends when its client goes. Use `stream`."),
    ("tools", "the agent has its own."),
];

/// Numbers that go to the model, each with its name in Chat Completions.
const SAMPLING: [(&str, &str); 3] = [
    ("temperature", "temperature"),
    ("top_p", "top_p"),
    ("max_output_tokens", "max_completion_tokens"),
];

pub struct Request {
    pub is_streamed: bool,
    /// The `instructions`, and the system and developer messages.
    pub instructions: Vec<String>,
    pub messages: Vec<Value>,
    pub sampling: JsonObject,
    pub foundry_call_id: Option<HeaderValue>,
    /// The fields that the response repeats.
    pub(super) echoed: JsonObject,
}

impl Request {
    pub fn read(body: Value) -> Result<Self, Error> {
        if !body.is_object() {
            return Err(Error::new(StatusCode::BAD_REQUEST, "The body must be a JSON object."));
        }
        for (name, reason) in UNSUPPORTED {
            if ![Value::Null, json!(false), json!([]), json!("")].contains(&body[name]) {
                return Err(Error::invalid(name, &format!("is not supported: {reason}")));
            }
        }
        let optional = |name: &str, fits: fn(&Value) -> bool, kind: &str| match &body[name] {
            Value::Null => Ok(None),
            value if fits(value) => Ok(Some(value)),
            _ => Err(Error::invalid(name, &format!("must be {kind}."))),
        };
        let instructions = optional("instructions", Value::is_string, "a string")?;
        let metadata = optional("metadata", Value::is_object, "an object")?;
        let mut request = Self {
            is_streamed: optional("stream", Value::is_boolean, "true or false")?
                == Some(&json!(true)),
            instructions: Vec::from_iter(instructions.and_then(Value::as_str).map(String::from)),
            messages: Vec::new(),
            sampling: JsonObject::new(),
            foundry_call_id: None,
            echoed: JsonObject::from_iter([
                ("instructions".into(), json!(instructions)),
                ("metadata".into(), metadata.cloned().unwrap_or(json!({}))),
            ]),
        };
        for (name, in_chat) in SAMPLING {
            let number = optional(name, Value::is_number, "a number")?;
            request.sampling.extend(number.map(|number| (in_chat.into(), number.clone())));
            request.echoed.insert(name.into(), json!(number));
        }
        // Foundry's guides also show the list wrapped in an object.
        match body["input"].get("messages").unwrap_or(&body["input"]) {
            Value::String(task) => request.add("user", task),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    request.add_item(item, &format!("input[{index}]"))?;
                }
            }
            Value::Null => return Err(Error::invalid("input", "is missing. It holds the task.")),
            _ => return Err(Error::invalid("input", "must be a string or a list of messages.")),
        }
        match request.messages.iter().any(|message| message["role"] == "user") {
            true => Ok(request),
            false => Err(Error::invalid("input", "is empty. Say what to do, as the user.")),
        }
    }

    fn add_item(&mut self, item: &Value, place: &str) -> Result<(), Error> {
        match &item["type"] {
            kind if SKIPPED_ITEMS.iter().any(|skipped| kind == skipped) => return Ok(()),
            kind if kind.is_null() || kind == "message" => {}
            kind => return Err(unknown_type(place, kind, "message")),
        }
        let roles = ["user", "assistant", "system", "developer"];
        let role = roles.into_iter().find(|role| item["role"] == *role).ok_or_else(|| {
            Error::invalid(
                &format!("{place}.role"),
                "must be user, assistant, system or developer.",
            )
        })?;
        let place = format!("{place}.content");
        let part = |(index, part): (usize, &Value)| {
            let place = format!("{place}[{index}]");
            if !["input_text", "output_text", "text"].iter().any(|kind| part["type"] == *kind) {
                return Err(unknown_type(&place, &part["type"], "input_text"));
            }
            let text = part["text"].as_str().map(String::from);
            text.ok_or_else(|| Error::invalid(&format!("{place}.text"), "must be a string."))
        };
        let text = match &item["content"] {
            Value::String(text) => text.clone(),
            Value::Array(parts) => {
                parts.iter().enumerate().map(part).collect::<Result<Vec<_>, _>>()?.join("\n")
            }
            _ => return Err(Error::invalid(&place, "must be a string or a list of parts.")),
        };
        self.add(role, &text);
        Ok(())
    }

    /// A chat client sends back what it was told, and an earlier task's links are not for the model.
    fn add(&mut self, role: &str, text: &str) {
        let is_link =
            |line: &str| [CDP_LABEL, LIVE_VIEW_LABEL].iter().any(|it| line.starts_with(it));
        let kept = text.lines().filter(|line| role != "assistant" || !is_link(line));
        match (role, kept.collect::<Vec<_>>().join("\n").trim()) {
            (_, "") => {}
            ("system" | "developer", text) => self.instructions.push(text.into()),
            (_, text) => self.messages.push(json!({ "role": role, "content": text })),
        }
    }
}

fn unknown_type(place: &str, kind: &Value, wanted: &str) -> Error {
    let kind = kind.to_string();
    let problem =
        format!("is {}, which is not supported. Use \"{wanted}\".", text::clip(&kind, 60));
    Error::invalid(&format!("{place}.type"), &problem)
}
