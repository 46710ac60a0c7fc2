//! Values that must not get out. Needs `secrets`.

use crate::Reply;
pub use crate::host::secrets::{conceal, names, reveal};

/// What stands where a secret was.
pub const MASK: &str = "[redacted]";

/// Masks all known secrets in a reply's content and parts.
pub fn scrub(reply: &Reply) -> Result<(), String> {
    crate::host::secrets::scrub(&reply.raw)
}

/// A text with all known secrets masked. Do this before cutting or escaping it, which would hide them.
pub fn masked(text: &str) -> Result<String, String> {
    let holder = Reply::new(text);
    scrub(&holder).map(|()| holder.text())
}
