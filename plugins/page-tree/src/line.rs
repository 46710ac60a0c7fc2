//! Splits one line of a snapshot: `- role "name" [attribute] [ref=e1]: value`.

use std::ops::Range;

/// Where the pieces of a line are, in bytes from its start.
#[derive(Clone, Debug)]
pub(crate) struct Pieces {
    pub indent: usize,
    /// Whether all before the value is in YAML's single quotes, inside which `'` is doubled.
    pub quoted: bool,
    pub role: Range<usize>,
    /// With its quotes, or empty.
    pub name: Range<usize>,
    pub attributes: Range<usize>,
    /// With its quotes, if it has any, or empty.
    pub value: Range<usize>,
}

/// The span of a line's own ref: the `e12` of `[ref=e12]`.
///
/// A name or a value that imitates a ref is never taken for one.
pub fn ref_span(line: &str) -> Option<Range<usize>> {
    ref_within(line, split(line)?.attributes)
}

/// The line of a snapshot whose own ref this is, found without parsing the rest.
pub fn line_with_ref<'a>(tree: &'a str, reference: &str) -> Option<&'a str> {
    let marked = format!("[ref={reference}]");
    memchr::memmem::find_iter(tree.as_bytes(), &marked).find_map(|at| {
        let start = memchr::memrchr(b'\n', &tree.as_bytes()[..at]).map_or(0, |end| end + 1);
        let line = crate::scan::first_line(&tree[start..]).trim_end();
        ref_span(line).filter(|span| line[span.clone()] == *reference).map(|_| line)
    })
}

pub(crate) fn ref_within(line: &str, attributes: Range<usize>) -> Option<Range<usize>> {
    let bytes = &line.as_bytes()[..attributes.end];
    let mut at = attributes.start;
    loop {
        at += position(&bytes[at..], b'[')? + 1;
        if bytes[at..].starts_with(b"ref=") {
            let start = at + 4;
            return position(&bytes[start..], b']')
                .filter(|&size| size > 0)
                .map(|size| start..start + size);
        }
    }
}

/// `None` for a line that is not a list item.
pub(crate) fn split(line: &str) -> Option<Pieces> {
    let bytes = line.as_bytes();
    let indent = bytes.iter().position(|&byte| byte != b' ')?;
    if !bytes[indent..].starts_with(b"- ") {
        return None;
    }
    let quoted = bytes.get(indent + 2) == Some(&b'\'');
    let start = indent + 2 + usize::from(quoted);
    let end = if quoted { quoted_key_end(bytes, start) } else { plain_key_end(bytes, start) };
    let key = &bytes[..end];
    let role_end = position(&key[start..], b' ').map_or(end, |size| start + size);
    let name_start = (role_end + 1).min(end);
    let name_end = name_end(key, name_start);
    let colon = (end + usize::from(quoted)).min(bytes.len());
    let value_start = if bytes[colon..].starts_with(b": ") { colon + 2 } else { bytes.len() };
    Some(Pieces {
        indent,
        quoted,
        role: start..role_end,
        name: name_start..name_end,
        attributes: name_end..end,
        value: value_start..bytes.len(),
    })
}

/// A key that holds a colon before a space would have been quoted, so the first one ends it.
fn plain_key_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(size) = position(&bytes[at..], b':') {
        at += size + 1;
        if bytes.get(at).is_none_or(|&next| next == b' ') {
            return at - 1;
        }
    }
    bytes.len()
}

fn quoted_key_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(size) = position(&bytes[at..], b'\'') {
        if bytes.get(at + size + 1) != Some(&b'\'') {
            return at + size;
        }
        at += size + 2;
    }
    bytes.len()
}

fn name_end(key: &[u8], start: usize) -> usize {
    match key.get(start) {
        Some(b'"') => {
            let mut at = start + 1;
            while at < key.len() && key[at] != b'"' {
                at += if key[at] == b'\\' { 2 } else { 1 };
            }
            (at + 1).min(key.len())
        }
        // Older versions print a name such as `/docs/` bare. No attribute holds a slash.
        Some(b'/') => key.iter().rposition(|&byte| byte == b'/').map_or(start, |last| last + 1),
        _ => start,
    }
}

fn position(bytes: &[u8], wanted: u8) -> Option<usize> {
    memchr::memchr(wanted, bytes)
}
