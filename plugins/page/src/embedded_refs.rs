//! Finds refs inside selectors and code, where they would not be mapped to upstream's.

/// Whether a selector, a locator or code would have upstream look a ref up by its own numbers.
pub fn holds_ref(text: &str) -> bool {
    let plain: String =
        unescape(text).chars().filter(|it| !it.is_whitespace() && *it != '_').collect();
    let plain = plain.to_ascii_lowercase();
    ["aria-ref=", "getbyref(", "pwproxy-node="].iter().any(|it| plain.contains(it))
}

/// Locators are read as source code, so `\x2d` is a hyphen. Nested selectors are escaped again.
fn unescape(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (digits, rest) = match piece.as_bytes() {
            [b'u', b'{', ..] => piece[2..].split_once('}'),
            [b'u', ..] => piece[1..].split_at_checked(4),
            [b'x', ..] => piece[1..].split_at_checked(2),
            _ => None,
        }
        .unwrap_or(("", piece));
        plain.extend(u32::from_str_radix(digits, 16).ok().and_then(char::from_u32));
        plain.push_str(rest);
    }
    plain
}
