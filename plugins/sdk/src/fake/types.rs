//! Calls and replies of the fake host.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::browser::Chore;

pub struct Call {
    id: String,
    parent: Option<String>,
    tool: String,
    arguments: String,
    hints: RefCell<BTreeMap<String, String>>,
    pub(crate) chores: RefCell<Vec<Chore>>,
}

impl Call {
    pub(crate) fn mint(tool: &str, arguments: &str) -> Result<Self, String> {
        serde_json::from_str::<Map<String, Value>>(arguments).map_err(|error| error.to_string())?;
        let number = super::with(|host| {
            host.ids += 1;
            host.ids
        });
        Ok(Self {
            id: super::uuid(number),
            parent: None,
            tool: tool.into(),
            arguments: arguments.into(),
            hints: RefCell::default(),
            chores: RefCell::default(),
        })
    }

    pub fn id(&self) -> String {
        self.id.clone()
    }

    pub fn parent(&self) -> Option<String> {
        self.parent.clone()
    }

    pub fn tool(&self) -> String {
        self.tool.clone()
    }

    pub fn arguments(&self) -> String {
        self.arguments.clone()
    }

    pub fn rewrite(&self, tool: &str, arguments: &str) -> Result<Self, String> {
        let derived = self.derive(tool, arguments)?;
        Ok(Self { id: self.id(), parent: self.parent(), hints: self.hints.clone(), ..derived })
    }

    pub fn derive(&self, tool: &str, arguments: &str) -> Result<Self, String> {
        let minted = Self::mint(tool, arguments)?;
        Ok(Self { parent: Some(self.id()), chores: self.chores.clone(), ..minted })
    }

    pub fn hint(&self, name: &str) -> Option<String> {
        self.hints.borrow().get(name.trim_end_matches("@1")).cloned()
    }

    pub fn set_hint(&self, name: &str, value: &str) {
        self.hints.borrow_mut().insert(name.trim_end_matches("@1").into(), value.into());
    }

    pub fn deadline(&self) -> Option<u64> {
        self.hint(crate::hints::DEADLINE)?.parse().ok()
    }

    pub fn report_progress(&self, _done: u32, _total: Option<u32>, message: &str) {
        super::with(|host| host.log.push(format!("Progress: {message}")));
    }
}

#[derive(Clone, Debug)]
pub enum Failure {
    Denied(String),
    Invalid((u32, String)),
    Unavailable(String),
    Failed(String),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{self:?}")
    }
}

impl std::error::Error for Failure {}

#[derive(Clone, Debug)]
pub struct BlockSummary {
    pub kind: String,
    pub size: u64,
}

#[derive(Clone, Default)]
struct Contents {
    is_error: bool,
    blocks: Vec<Value>,
    structured: Option<String>,
    parts: BTreeMap<String, String>,
}

#[derive(Clone, Default)]
pub struct Reply(RefCell<Contents>);

impl Reply {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn duplicate(&self) -> Self {
        self.clone()
    }

    pub fn is_error(&self) -> bool {
        self.0.borrow().is_error
    }

    pub fn set_error(&self, is_error: bool) {
        self.0.borrow_mut().is_error = is_error;
    }

    pub fn text(&self) -> String {
        let contents = self.0.borrow();
        let texts: Vec<_> =
            contents.blocks.iter().filter_map(|block| block["text"].as_str()).collect();
        texts.join("\n")
    }

    pub fn text_size(&self) -> u64 {
        self.text().len() as u64
    }

    pub fn set_text(&self, text: &str) {
        let mut contents = self.0.borrow_mut();
        contents.structured = None;
        contents.blocks.retain(|block| block["type"] != "text");
        contents.blocks.insert(0, json!({ "type": "text", "text": text }));
    }

    pub fn prepend_text(&self, lines: &str) {
        self.set_text(&join_lines(lines, &self.text()));
    }

    pub fn append_text(&self, lines: &str) {
        self.set_text(&join_lines(&self.text(), lines));
    }

    pub fn blocks(&self) -> Vec<BlockSummary> {
        let summary = |block: &Value| BlockSummary {
            kind: block["type"].as_str().unwrap_or_default().into(),
            size: block.to_string().len() as u64,
        };
        self.0.borrow().blocks.iter().map(summary).collect()
    }

    pub fn block(&self, index: u32) -> Option<String> {
        self.0.borrow().blocks.get(index as usize).map(Value::to_string)
    }

    pub fn add_block(&self, block: &str) -> Result<(), String> {
        let block = serde_json::from_str(block).map_err(|error| error.to_string())?;
        self.0.borrow_mut().blocks.push(block);
        Ok(())
    }

    pub fn remove_block(&self, index: u32) {
        let blocks = &mut self.0.borrow_mut().blocks;
        if (index as usize) < blocks.len() {
            blocks.remove(index as usize);
        }
    }

    /// The fake has no image codecs, so every image already fits.
    pub fn fit_image(
        &self,
        _index: u32,
        _side: u32,
        _bytes: u32,
    ) -> Result<Option<String>, String> {
        Ok(None)
    }

    pub fn structured(&self) -> Option<String> {
        self.0.borrow().structured.clone()
    }

    pub fn set_structured(&self, value: Option<&str>) -> Result<(), String> {
        self.0.borrow_mut().structured = value.map(String::from);
        Ok(())
    }

    pub fn part(&self, name: &str) -> Option<String> {
        self.0.borrow().parts.get(name).cloned()
    }

    pub fn set_part(&self, name: &str, value: &str) {
        self.0.borrow_mut().parts.insert(name.into(), value.into());
    }

    pub fn remove_part(&self, name: &str) {
        self.0.borrow_mut().parts.remove(name);
    }

    pub fn part_names(&self) -> Vec<String> {
        self.0.borrow().parts.keys().cloned().collect()
    }
}

fn join_lines(first: &str, second: &str) -> String {
    let separator = if first.is_empty() || second.is_empty() { "" } else { "\n" };
    format!("{first}{separator}{second}")
}
