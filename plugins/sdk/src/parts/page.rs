//! What `page` learns about the page.

use serde::{Deserialize, Serialize};

use super::Part;

/// The whole page as plain text: upstream's snapshot format, with pwproxy's refs.
pub const TREE: &str = "tree@1";

/// The Playwright code that upstream ran, as plain text.
pub const CODE: &str = "code@1";

/// The page after a call. A [`TREE`] comes with it, unless a dialog blocks the page or none was wanted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    /// Names the top document. A load or a switch of tab changes it; a client-side route does not.
    pub document: String,
    pub url: String,
    pub title: String,
    pub http_status: Option<u16>,
}

impl Part for Page {
    const NAME: &'static str = "page@1";
}

/// How long the [`TREE`] beside it holds, for a look with [`crate::hints::CHANGES`]. Without this part, the tree may be out of date at once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Freshness {
    /// The tree is current while [`crate::browser::changes`] gives this token.
    pub token: String,
    /// Whether nothing had changed, so that it is the earlier tree again.
    pub reused: bool,
}

impl Part for Freshness {
    const NAME: &'static str = "freshness@1";
}

/// Asks the plugins further out to show the page afresh, in place of a diff.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    /// Only the subtree of this ref.
    pub target: Option<String>,
    /// Only this many levels.
    pub depth: Option<usize>,
    /// Only what matches: text, or `/regex/`.
    pub search: Option<String>,
    /// At most this many matches.
    pub max_results: Option<usize>,
    /// Only as much of the target as a first view would show.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub brief: bool,
}

impl Part for Look {
    const NAME: &'static str = "look@1";
}
