//! The names of the hints that the built-in plugins set and read, for [`crate::Call::hint`].
//!
//! A name without a version means the same as that name with `@1`.

/// From the host: text that it will put in front of the reply, and that a budget must allow for.
pub const NOTICE: &str = "notice@1";

/// When the call times out, as decimal text. Set it to bring [`crate::Call::deadline`] forward.
pub const DEADLINE: &str = "deadline@1";

/// For the host: how far a call of several steps has come, which it says if the call times out.
pub const PROGRESS: &str = "progress@1";

/// With any value: nobody will read the page after this call, so no snapshot is taken.
pub const NO_SNAPSHOT: &str = "no-snapshot@1";

/// With any value: a plugin further out shows the [`crate::parts::TREE`], so the text need not hold it.
pub const RENDERS_PAGE: &str = "renders-page@1";

/// With any value: the page has not changed since it was last read. It is only advice, since
/// `page` finds that out by itself.
pub const UNCHANGED: &str = "unchanged@1";

/// What [`crate::browser::changes`] said just before this look. It comes back in [`crate::parts::Freshness`].
pub const CHANGES: &str = "changes@1";

/// A JSON array of targets. `page` answers with [`crate::parts::Resolved`], and the call does not run.
pub const RESOLVE_TARGETS: &str = "resolve-targets@1";

/// On a look, in milliseconds: all of the page is read again if that was last done longer ago.
pub const MAX_AGE: &str = "max-age@1";

/// With any value: the targets mean whatever they fit now, as those of a replayed step do, and not
/// what the agent was last told.
pub const FRESH_TARGETS: &str = "fresh-targets@1";

/// In milliseconds: more input follows this one, so its effects are waited for no longer than that.
pub const BRIEF_WAIT: &str = "brief-wait@1";

/// On a look, as JSON: the `tool` and `arguments` of a call. The answer is a [`crate::preview::Preview`].
pub const PREVIEW: &str = "preview@1";

/// A JSON array of the marks of a preview's elements. The call acts on no others.
pub const BOUND: &str = "bound@1";

/// For the host: what the call acts on, in words, for its questions about held requests.
pub const ELEMENT: &str = "element@1";
