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

/// A hint, with any value, that the page has not changed since its last snapshot, which will do.
pub const UNCHANGED_HINT: &str = "unchanged";

/// A hint: what [`crate::browser::changes`] said just before this look, so nobody need ask again.
pub const CHANGES_HINT: &str = "changes";

/// A hint that asks `page` for [`Resolved`] and nothing else: the call does not run. Its value is a
/// JSON array of targets.
pub const RESOLVE_HINT: &str = "resolve-targets";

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

/// How long the [`TREE`] beside it holds. Without this part, the tree may be out of date at once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Freshness {
    /// The tree is current while [`crate::browser::changes`] gives this token.
    pub token: String,
    /// Whether it is an earlier snapshot, used again because of [`UNCHANGED_HINT`].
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
}

impl Part for Look {
    const NAME: &'static str = "look@1";
}

/// The answer to [`RESOLVE_HINT`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resolved {
    /// For each target: upstream's ref, a selector unchanged, or none if it would be refused.
    pub targets: Vec<Option<String>>,
}

impl Part for Resolved {
    const NAME: &'static str = "resolved@1";
}

/// A call was refused because of a target. Nothing was done to that target, so it is safe to try
/// again; of a form, the fields before it may have been filled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refused {
    /// A JSON pointer to the argument, such as `/target` or `/fields/1/target`.
    pub pointer: String,
    pub reason: Refusal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Refusal {
    /// The ref was never given out, or a selector holds a ref.
    Invalid,
    /// The ref is from another document, tab or browser.
    Elsewhere,
    /// The ref's element has left the page, or now stands for something else.
    Stale,
    /// No element fits the description.
    NoMatch,
    /// More than one element fits.
    Ambiguous,
}

impl Part for Refused {
    const NAME: &'static str = "refused@1";
}

/// The elements that a call named by ref or by description. Selectors are not listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Targets {
    pub targets: Vec<Target>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Target {
    /// A JSON pointer to the argument.
    pub pointer: String,
    /// The ref that was acted on.
    pub reference: String,
    /// A target that finds it again in another session, such as `button "Delete" in row "Alice"`.
    /// The `element-identity` library parses it into role, name and context. There is none for an
    /// element that cannot be told from another.
    pub description: Option<String>,
}

impl Part for Targets {
    const NAME: &'static str = "targets@1";
}
