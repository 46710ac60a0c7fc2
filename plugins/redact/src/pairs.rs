//! Finds named values in URLs and request bodies. It is the name that marks them as secret.

use std::ops::Range;

use pwproxy_sdk::secrets::MASK;

/// No parameter has a longer name, and a limit keeps the search linear.
const MAX_NAME_BYTES: usize = 100;

pub struct Pair {
    /// Where the name starts.
    pub start: usize,
    pub value: Range<usize>,
}

/// Takes all that was found in a text, by every search: a mask may cover the name or the quote that
/// gives another value away, so masked text is not searched again. Values that overlap share a mask.
pub fn mask(text: &str, mut pairs: Vec<Pair>) -> String {
    pairs.sort_by_key(|pair| pair.value.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for Pair { value, .. } in pairs {
        if let Some(between) = text.get(done..value.start) {
            masked.extend([between, MASK]);
        }
        done = done.max(value.end);
    }
    masked + &text[done..]
}

/// `?name=value`, `&name=value` and `#name=value`.
pub fn in_urls(text: &str, is_secret: impl FnMut(&str) -> bool) -> Vec<Pair> {
    encoded(text, |before| before.ends_with(['?', '&', '#']), is_secret)
}

/// A URL-encoded form, whose first pair starts a line.
pub fn in_form(text: &str, is_secret: impl FnMut(&str) -> bool) -> Vec<Pair> {
    encoded(text, |before| before.is_empty() || before.ends_with(['\n', '&']), is_secret)
}

fn encoded(
    text: &str,
    may_follow: impl Fn(&str) -> bool,
    mut is_secret: impl FnMut(&str) -> bool,
) -> Vec<Pair> {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.%[]$:*+".contains(byte);
    let ends_value = |char: char| char.is_whitespace() || "&#\"<>\\".contains(char);
    let mut pairs: Vec<Pair> = Vec::new();
    for (equals, _) in text.match_indices('=') {
        let start =
            equals - text[..equals].bytes().rev().take(MAX_NAME_BYTES).take_while(in_name).count();
        let is_new = pairs.last().is_none_or(|last| last.value.end <= start);
        if is_new
            && may_follow(&text[..start])
            && is_secret(&url_parts::decode(&text[start..equals]))
        {
            let rest = &text[equals + 1..];
            let length = rest.find(ends_value).unwrap_or(rest.len());
            if length > 0 && !rest.starts_with(MASK) {
                pairs.push(Pair { start, value: equals + 1..equals + 1 + length });
            }
        }
    }
    pairs
}

/// `"name": "value"` or `"name": 1234`.
pub fn in_json(text: &str, mut is_secret: impl FnMut(&str) -> bool) -> Vec<Pair> {
    let mut pairs = Vec::new();
    let mut at = 0;
    while let Some(name) = string_from(text, at) {
        at = name.end + 1;
        let Some(rest) = text[at..].trim_start().strip_prefix(':').map(str::trim_start) else {
            continue;
        };
        let start = text.len() - rest.len();
        let value = if rest.starts_with('"') {
            string_from(text, start).unwrap_or_default()
        } else {
            start..start + rest.bytes().take_while(u8::is_ascii_digit).count()
        };
        if !value.is_empty() && is_secret(&text[name.clone()]) {
            pairs.push(Pair { start: name.start, value });
        }
    }
    pairs
}

/// The inside of the next JSON string.
fn string_from(text: &str, at: usize) -> Option<Range<usize>> {
    let quote = at + text[at..].find('"')?;
    let (inside, _) = page_tree::split_quoted(&text[quote..], '"')?;
    Some(quote + 1..quote + 1 + inside.len())
}

/// `; name="name"`, an empty line, and the value on the next.
pub fn in_multipart(text: &str, mut is_secret: impl FnMut(&str) -> bool) -> Vec<Pair> {
    const LEAD: &str = "; name=\"";
    let mut pairs = Vec::new();
    let mut lines = text.split_inclusive('\n').scan(0, |at, line| {
        *at += line.len();
        Some((*at - line.len(), line.trim_end_matches(['\r', '\n'])))
    });
    while let Some((start, line)) = lines.next() {
        let name = line.split_once(LEAD).and_then(|(_, rest)| rest.strip_suffix('"'));
        if name.is_some_and(&mut is_secret)
            && lines.any(|(_, line)| line.is_empty())
            && let Some((at, value)) = lines.next().filter(|(_, value)| !value.is_empty())
        {
            pairs.push(Pair { start, value: at..at + value.len() });
        }
    }
    pairs
}
