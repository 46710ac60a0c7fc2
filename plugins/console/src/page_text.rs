//! Makes a page's text fit for a reply.
//!
//! The host masks secrets when the reply leaves, but it could not recognise one that was cut or
//! escaped. So text is masked here before either is done to it.

use std::borrow::Cow;

use page_tree::{clip, inert};
use pwproxy_sdk::secrets;

pub fn masked(text: &str) -> String {
    secrets::masked(text).unwrap_or_else(|_| secrets::MASK.into())
}

/// The text on one line, with a count of the bytes past `max_bytes` in their place.
pub fn one_line(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes && matches!(inert(text), Cow::Borrowed(_)) {
        return text.into();
    }
    let masked = masked(text);
    let whole = inert(&masked);
    match clip(&whole, max_bytes) {
        Cow::Borrowed(fits) => fits.to_owned().into(),
        Cow::Owned(start) => {
            format!("{start} (+{} bytes)", whole.len() + '…'.len_utf8() - start.len()).into()
        }
    }
}

/// Adds a line, continued over several if it is longer than `max_bytes`. A page of the reply then
/// never ends in mid-line, which would let the page's text start a line of the next one.
pub fn push_wrapped(text: &mut String, line: &str, max_bytes: usize) {
    const CONTINUED: &str = "  + ";
    let line = if line.len() > max_bytes { Cow::Owned(masked(line)) } else { line.into() };
    let (mut rest, mut room) = (&*line, max_bytes);
    loop {
        let (head, tail) = rest.split_at(rest.floor_char_boundary(room));
        text.extend([head, "\n"]);
        if tail.is_empty() {
            return;
        }
        text.push_str(CONTINUED);
        (rest, room) = (tail, max_bytes - CONTINUED.len());
    }
}
