//! Names in error messages: what was given, and what was probably meant.

use serde_json::Value;

/// No real name is longer, and comparing or echoing a huge one would only cost.
const MAX_NAME_CHARS: usize = 64;

/// The candidate that `name` most resembles, if any does.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = letters(name);
    let score = |candidate: &str| {
        let candidate = letters(candidate);
        let edits = strsim::osa_distance(&name, &candidate);
        let shorter = name.len().min(candidate.len());
        let is_part = shorter >= 3 && (candidate.contains(&name) || name.contains(&candidate));
        (edits <= shorter.div_ceil(4) || is_part).then_some(edits)
    };
    let scored = candidates.into_iter().filter_map(|it| Some((score(it)?, it)));
    scored.min_by_key(|&(edits, _)| edits).map(|(_, candidate)| candidate)
}

/// Leaves out case, separators and the prefix that most tools share, which tell nothing apart.
fn letters(name: &str) -> String {
    let name = name.strip_prefix("browser_").unwrap_or(name);
    let kept = name.chars().take(MAX_NAME_CHARS).filter(char::is_ascii_alphanumeric);
    kept.map(|letter| letter.to_ascii_lowercase()).collect()
}

/// A caller's text as one short quoted line, so that echoing it adds no line or ref to a reply.
pub fn quote(text: &str) -> String {
    let mut short: String = text.chars().take(MAX_NAME_CHARS).collect();
    if short.len() < text.len() {
        short.push('…');
    }
    Value::from(short.replace(['\u{85}', '\u{2028}', '\u{2029}'], " "))
        .to_string()
        .replace("[ref=", "[ref\\=")
}

/// The error for a tool that is not among `known`.
pub fn unknown_tool<'a>(tool: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(tool, known) {
        Some(meant) => format!("Unknown tool {}. Did you mean {meant}?", quote(tool)),
        None => format!("Unknown tool {}.", quote(tool)),
    }
}
