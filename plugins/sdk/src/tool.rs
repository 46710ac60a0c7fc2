//! An entry of the tool list.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// An MCP tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(rename = "inputSchema")]
    pub input_schema: Value,
    /// Every other field, such as `annotations`, `outputSchema` and `_meta`.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl Tool {
    /// Whether its manifest marks it `rare`: one that need not take room in the client's list.
    pub fn is_rare(&self) -> bool {
        self.rest.get("_meta").is_some_and(|meta| meta["pwproxy/rare"] == true)
    }
}
