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
#[serde(rename_all = "camelCase")]
pub struct Pinned {
    pub version: &'static str,
    pub flags: BTreeMap<&'static str, Values>,
    /// The environment variables that stand for flags.
    pub variables: Vec<&'static str>,
    /// The type of each key of an INI config.
    pub ini_types: BTreeMap<&'static str, &'static str>,
    pub devices: Vec<&'static str>,
    tools: Vec<&'static RawValue>,
    capabilities: BTreeMap<&'static str, Vec<&'static RawValue>>,
}

pub static PINNED: LazyLock<Pinned> = LazyLock::new(|| {
    serde_json::from_str(include_str!("pinned.json")).expect("pinned.json is generated")
});

impl Pinned {
    /// The tool list as JSON, with every capability.
    pub fn every_tool(&self) -> String {
        self.tools(&Vec::from_iter(self.capabilities.keys().copied()).join(","))
    }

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
