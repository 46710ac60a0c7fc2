//! The `reply` resource.

use std::sync::Arc;

use serde_json::Value;
use wasmtime::Result;
use wasmtime::component::Resource;

use super::{Answer, reason};
use crate::chain::{Block, Reply};
use crate::plugin::bindings::types::{BlockSummary, HostReply};
use crate::plugin::image;
use crate::plugin::state::State;

/// The kinds of MCP content, each with the text fields that it must have.
const BLOCK_KINDS: [(&str, &[&str]); 5] = [
    ("text", &["/text"]),
    ("image", &["/data", "/mimeType"]),
    ("audio", &["/data", "/mimeType"]),
    ("resource", &["/resource/uri"]),
    ("resource_link", &["/uri", "/name"]),
];

/// How many images a plugin may have fitted in one call before the time is charged to it.
const FREE_IMAGES: u32 = 4;

impl State {
    /// A reply that is about to grow by `bytes`.
    fn growing(&mut self, reply: &Resource<Reply>, bytes: usize) -> Result<&mut Reply> {
        self.memory.charge_host(bytes)?;
        Ok(self.table.get_mut(reply)?)
    }
}

impl HostReply for State {
    fn new(&mut self) -> Result<Resource<Reply>> {
        self.give(Reply::default(), 0)
    }

    fn duplicate(&mut self, reply: Resource<Reply>) -> Result<Resource<Reply>> {
        let copy = self.table.get(&reply)?.clone();
        let bytes = 64 * (copy.blocks.len() + copy.parts.len());
        self.give(copy, bytes)
    }

    fn is_error(&mut self, reply: Resource<Reply>) -> Result<bool> {
        Ok(self.table.get(&reply)?.is_error)
    }

    fn set_error(&mut self, reply: Resource<Reply>, is_error: bool) -> Result<()> {
        let reply = self.table.get_mut(&reply)?;
        reply.is_error = is_error;
        reply.rpc_error.take_if(|_| !is_error);
        Ok(())
    }

    fn text(&mut self, reply: Resource<Reply>) -> Result<String> {
        Ok(self.table.get(&reply)?.text())
    }

    fn text_size(&mut self, reply: Resource<Reply>) -> Result<u64> {
        Ok(self.table.get(&reply)?.text_size() as u64)
    }

    fn set_text(&mut self, reply: Resource<Reply>, text: String) -> Result<()> {
        self.growing(&reply, text.len())?.set_text(&text);
        Ok(())
    }

    fn prepend_text(&mut self, reply: Resource<Reply>, lines: String) -> Result<()> {
        let size = self.table.get(&reply)?.text_size() + lines.len();
        self.growing(&reply, size)?.prepend_text(&lines);
        Ok(())
    }

    fn append_text(&mut self, reply: Resource<Reply>, lines: String) -> Result<()> {
        let size = self.table.get(&reply)?.text_size() + lines.len();
        self.growing(&reply, size)?.append_text(&lines);
        Ok(())
    }

    fn blocks(&mut self, reply: Resource<Reply>) -> Result<Vec<BlockSummary>> {
        let summary =
            |block: &Block| BlockSummary { kind: block.kind().into(), size: block.size() as u64 };
        Ok(self.table.get(&reply)?.blocks.iter().map(summary).collect())
    }

    fn block(&mut self, reply: Resource<Reply>, index: u32) -> Result<Option<String>> {
        Ok(self
            .table
            .get(&reply)?
            .blocks
            .get(index as usize)
            .map(|block| block.to_json().to_string()))
    }

    fn add_block(&mut self, reply: Resource<Reply>, block: String) -> Answer<()> {
        let reply = self.growing(&reply, block.len())?;
        let block: Value = serde_json::from_str(&block).unwrap_or_default();
        let has_text = |pointer: &&str| block.pointer(pointer).is_some_and(Value::is_string);
        if !BLOCK_KINDS
            .iter()
            .any(|(kind, fields)| block["type"] == *kind && fields.iter().all(has_text))
        {
            return Ok(Err("That is not a block of MCP content.".into()));
        }
        reply.blocks.push(Block::from_json(block));
        Ok(Ok(()))
    }

    fn remove_block(&mut self, reply: Resource<Reply>, index: u32) -> Result<()> {
        let blocks = &mut self.table.get_mut(&reply)?.blocks;
        if (index as usize) < blocks.len() {
            blocks.remove(index as usize);
        }
        Ok(())
    }

    async fn fit_image(
        &mut self,
        reply: Resource<Reply>,
        index: u32,
        max_side: u32,
        max_bytes: u32,
    ) -> Answer<Option<String>> {
        let Some(Block::Other(block)) = self.table.get(&reply)?.blocks.get(index as usize).cloned()
        else {
            return Ok(Err("The block is not an image.".into()));
        };
        let work =
            tokio::task::spawn_blocking(move || image::fit(&block, max_side, max_bytes as usize));
        // A huge screenshot takes a while, but a loop of them must still run out of time.
        self.invocation.images_fitted += 1;
        let is_free = self.invocation.images_fitted <= FREE_IMAGES;
        let fitted = if is_free { self.stopwatch.pause_for(work).await } else { work.await };
        // A decoder may panic on a damaged file, which is no fault of the plugin's.
        let fitted = fitted.unwrap_or_else(|_| Err(anyhow::anyhow!("it is damaged")));
        let (fitted, change) = match fitted {
            Ok(Some(fitted)) => fitted,
            unchanged => return Ok(unchanged.map(|_| None).map_err(reason)),
        };
        self.table.get_mut(&reply)?.blocks[index as usize] = Block::from_json(fitted);
        Ok(Ok(Some(change.to_string())))
    }

    fn structured(&mut self, reply: Resource<Reply>) -> Result<Option<String>> {
        Ok(self.table.get(&reply)?.structured.as_ref().map(|value| value.to_string()))
    }

    fn set_structured(&mut self, reply: Resource<Reply>, value: Option<String>) -> Answer<()> {
        let reply = self.growing(&reply, value.as_ref().map_or(0, String::len))?;
        let parsed = value.as_deref().map(serde_json::from_str).transpose().map_err(reason);
        Ok(parsed.map(|value| reply.structured = value.map(Arc::new)))
    }

    fn part(&mut self, reply: Resource<Reply>, name: String) -> Result<Option<String>> {
        Ok(self.table.get(&reply)?.parts.get(&name).map(|part| part.to_string()))
    }

    fn set_part(&mut self, reply: Resource<Reply>, name: String, value: String) -> Result<()> {
        let valid = name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.len() <= 100;
        wasmtime::ensure!(
            valid,
            "a part's name must start with a letter, and be at most 100 bytes"
        );
        self.growing(&reply, 200 + value.len())?.parts.insert(name, value.into());
        Ok(())
    }

    fn remove_part(&mut self, reply: Resource<Reply>, name: String) -> Result<()> {
        self.table.get_mut(&reply)?.parts.remove(&name);
        Ok(())
    }

    fn part_names(&mut self, reply: Resource<Reply>) -> Result<Vec<String>> {
        Ok(self.table.get(&reply)?.parts.keys().cloned().collect())
    }

    fn drop(&mut self, reply: Resource<Reply>) -> Result<()> {
        self.table.delete(reply)?;
        Ok(())
    }
}
