//! Playwright's error messages, without their noise.

use page_tree::clip;

const MAX_CAUSE_BYTES: usize = 300;

/// What a call log says when it says why an action could not be done.
const CAUSES: [&str; 6] = [
    "intercepts pointer events",
    "element is not ",
    "element is outside",
    "element was detached",
    "did not find some options",
    "option being selected",
];

/// The message without colours, Playwright's own stack frames and the call log, of which only the
/// last cause is kept.
pub fn trim(error: &str) -> String {
    let error = without_colours(error);
    let (message, log) = error.split_once("\nCall log:\n").unwrap_or((&error, ""));
    let mut lines: Vec<&str> =
        without_prefixes(message).lines().filter(|it| !is_own_frame(it)).collect();
    let cause = log.lines().rev().find(|line| CAUSES.iter().any(|it| line.contains(it)));
    let cause = cause.map(|it| clip(it.trim_start_matches([' ', '-']), MAX_CAUSE_BYTES));
    let cause = cause.map(|it| format!("Cause: {it}"));
    lines.extend(cause.as_deref());
    lines.join("\n").trim().into()
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split('\u{1b}');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let code = piece
            .strip_prefix('[')
            .map(|it| it.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';'));
        plain.push_str(code.and_then(|it| it.strip_prefix('m')).unwrap_or(piece));
    }
    plain
}

fn without_prefixes<'a>(mut message: &'a str) -> &'a str {
    const PREFIXES: [&str; 2] = ["Error: ", "TimeoutError: "];
    // Playwright starts with the name of whichever of its own functions it was in.
    let after_function = |message: &'a str| {
        let (name, rest) = message.split_once(": ")?;
        let (object, method) = name.split_once('.')?;
        let is_word =
            |it: &str| it.chars().all(|char| char.is_ascii_alphanumeric() || "_$<>".contains(char));
        (object.starts_with(|it: char| it.is_ascii_alphabetic())
            && is_word(object)
            && is_word(method))
        .then_some(rest)
    };
    while let Some(rest) =
        PREFIXES.iter().find_map(|it| message.strip_prefix(it)).or_else(|| after_function(message))
    {
        message = rest;
    }
    message
}

fn is_own_frame(line: &str) -> bool {
    line.starts_with("    at ")
        && ["UtilityScript", "eval at evaluate", "playwright-core", "node:"]
            .iter()
            .any(|it| line.contains(it))
}
