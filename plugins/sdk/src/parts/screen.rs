//! What `page` learns from the layout.

use serde::{Deserialize, Serialize};

use super::Part;

/// What a person sees of the [`super::TREE`] beside it. A ref is given by its number: 12 for `e12`.
///
/// There is none if the tree is upstream's snapshot, which says nothing of the layout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Screen {
    /// The nodes that are at least partly in the viewport. A text goes by its parent.
    pub in_view: Vec<u64>,
    /// Those of them that lie under something else.
    pub covered: Vec<u64>,
    /// Whether that stands over the whole window, and so over what is off screen too.
    pub is_modal: bool,
    /// How far the page is scrolled.
    pub page: Scrolled,
    /// What has scrolled since the agent was last told, or was asked to.
    pub scrolled: Option<Scrolled>,
    /// Texts that have come and gone since then.
    pub passed: Vec<String>,
    /// Nodes whose colours, picture or place have changed since then.
    pub restyled: Vec<Restyled>,
}

/// The pixels that lie beyond each edge of the window or a pane, and its own height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scrolled {
    /// None for the page.
    pub pane: Option<u64>,
    pub above: u32,
    pub below: u32,
    pub left: u32,
    pub right: u32,
    pub height: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Restyled {
    pub id: u64,
    /// Such as `+.selected` or `left: 40px`. It is text from the page.
    pub how: String,
}

impl Part for Screen {
    const NAME: &'static str = "screen@1";
}
