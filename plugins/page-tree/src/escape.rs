//! Page text, into and out of quotes.

use std::borrow::Cow;
use std::fmt::Write;

/// Decodes a name or a value as the snapshot prints it.
pub(crate) fn decode(raw: &str, in_single_quotes: bool) -> Cow<'_, str> {
    let text = match raw.strip_prefix('"') {
        Some(rest) => unescape(rest.strip_suffix('"').unwrap_or(rest)),
        None => raw.into(),
    };
    if in_single_quotes && text.contains("''") { text.replace("''", "'").into() } else { text }
}

fn unescape(raw: &str) -> Cow<'_, str> {
    if !raw.contains('\\') {
        return raw.into();
    }
    let mut text = String::with_capacity(raw.len());
    let mut chars = raw.chars();
    while let Some(char) = chars.next() {
        text.push(match (char == '\\').then(|| chars.next()).flatten() {
            None => char,
            Some('b') => '\u{8}',
            Some('f') => '\u{c}',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some(kind @ ('x' | 'u')) => {
                let digits: String = chars.by_ref().take(if kind == 'x' { 2 } else { 4 }).collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32).unwrap_or('\u{fffd}')
            }
            Some(other) => other,
        });
    }
    text.into()
}

/// Page text made safe for one line of a reply: it can neither start a line nor pass for a ref.
pub fn inert(text: &str) -> Cow<'_, str> {
    let breaks = |char: char| char.is_control() || matches!(char, '\u{2028}' | '\u{2029}');
    if !text.contains(breaks) && !text.contains("[ref=") {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for char in text.chars() {
        match char {
            '\n' => safe.push_str("\\n"),
            '=' if safe.ends_with("[ref") => safe.push_str("\\="),
            _ if breaks(char) => safe.push(' '),
            _ => safe.push(char),
        }
    }
    safe.into()
}

/// [`inert`] text in double quotes.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", inert(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// At most `max_bytes` of the text, cut between characters, and an ellipsis if there was more.
pub fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes.saturating_add('…'.len_utf8()) {
        return text.into();
    }
    format!("{}…", text[..text.floor_char_boundary(max_bytes)].trim_end()).into()
}

/// Text in a form that can replace the bytes of [`crate::Node::value_span`].
pub fn yaml_value(text: &str) -> String {
    let mut value = String::from('"');
    for char in text.chars() {
        match char {
            '"' | '\\' => value.extend(['\\', char]),
            _ if char.is_control() => _ = write!(value, "\\x{:02x}", u32::from(char)),
            _ => value.push(char),
        }
    }
    value + "\""
}
