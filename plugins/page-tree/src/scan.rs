//! Scans of a whole page. In WebAssembly the standard library's go a byte or four at a time.

/// The text before and after the first `byte`, which must be ASCII.
pub fn split_at_first(text: &str, byte: u8) -> Option<(&str, &str)> {
    memchr::memchr(byte, text.as_bytes()).map(|at| (&text[..at], &text[at + 1..]))
}

/// The first line with its newline, which is empty only if the text is.
pub fn first_line(text: &str) -> &str {
    memchr::memchr(b'\n', text.as_bytes()).map_or(text, |at| &text[..=at])
}

/// Every line, with its newline.
pub fn whole_lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let line = first_line(text);
        text = &text[line.len()..];
        (!line.is_empty()).then_some(line)
    })
}

pub fn contains(text: &str, part: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

pub fn is_same_text(one: &str, other: &str) -> bool {
    memchr::arch::all::is_equal(one.as_bytes(), other.as_bytes())
}
