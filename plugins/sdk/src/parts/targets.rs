//! What `page` and `heal` say about the elements that a call names.

use serde::{Deserialize, Serialize};

use super::Part;

/// The answer to [`crate::hints::RESOLVE_TARGETS`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resolved {
    /// For each target: what upstream takes for it, a selector unchanged, or none if it would be refused.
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
    /// What the element is about has changed without the agent's knowing.
    Changed,
    /// The element is covered, disabled or out of sight, or cannot do what was asked.
    Unready,
    /// It is not the element that a policy was shown: see [`crate::preview`].
    Unforeseen,
    /// A reason that only a later version knows.
    #[serde(other)]
    Other,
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
