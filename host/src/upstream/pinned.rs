//! What the pinned Playwright MCP says about itself, as recorded by scripts/pin-upstream.js.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Values {
    None,
    One,
    Many,
}

#[derive(Deserialize)]
pub struct Pinned {
    pub version: &'static str,
    pub flags: BTreeMap<&'static str, Values>,
    tools: Vec<&'static RawValue>,
    capabilities: BTreeMap<&'static str, Vec<&'static RawValue>>,
}

pub static PINNED: LazyLock<Pinned> = LazyLock::new(|| {
    serde_json::from_str(include_str!("pinned.json")).expect("pinned.json is generated")
});

impl Pinned {
    /// The tool list as JSON, given the value of `--caps`.
    pub fn tools(&self, caps: &str) -> String {
        let wanted = |name: &str| caps.split(',').any(|cap| cap.trim() == name);
        let added =
            self.capabilities.iter().filter(|(name, _)| wanted(name)).flat_map(|(_, tools)| tools);
        format!(
            "[{}]",
            self.tools.iter().chain(added).map(|tool| tool.get()).collect::<Vec<_>>().join(",")
        )
    }
}
