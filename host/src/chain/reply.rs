//! The answer to a call: MCP content for the client, and parts for other plugins.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::JsonObject;
use crate::secrets::Secrets;
use crate::text;

/// The host's own errors may not pass a budget on their way out, so they are kept short.
const MAX_ERROR_BYTES: usize = 3_000;

/// One block of MCP content.
#[derive(Clone, Debug)]
pub enum Block {
    Text(Arc<str>),
    /// An image, a resource, or text with annotations.
    Other(Arc<Value>),
}

impl Block {
    pub fn from_json(mut block: Value) -> Self {
        let plain =
            block["type"] == "text" && block.as_object().is_some_and(|fields| fields.len() == 2);
        match block.get_mut("text") {
            Some(Value::String(text)) if plain => Self::Text(std::mem::take(text).into()),
            _ => Self::Other(Arc::new(block)),
        }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Text(text) => json!({ "type": "text", "text": text }),
            Self::Other(block) => Value::clone(block),
        }
    }

    pub fn kind(&self) -> &str {
        match self {
            Self::Text(_) => "text",
            Self::Other(block) => block["type"].as_str().unwrap_or_default(),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Other(block) => block["text"].as_str().filter(|_| self.kind() == "text"),
        }
    }

    /// About its size as JSON, without writing it out.
    pub fn size(&self) -> usize {
        fn size(value: &Value) -> usize {
            match value {
                Value::String(text) => text.len() + 2,
                Value::Array(items) => items.iter().map(|item| size(item) + 1).sum(),
                Value::Object(fields) => {
                    fields.iter().map(|(key, field)| key.len() + 4 + size(field)).sum()
                }
                _ => 5,
            }
        }
        match self {
            Self::Text(text) => text.len() + r#"{"type":"text","text":""}"#.len(),
            Self::Other(block) => size(block),
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Arc::ptr_eq(a, b),
            (Self::Other(a), Self::Other(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// A JSON-RPC error, as upstream answered with it.
#[derive(Clone, Debug)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    pub data: Option<Value>,
}

impl RpcError {
    pub fn scrub(&mut self, secrets: &Secrets) {
        secrets.scrub_in_place(&mut self.message);
        self.data.iter_mut().for_each(|data| secrets.scrub_json(data));
    }
}

/// Cloning one is cheap, whatever its size.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub blocks: Vec<Block>,
    pub is_error: bool,
    pub structured: Option<Arc<Value>>,
    pub parts: BTreeMap<String, Arc<str>>,
    /// The result's other fields, such as `_meta`.
    pub rest: Option<Arc<JsonObject>>,
    /// Set while the reply is still upstream's protocol error, which is then passed on as one.
    pub rpc_error: Option<Box<RpcError>>,
}

impl Reply {
    pub fn new(text: &str) -> Self {
        Self { blocks: vec![Block::Text(text.into())], ..Self::default() }
    }

    pub fn error(text: impl AsRef<str>) -> Self {
        Self { is_error: true, ..Self::new(&text::clip(text.as_ref(), MAX_ERROR_BYTES)) }
    }

    /// Reads the result of an MCP `tools/call`.
    pub fn from_result(result: Value) -> Self {
        let Value::Object(mut fields) = result else {
            return Self::error(
                "The server behind pwproxy answered with something that is not a tool result.",
            );
        };
        let blocks = match fields.shift_remove("content") {
            Some(Value::Array(blocks)) => blocks.into_iter().map(Block::from_json).collect(),
            _ => Vec::new(),
        };
        Self {
            blocks,
            is_error: fields.shift_remove("isError") == Some(Value::Bool(true)),
            structured: fields.shift_remove("structuredContent").map(Arc::new),
            rest: (!fields.is_empty()).then(|| Arc::new(fields)),
            ..Self::default()
        }
    }

    pub fn to_result(&self) -> Value {
        let mut result = JsonObject::new();
        result.insert("content".into(), self.blocks.iter().map(Block::to_json).collect());
        if let Some(structured) = &self.structured {
            result.insert("structuredContent".into(), Value::clone(structured));
        }
        if self.is_error {
            result.insert("isError".into(), true.into());
        }
        result.extend(self.rest.iter().flat_map(|rest| JsonObject::clone(rest)));
        result.into()
    }

    /// All text blocks, joined by newlines.
    pub fn text(&self) -> String {
        self.blocks.iter().filter_map(Block::text).collect::<Vec<_>>().join("\n")
    }

    pub fn text_size(&self) -> usize {
        let sizes = self.blocks.iter().filter_map(Block::text).map(|text| text.len() + 1);
        sizes.sum::<usize>().saturating_sub(1)
    }

    pub fn set_text(&mut self, text: &str) {
        self.blocks.retain(|block| block.text().is_none());
        self.blocks.insert(0, Block::Text(text.into()));
        self.structured = None;
        self.rpc_error = None;
    }

    pub fn prepend_text(&mut self, lines: &str) {
        let mut joined = lines.to_owned();
        text::add_line(&mut joined, &self.text());
        self.set_text(&joined);
    }

    pub fn append_text(&mut self, lines: &str) {
        let mut joined = self.text();
        text::add_line(&mut joined, lines);
        self.set_text(&joined);
    }

    /// Puts a notice first. Structured content stays, since the tool may still have its schema.
    pub fn prepend_notice(&mut self, notice: &str) {
        let structured = self.structured.take();
        self.prepend_text(notice);
        self.structured = structured;
    }

    /// Whether both hold the very same content and parts. It reads neither.
    pub fn has_content_of(&self, other: &Self) -> bool {
        self.is_error == other.is_error
            && self.blocks.len() == other.blocks.len()
            && self.blocks.iter().zip(&other.blocks).all(|(a, b)| a.is(b))
            && self.parts.len() == other.parts.len()
            && self.parts.values().zip(other.parts.values()).all(|(a, b)| Arc::ptr_eq(a, b))
    }

    pub fn scrub_content(&mut self, secrets: &Secrets) {
        for block in &mut self.blocks {
            match block {
                Block::Text(text) => replace_if_changed(text, |text| secrets.scrub(text)),
                // Base64 that happened to match would be ruined, and shows no secret as text.
                Block::Other(value) if value.get("data").is_some() => {}
                Block::Other(value) => secrets.scrub_json(Arc::make_mut(value)),
            }
        }
        if let Some(structured) = &mut self.structured {
            secrets.scrub_json(Arc::make_mut(structured));
        }
        if let Some(rest) = &mut self.rest {
            Arc::make_mut(rest).values_mut().for_each(|value| secrets.scrub_json(value));
        }
        if let Some(error) = &mut self.rpc_error {
            error.scrub(secrets);
        }
    }

    /// Scrubs content and parts.
    pub fn scrub(&mut self, secrets: &Secrets) {
        self.scrub_content(secrets);
        for part in self.parts.values_mut() {
            replace_if_changed(part, |text| secrets.scrub_data(text));
        }
    }
}

fn replace_if_changed(text: &mut Arc<str>, change: impl Fn(&str) -> Cow<str>) {
    if let Cow::Owned(changed) = change(text) {
        *text = changed.into();
    }
}
