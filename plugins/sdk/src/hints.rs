//! The names of the hints that the built-in plugins set and read, for [`crate::Call::hint`].

/// From the host: text that it will put in front of the reply, and that a budget must allow for.
pub const NOTICE: &str = "notice";

/// From the host: when the call times out, as decimal text to compare with [`crate::session::now`].
pub const DEADLINE: &str = "deadline";

/// For the host: how far a call of several steps has come, which it says if the call times out.
pub const PROGRESS: &str = "progress";

/// With any value: nobody will read the page after this call, so no snapshot is taken.
pub const NO_SNAPSHOT: &str = "no-snapshot";

/// With any value: a plugin further out shows the [`crate::parts::TREE`], so the text need not hold it.
pub const RENDERS_PAGE: &str = "renders-page";

/// With any value: the page has not changed since it was last read. It is only advice, since
/// `page` finds that out by itself.
pub const UNCHANGED: &str = "unchanged";

/// What [`crate::browser::changes`] said just before this look. It comes back in [`crate::parts::Freshness`].
pub const CHANGES: &str = "changes";

/// A JSON array of targets. `page` answers with [`crate::parts::Resolved`], and the call does not run.
pub const RESOLVE_TARGETS: &str = "resolve-targets";

/// On a look, in milliseconds: all of the page is read again if that was last done longer ago.
pub const MAX_AGE: &str = "max-age@1";

/// With any value: the targets mean whatever they fit now, as those of a replayed step do, and not
/// what the agent was last told.
pub const FRESH_TARGETS: &str = "fresh-targets@1";

/// In milliseconds: more input follows this one, so its effects are waited for no longer than that.
pub const BRIEF_WAIT: &str = "brief-wait@1";
