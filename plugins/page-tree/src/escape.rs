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

/// If the text starts with `quote`: what stands before the next one that is not escaped, and after it.
pub fn split_quoted(text: &str, quote: char) -> Option<(&str, &str)> {
    let mut is_escaped = false;
    text.strip_prefix(quote)?.split_once(|char| {
        let ends = char == quote && !is_escaped;
        is_escaped = char == '\\' && !is_escaped;
        ends
    })
}

/// Reads the backslash escapes that JSON, JavaScript and YAML share. Any other stands for its character.
pub fn unescape(raw: &str) -> Cow<'_, str> {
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

/// Whatever some reader takes for the end of a line.
const LINE_BREAKS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

fn is_unprintable(char: char) -> bool {
    char.is_control() || LINE_BREAKS.contains(&char)
}

/// Page text made safe for one line of a reply: it can neither start a line nor pass for a ref.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) && !text.contains("[ref=") {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for char in text.chars() {
        match char {
            '\n' => safe.push_str("\\n"),
            '\t' => safe.push_str("\\t"),
            '=' if safe.ends_with("[ref") => safe.push_str("\\="),
            _ if is_unprintable(char) => safe.push(' '),
            _ => safe.push(char),
        }
    }
    safe.into()
}

/// Text of several lines, changed only where it would pass for a section, an id line or a ref.
pub fn defuse(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive(LINE_BREAKS) {
        if reply_budget::starts_like_ours(line) {
            safe.push('\\');
        }
        safe.push_str(line);
    }
    if safe.contains("[ref=") { safe.replace("[ref=", "[ref\\=") } else { safe }
}

/// [`inert`] text in double quotes.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", inert(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// Like [`quote`], but nothing is lost: [`unescape`] gives the text back.
pub fn quote_exactly(text: &str) -> String {
    inert(&yaml_value(text)).into()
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
            '\n' => value.push_str("\\n"),
            _ if is_unprintable(char) => _ = write!(value, "\\u{:04x}", u32::from(char)),
            _ => value.push(char),
        }
    }
    value + "\""
}
