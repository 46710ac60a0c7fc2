//! The answer to a call.

use serde::Deserialize;
use serde_json::Value;

use crate::Result;
use crate::host::types;
pub use crate::host::types::BlockSummary;
use crate::parts::Part;

/// The width and height of an image, before and after [`Reply::fit_image`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Resized {
    pub from: [u32; 2],
    /// The same, if it was only compressed.
    pub to: [u32; 2],
}

/// MCP content for the client, and parts for other plugins. It stays in the host until it is read.
pub struct Reply {
    pub(crate) raw: types::Reply,
}

impl Reply {
    /// A reply of one text.
    pub fn new(text: impl AsRef<str>) -> Self {
        let raw = types::Reply::new();
        raw.set_text(text.as_ref());
        Self { raw }
    }

    /// A reply that tells the agent why its call failed or was refused.
    pub fn error(text: impl AsRef<str>) -> Self {
        let reply = Self::new(text);
        reply.set_error(true);
        reply
    }

    pub fn is_error(&self) -> bool {
        self.raw.is_error()
    }

    pub fn set_error(&self, is_error: bool) {
        self.raw.set_error(is_error);
    }

    /// All text blocks, joined by newlines.
    pub fn text(&self) -> String {
        self.raw.text()
    }

    /// The length of [`Self::text`] in bytes, without copying it.
    pub fn text_size(&self) -> u64 {
        self.raw.text_size()
    }

    pub fn set_text(&self, text: &str) {
        self.raw.set_text(text);
    }

    /// Puts lines first, where a budget will not cut them.
    pub fn prepend_text(&self, lines: &str) {
        self.raw.prepend_text(lines);
    }

    pub fn append_text(&self, lines: &str) {
        self.raw.append_text(lines);
    }

    pub fn blocks(&self) -> Vec<BlockSummary> {
        self.raw.blocks()
    }

    /// One block, as MCP content.
    pub fn block(&self, index: u32) -> Option<Value> {
        serde_json::from_str(&self.raw.block(index)?).ok()
    }

    pub fn add_block(&self, block: &Value) -> Result<()> {
        Ok(self.raw.add_block(&block.to_string())?)
    }

    pub fn remove_block(&self, index: u32) {
        self.raw.remove_block(index);
    }

    /// Scales an image block into limits. `None` means that it was within them.
    pub fn fit_image(&self, index: u32, max_side: u32, max_bytes: u32) -> Result<Option<Resized>> {
        let change = self.raw.fit_image(index, max_side, max_bytes)?;
        Ok(change.as_deref().map(serde_json::from_str).transpose()?)
    }

    /// MCP's `structuredContent`, as JSON text.
    pub fn structured(&self) -> Option<String> {
        self.raw.structured()
    }

    pub fn set_structured(&self, value: Option<&Value>) -> Result<()> {
        Ok(self.raw.set_structured(value.map(Value::to_string).as_deref())?)
    }

    /// A typed part, if the reply has it in a form that fits the type.
    pub fn get<P: Part>(&self) -> Option<P> {
        serde_json::from_str(&self.part(P::NAME)?).ok()
    }

    pub fn put<P: Part>(&self, part: &P) -> Result<()> {
        self.set_part(P::NAME, &serde_json::to_string(part)?);
        Ok(())
    }

    pub fn part(&self, name: &str) -> Option<String> {
        self.raw.part(name)
    }

    pub fn set_part(&self, name: &str, value: &str) {
        self.raw.set_part(name, value);
    }

    pub fn remove_part(&self, name: &str) {
        self.raw.remove_part(name);
    }

    pub fn has_part(&self, name: &str) -> bool {
        self.part_names().iter().any(|held| held == name)
    }

    pub fn part_names(&self) -> Vec<String> {
        self.raw.part_names()
    }
}

impl Clone for Reply {
    fn clone(&self) -> Self {
        Self { raw: self.raw.duplicate() }
    }
}
