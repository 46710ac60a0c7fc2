//! What `search_for` looks for.

use regex_lite::{Regex, RegexBuilder};

pub enum Pattern {
    Lowercase(String),
    Regex(Regex),
}

impl Pattern {
    /// Text, or `/regex/` with optional flags. Case is ignored.
    pub fn parse(search: &str) -> Result<Self, String> {
        let between_slashes = search.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
        let is_regex = |(source, flags): &(&str, &str)| {
            !source.is_empty() && flags.chars().all(|flag| "gi".contains(flag))
        };
        match between_slashes.filter(is_regex) {
            Some((source, _)) => (RegexBuilder::new(source).case_insensitive(true).build())
                .map(Self::Regex)
                .map_err(|error| format!("`search_for` is not a valid /regex/: {error}.")),
            None => Ok(Self::Lowercase(search.to_lowercase())),
        }
    }

    pub fn is_match(&self, text: &str) -> bool {
        match self {
            Self::Lowercase(wanted) => text.to_lowercase().contains(wanted),
            Self::Regex(regex) => regex.is_match(text),
        }
    }
}
