//! The text of one message, from a request or from an earlier response.

use serde_json::Value;

use super::{CDP_LABEL, Error, LIVE_VIEW_LABEL};
use crate::text;

/// What a client sends back of an earlier response. They tell of a browser that is gone.
const SKIPPED_ITEMS: [&str; 3] = ["mcp_call", "image_generation_call", "reasoning"];

#[derive(Clone)]
pub struct Message {
    pub role: &'static str,
    pub text: String,
}

impl Message {
    /// Nothing if it is empty. An earlier task's links are not for the model.
    pub fn new(role: &'static str, text: &str) -> Option<Self> {
        let is_link =
            |line: &str| [CDP_LABEL, LIVE_VIEW_LABEL].iter().any(|it| line.starts_with(it));
        let kept = text.lines().filter(|line| role != "assistant" || !is_link(line));
        let text = Vec::from_iter(kept).join("\n").trim().to_owned();
        (!text.is_empty()).then_some(Self { role, text })
    }

    /// `place` is where the item stands in the request.
    pub fn read(item: &Value, place: &str) -> Result<Option<Self>, Error> {
        match &item["type"] {
            kind if SKIPPED_ITEMS.iter().any(|skipped| kind == skipped) => return Ok(None),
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
        Ok(Self::new(role, &text))
    }

    /// What the user and the agent said in a list of items. All else in it is passed over.
    pub fn all_in(items: &Value) -> Vec<Self> {
        let items = items.as_array().into_iter().flatten();
        let messages = items.filter_map(|item| Self::read(item, "").ok().flatten());
        messages.filter(|message| !message.is_instruction()).collect()
    }

    pub fn is_instruction(&self) -> bool {
        ["system", "developer"].contains(&self.role)
    }
}

fn unknown_type(place: &str, kind: &Value, wanted: &str) -> Error {
    let kind = kind.to_string();
    let problem =
        format!("is {}, which is not supported. Use \"{wanted}\".", text::clip(&kind, 60));
    Error::invalid(&format!("{place}.type"), &problem)
}
