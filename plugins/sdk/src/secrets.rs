//! Values that must not get out. Needs `secrets`.

pub use crate::host::masking::set_patterns;
pub use crate::host::secrets::{conceal, names, reveal};
use crate::{Call, Reply, Value};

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

/// A call's arguments with all known secrets masked. It needs no grant. A password that the call types
/// is known only once the call has run.
pub fn masked_arguments(call: &Call) -> Value {
    serde_json::from_str(&crate::host::masking::arguments(&call.raw)).unwrap_or_default()
}
