//! Remembers which navigation the agent has been shown on which site.

use pwproxy_sdk::kv::{self, Scope};
use url_parts::Url;

const KEY: &str = "navigation@1";

/// The oldest are forgotten beyond this many, and are then simply shown again.
const MAX_BLOCKS: usize = 64;

/// Hosts, each with the name of a block of navigation. It is read from the store once.
#[derive(Default)]
pub struct SeenNavigation(Option<Vec<(String, u64)>>);

impl SeenNavigation {
    pub fn on(&mut self, url: &str) -> Vec<u64> {
        self.blocks()
            .iter()
            .filter(|(site, _)| site == Url::split(url).host())
            .map(|&(_, name)| name)
            .collect()
    }

    pub fn add(&mut self, url: &str, names: &[u64]) {
        let known = self.on(url);
        let blocks = self.blocks();
        let before = blocks.len();
        blocks.extend(
            names
                .iter()
                .filter(|name| !known.contains(name))
                .map(|&name| (Url::split(url).host().into(), name)),
        );
        if blocks.len() > before {
            blocks.drain(..blocks.len().saturating_sub(MAX_BLOCKS));
            // Without a store this is still remembered for as long as the instance lives.
            _ = kv::save(Scope::Session, KEY, blocks);
        }
    }

    fn blocks(&mut self) -> &mut Vec<(String, u64)> {
        self.0
            .get_or_insert_with(|| kv::load(Scope::Session, KEY).ok().flatten().unwrap_or_default())
    }
}
