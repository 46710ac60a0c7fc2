//! The words that pwproxy's replies are made of. To mask one would garble every reply.
//!
//! They are the constant strings of the built-in plugins, so no list of them can fall behind.

use std::sync::LazyLock;

use wasmparser::{Parser, Payload};

use super::SHORTEST_MASKED;
use crate::embedded;

static WORDING: LazyLock<String> = LazyLock::new(|| {
    let mut wording = String::new();
    for component in embedded::builtin_names().filter_map(embedded::builtin) {
        add_strings(&component, &mut wording);
    }
    wording
});

pub fn includes(value: &str) -> bool {
    // Among the constants are tables such as `0123456789abcdef`, which no reply shows.
    let is_code =
        value.chars().all(char::is_alphanumeric) && value.contains(|c: char| c.is_ascii_digit());
    !is_code && WORDING.contains(value)
}

fn add_strings(component: &[u8], wording: &mut String) {
    for payload in Parser::new(0).parse_all(component).map_while(Result::ok) {
        let Payload::DataSection(segments) = payload else { continue };
        let chunks =
            segments.into_iter().map_while(Result::ok).flat_map(|it| it.data.utf8_chunks());
        let strings = chunks.flat_map(|chunk| chunk.valid().split(char::is_control));
        for string in strings.filter(|string| string.len() >= SHORTEST_MASKED) {
            wording.extend([string, "\n"]);
        }
    }
}
