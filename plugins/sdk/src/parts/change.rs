//! What `diff` says about the page.

/// What a call changed on the page, as plain text for the agent. It may be empty.
///
/// `diff` sets it, in place of appending the text, under [`crate::hints::RENDERS_PAGE`]. A reply with
/// a [`super::TREE`] and without it is shown as a first view.
pub const CHANGE: &str = "change@1";
