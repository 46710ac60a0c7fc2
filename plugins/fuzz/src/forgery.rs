//! What page text must never become in a reply.

/// Text split wherever a reader may see a new line.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'])
}

/// Fails if a line passes for a section of upstream's, or for an id line of pwproxy's.
#[track_caller]
pub fn assert_starts_no_line(text: &str) {
    let is_ours = |line: &&str| {
        ["### ", "ref_id:", "session_id:"].iter().any(|start| line.trim_start().starts_with(start))
    };
    assert_eq!(lines(text).find(is_ours), None, "in {text:?}");
}
