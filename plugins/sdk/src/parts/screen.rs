//! What `page` learns from the layout.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Part;

/// Where the nodes of the [`super::TREE`] beside it stand. A ref is given by its number: 12 for `e12`.
///
/// There is none if the tree is upstream's snapshot, which says nothing of the layout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Screen {
    /// The nodes that are at least partly in the viewport. A text goes by its parent.
    pub in_view: Vec<u64>,
    /// Those of them that lie under something else, each with the node that covers it.
    pub covered: BTreeMap<u64, u64>,
    /// How far the page is scrolled.
    pub page: Scrolled,
    /// The same for the panes and frames in view that scroll.
    pub panes: BTreeMap<u64, Scrolled>,
    /// For a node whose colours, picture or place have changed, how often that has been seen.
    /// The pointer and the focus alone change nothing here.
    pub repaints: BTreeMap<u64, u32>,
    /// Texts that appeared and went again since the page was last read.
    pub passed: Vec<String>,
}

/// The pixels that lie beyond each edge of a window or pane, and its own height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scrolled {
    pub above: u32,
    pub below: u32,
    pub left: u32,
    pub right: u32,
    pub height: u32,
}

impl Part for Screen {
    const NAME: &'static str = "screen@1";
}
