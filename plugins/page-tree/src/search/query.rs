//! What to search for: text in any case, or a regular expression between slashes.

use std::ops::Range;

use regex_lite::{Regex, RegexBuilder};

use crate::{clip, quote};

const MAX_QUERY_BYTES: usize = 1000;

/// Matching costs the size of the compiled expression for every byte, so that size is limited.
const MAX_COMPILED_BYTES: usize = 64 * 1024;

pub struct Query {
    source: String,
    matcher: Matcher,
}

enum Matcher {
    /// In lower case.
    Text(String),
    /// Text in quotes, as it was given and as the words inside them.
    Quoted([String; 2]),
    Pattern(Regex),
}

impl Query {
    /// Text, which may be in quotes, `/pattern/` or `/pattern/flags`. Case is ignored unless a pattern starts with `(?-i)`.
    ///
    /// The error is a sentence that is fit for a reply.
    pub fn parse(source: &str) -> Result<Self, String> {
        let source = source.trim();
        if source.is_empty() {
            return Err("There is nothing to search for. Give some text, or a /regex/.".into());
        }
        if source.len() > MAX_QUERY_BYTES {
            return Err(format!(
                "The search is longer than {MAX_QUERY_BYTES} bytes. Search for a part of it."
            ));
        }
        let is_pattern = |&(pattern, flags): &(&str, &str)| {
            !pattern.is_empty()
                && flags.len() <= 3
                && flags.chars().all(|flag| "gimsu".contains(flag))
        };
        let matcher = match source.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')).filter(is_pattern) {
            None => match within_quotes(source) {
                Some(words) => Matcher::Quoted([source, words].map(lower)),
                None => Matcher::Text(lower(source)),
            },
            Some((pattern, flags)) => RegexBuilder::new(pattern)
                .case_insensitive(true)
                .dot_matches_new_line(flags.contains('s'))
                .size_limit(MAX_COMPILED_BYTES)
                .build()
                .map(Matcher::Pattern)
                .map_err(|error| {
                    let source = quote(&clip(&without_case_flag(source), 60));
                    format!("Invalid regex {source}: {error}. Fix it, or leave out the slashes to search for text.")
                })?,
        };
        Ok(Self { source: source.into(), matcher })
    }

    /// Where the first match is.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        self.find_from(text, 0)
    }

    pub(super) fn find_from(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let wanted = match &self.matcher {
            Matcher::Pattern(pattern) => {
                return pattern.find_at(text, from).map(|found| found.range());
            }
            Matcher::Text(wanted) => std::slice::from_ref(wanted),
            Matcher::Quoted(both) => both,
        };
        let haystack = lower(&text[from..]);
        let (at, wanted) = wanted.iter().find_map(|it| Some((haystack.find(it.as_str())?, it)))?;
        // A few letters change their length with their case, so both ends are counted again.
        let mut lowered = 0;
        let mut letters = text[from..].char_indices().map(|(place, char)| {
            lowered += char.to_lowercase().map(char::len_utf8).sum::<usize>();
            (from + place..from + place + char.len_utf8(), lowered)
        });
        let first = letters.find(|&(_, lowered)| lowered > at)?;
        let start = first.0.start;
        let mut rest = std::iter::once(first).chain(letters);
        Some(start..rest.find(|&(_, lowered)| lowered >= at + wanted.len())?.0.end)
    }

    /// The length in bytes up to which a match in a long line is sure to be found.
    pub(super) fn reach(&self) -> usize {
        match &self.matcher {
            Matcher::Text(wanted) | Matcher::Quoted([wanted, _]) => 256.max(wanted.len() * 3),
            Matcher::Pattern(_) => 2048,
        }
    }

    /// The query as an argument, unless it is too long to repeat.
    pub(crate) fn echo(&self) -> String {
        Some(quote(&self.source))
            .filter(|quoted| quoted.len() <= 42)
            .unwrap_or_else(|| "SAME".into())
    }

    /// The query, quoted for a reply.
    pub(super) fn quoted(&self) -> String {
        match self.matcher {
            Matcher::Pattern(_) => quote(&clip(&without_case_flag(&self.source), 40)),
            _ => quote(&clip(&self.source, 40)),
        }
    }
}

/// A pattern as the agent wrote it: `browser_find` adds the `(?-i)`.
fn without_case_flag(pattern: &str) -> String {
    pattern.strip_prefix("/(?-i)").map_or(pattern.into(), |rest| format!("/{rest}"))
}

/// People put a phrase in quotes to say that they mean just those words.
fn within_quotes(source: &str) -> Option<&str> {
    let pairs =
        [('"', '"'), ('\'', '\''), ('“', '”'), ('„', '“'), ('‘', '’'), ('«', '»'), ('「', '」')];
    let inside = |(open, close): (char, char)| source.strip_prefix(open)?.strip_suffix(close);
    pairs.into_iter().find_map(inside).map(str::trim).filter(|words| !words.is_empty())
}

/// Lower case that does not depend on a letter's neighbours, as that of a Greek sigma does. A phrase is
/// found across the end of a line.
fn lower(text: &str) -> String {
    let lower = text.to_lowercase();
    if lower.contains(['ς', '\n']) { lower.replace('ς', "σ").replace('\n', " ") } else { lower }
}

/// About `max_bytes` of the text around a match, with an ellipsis where it is cut.
pub(super) fn excerpt(text: &str, found: &Range<usize>, max_bytes: usize) -> String {
    if found.end <= max_bytes || text.len() <= max_bytes {
        return clip(text, max_bytes).into();
    }
    let start = found.start.saturating_sub(max_bytes / 3).min(text.len() - max_bytes);
    format!("…{}", clip(&text[text.ceil_char_boundary(start).min(found.start)..], max_bytes))
}
