//! What `page` learns about the page.

use serde::{Deserialize, Serialize};

use super::Part;

/// The whole page as plain text: upstream's snapshot format, with pwproxy's refs.
pub const TREE: &str = "tree@1";

/// The Playwright code that upstream ran, as plain text.
pub const CODE: &str = "code@1";

/// A hint, with any value, that nobody will read the page after this call, so no snapshot is taken.
pub const NO_SNAPSHOT_HINT: &str = "no-snapshot";

/// A hint, with any value, that a plugin further out shows the [`TREE`], so the text need not hold it.
pub const RENDERS_PAGE_HINT: &str = "renders-page";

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
}

impl Part for Look {
    const NAME: &'static str = "look@1";
}
