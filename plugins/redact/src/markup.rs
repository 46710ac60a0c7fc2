//! Finds the value of a password field in markup: an error previews the element that it is about,
//! and a script or a response can return a whole page.

use std::ops::Range;

use crate::pairs::Pair;

const OPEN: &str = "<input";

/// What looks like a tag within an attribute may be the real one, so it is read too. A limit on
/// that keeps the search linear.
const DEEPEST: usize = 8;

struct Attribute<'t> {
    name: &'t str,
    value: Range<usize>,
}

/// `is_password` says of a field's name and value whether they are known to be a password's.
pub fn find(text: &str, mut is_password: impl FnMut(&str, &str) -> bool) -> Vec<Pair> {
    let (mut found, mut open_until) = (Vec::new(), Vec::new());
    for (start, _) in text.match_indices('<') {
        let is_input =
            text.get(start..start + OPEN.len()).is_some_and(|it| it.eq_ignore_ascii_case(OPEN));
        open_until.retain(|end| *end > start);
        if !is_input || open_until.len() >= DEEPEST {
            continue;
        }
        let mut at = start + OPEN.len();
        let attributes = Vec::from_iter(std::iter::from_fn(|| next_attribute(text, &mut at)));
        open_until.push(at);

        let named = |name: &'static str| {
            attributes
                .iter()
                .filter(move |it| it.name.eq_ignore_ascii_case(name))
                .map(|it| it.value.clone())
        };
        let is_declared = named("type").any(|it| text[it].eq_ignore_ascii_case("password"))
            || named("autocomplete").any(|it| text[it].contains("-password"));
        let name = named("name").next().map_or("", |it| &text[it]);
        let values = named("value").filter(|it| !it.is_empty());
        let secret = values.filter(|it| is_declared || is_password(name, &text[it.clone()]));
        found.extend(secret.map(|value| Pair { start, value }));
    }
    found
}

/// Within JSON, white space and quotes are escaped.
fn skip_space(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        match ["\\n", "\\r", "\\t"].iter().find_map(|escape| text.strip_prefix(escape)) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

fn next_attribute<'t>(text: &'t str, at: &mut usize) -> Option<Attribute<'t>> {
    let place = |rest: &str| text.len() - rest.len();
    let rest = skip_space(&text[*at..]);
    let first = rest.chars().next().filter(|char| !"<>".contains(*char))?.len_utf8();
    let ends_name = |char: char| char.is_whitespace() || "=<>\\".contains(char);
    let (name, rest) =
        rest.split_at(rest[first..].find(ends_name).map_or(rest.len(), |it| first + it));
    *at = place(rest);
    let Some(rest) = skip_space(rest).strip_prefix('=').map(skip_space) else {
        return Some(Attribute { name, value: *at..*at });
    };
    let quote =
        ["\\\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)).unwrap_or_default();
    let rest = &rest[quote.len()..];
    let length = match quote {
        "" => rest.find(|char: char| char.is_whitespace() || char == '>'),
        _ => rest
            .match_indices(quote)
            .map(|(at, _)| at)
            .find(|at| may_follow_value(&rest[at + quote.len()..], quote)),
    };
    // A preview that was cut has no closing quote.
    let value = place(rest)..place(rest) + length.unwrap_or(rest.len());
    *at = (value.end + quote.len()).min(text.len());
    let line_end = length.is_none().then(|| rest.find('\n')).flatten();
    Some(Attribute {
        name,
        value: value.start..line_end.map_or(value.end, |end| value.start + end),
    })
}

/// A preview does not escape a quote within a value, so only some quotes end one.
fn may_follow_value(rest: &str, quote: &str) -> bool {
    let after_name =
        rest.trim_start_matches(|char: char| char.is_ascii_alphabetic() || char == '-');
    rest.is_empty()
        || rest.starts_with('>')
        || rest.starts_with("/>")
        || skip_space(rest).len() < rest.len()
        || after_name.len() < rest.len()
            && after_name.strip_prefix('=').is_some_and(|it| it.starts_with(quote))
}
