//! A tool call on its way inward.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use uuid::Uuid;

use super::{Grants, Numbers};

pub type JsonObject = serde_json::Map<String, serde_json::Value>;

/// Work that upstream does around every action, unless a plugin does it instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Chore {
    Wait,
    Snapshot,
    ConsoleLog,
}

#[derive(Clone)]
pub struct Call {
    pub id: Uuid,
    pub parent: Option<Uuid>,
    pub tool: Arc<str>,
    pub arguments: Arc<JsonObject>,
    pub hints: BTreeMap<String, Arc<str>>,
    pub taken_over: Vec<Chore>,
    /// The grants of each plugin that made or changed this call, or one that it was derived from.
    pub makers: Vec<Arc<Grants>>,
    /// Those of the client that sent it.
    pub numbers: Option<Arc<Numbers>>,
    /// What that client calls itself.
    pub caller: Option<Arc<str>>,
}

impl Call {
    pub fn new(tool: &str, mut arguments: JsonObject) -> Self {
        // Upstream reads `_meta` among the arguments as orders: another workspace, another format.
        arguments.shift_remove("_meta");
        Self {
            id: Uuid::new_v4(),
            parent: None,
            tool: tool.into(),
            arguments: Arc::new(arguments),
            hints: BTreeMap::new(),
            taken_over: Vec::new(),
            makers: Vec::new(),
            numbers: None,
            caller: None,
        }
    }

    /// A new call, made on this one's behalf.
    pub fn derive(&self, tool: &str, arguments: JsonObject) -> Self {
        Self {
            parent: Some(self.id),
            taken_over: self.taken_over.clone(),
            makers: self.makers.clone(),
            numbers: self.numbers.clone(),
            ..Self::new(tool, arguments)
        }
    }

    /// The same call, with another tool or other arguments.
    pub fn rewrite(&self, tool: &str, arguments: JsonObject) -> Self {
        Self {
            id: self.id,
            parent: self.parent,
            hints: self.hints.clone(),
            ..self.derive(tool, arguments)
        }
    }

    /// A hint without a version is at its first, and is kept under its bare name.
    pub fn hint_key(name: &str) -> &str {
        name.strip_suffix("@1").unwrap_or(name)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.id == other.id
            && self.tool == other.tool
            && (Arc::ptr_eq(&self.arguments, &other.arguments) || self.arguments == other.arguments)
    }
}
