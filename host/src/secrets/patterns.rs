//! Kinds of text that are masked wherever they turn up, such as email addresses.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use regex::{Regex, RegexBuilder};

use super::MASK;
use crate::text;

const MOST_PATTERNS: usize = 100;
const MOST_COMPILED_BYTES: usize = 2 << 20;

/// What replies are built of. A pattern that fits this would leave the agent nothing to work with.
const STRUCTURE: &str = "- button [ref=e12]\nref_id: 1a2b3c4d";

#[derive(Clone)]
pub struct Patterns(Vec<Regex>);

impl Patterns {
    /// The error has the index of the one at fault.
    pub fn compile(patterns: &[String]) -> Result<Self, (usize, String)> {
        if patterns.len() > MOST_PATTERNS {
            return Err((MOST_PATTERNS, format!("There can be {MOST_PATTERNS} patterns at most.")));
        }
        let compiled = patterns.iter().enumerate().map(|(index, pattern)| {
            compile(pattern)
                .map_err(|why| (index, format!("{:?} {why}.", text::clip(pattern, 100))))
        });
        compiled.collect::<Result<_, _>>().map(Self)
    }

    pub fn find_in(&self, text: &str) -> Vec<Range<usize>> {
        // In JSON, the `n` of an escaped line end would join the word after it.
        let is_escaped = !self.0.is_empty() && text.contains('\\');
        let spaced =
            is_escaped.then(|| text.replace("\\n", "  ").replace("\\r", "  ").replace("\\t", "  "));
        let texts = || [text].into_iter().chain(spaced.as_deref());
        let matches =
            self.0.iter().flat_map(|pattern| texts().flat_map(|text| pattern.find_iter(text)));
        let mut found: Vec<_> = matches.map(|it| it.range()).filter(|it| !it.is_empty()).collect();
        if !self.0.is_empty() && text.contains(['%', '+']) {
            found.extend(self.find_encoded(text));
        }
        found
    }

    /// The pieces of addresses and forms that fit once they are decoded.
    fn find_encoded(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let pieces = text.split(|it: char| it.is_whitespace() || "/?&=#\"'<>()[]\\".contains(it));
        let fits = |piece: &str| {
            let fits = |text: &str| self.0.iter().any(|pattern| pattern.is_match(text));
            let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
            fits(&decoded(piece)) || fits(&decoded(&piece.replace('+', " ")))
        };
        pieces.filter(move |piece| piece.contains(['%', '+']) && fits(piece)).map(|piece| {
            let start = piece.as_ptr().addr() - text.as_ptr().addr();
            start..start + piece.len()
        })
    }
}

fn compile(pattern: &str) -> Result<Regex, String> {
    // It would compile, and mask nothing.
    if pattern.contains('\u{8}') {
        return Err(r"has a backspace, which \b is in double quotes. Use single quotes".into());
    }
    let compiled =
        RegexBuilder::new(pattern).size_limit(MOST_COMPILED_BYTES).build().map_err(|error| {
            let said = error.to_string();
            let cause = said.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("is not a regular expression: {}", cause.trim_end_matches('.'))
        })?;
    match [MASK, STRUCTURE, ""].into_iter().any(|own| compiled.is_match(own)) {
        true => {
            Err("fits too much: it would mask refs, or pwproxy's own words. Make it narrower"
                .into())
        }
        false => Ok(compiled),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::Secrets;

    #[test]
    fn a_match_is_masked_in_an_address_too() {
        let secrets = Secrets::default();
        let patterns = [r"\w+@\w+\.test", r"\b\d{3} \d{4}"].map(String::from);
        secrets.set_patterns(&"p".into(), Patterns::compile(&patterns).unwrap());
        assert_eq!(
            secrets.scrub("é ann@a.test /find?to=bob%40b.test&tel=555+0100&n=5%25"),
            "é [redacted] /find?to=[redacted]&tel=[redacted]&n=5%25"
        );
        assert_eq!(secrets.scrub(r#""Tel:\n555 0100""#), r#""Tel:\n[redacted]""#);
        secrets.keep_patterns(|_| false);
        assert_eq!(secrets.scrub("ann@a.test"), "ann@a.test");
    }

    #[test]
    fn a_broken_or_greedy_pattern_is_refused() {
        for pattern in ["(", "(?<=a)b", r"\d+", "x*", "", r"(\w{500}){500}", "\u{8}id[0-9]"] {
            let given = ["a@b".into(), pattern.into()];
            assert_eq!(
                Patterns::compile(&given).err().map(|(index, _)| index),
                Some(1),
                "{pattern}"
            );
        }
    }
}
