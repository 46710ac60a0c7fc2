//! Warns of targets that are likely to miss at a later run.

use element_identity::Description;
use page_tree::{clip, inert};
use tool_arguments::targets;

use crate::scenario::template::{self, Piece};
use crate::scenario::{Scenario, Step};

const MOST_WARNINGS: usize = 10;
const LONGEST_STABLE_TEXT: usize = 100;

const BY_POSITION: [&str; 8] =
    [".first(", ".last(", ".nth(", "nth=", ":nth-", ":first-", ":last-", "[last()"];

pub fn warnings(scenario: &Scenario) -> Vec<String> {
    let mut warnings = Vec::new();
    for (step, number) in scenario.steps.iter().zip(1_usize..) {
        if step.tool().ends_with("_xy") {
            warnings.push(format!("Warning: step {number} is brittle: it acts at coordinates."));
        }
        for target in targets_of(step) {
            warnings.extend(weakness(target).map(|weakness| {
                let target = inert(&clip(target, 120)).into_owned();
                format!("Warning: step {number} is brittle: {target} {weakness}.")
            }));
        }
    }
    if let Some(more @ 1..) = warnings.len().checked_sub(MOST_WARNINGS) {
        warnings.truncate(MOST_WARNINGS);
        warnings.push(format!("Warning: {more} more are brittle."));
    }
    warnings
}

fn targets_of(step: &Step) -> Vec<&str> {
    let acted_on = targets(&step.arguments).into_iter().map(|pointer| step.argument(&pointer));
    let expected = step.expect.element.iter().chain(step.expect.value.keys());
    acted_on.chain(expected.map(String::as_str)).collect()
}

fn weakness(target: &str) -> Option<&'static str> {
    let Some(description) = Description::parse(target) else { return of_selector(target) };
    let mut texts = description.name.iter().chain(description.within.iter().map(|it| &it.text));
    texts.find_map(|text| {
        let text = fixed_text(text);
        if words(&text).any(|word| is_number(word) || is_generated(word)) {
            return Some("holds a number, a date or an id, which may differ next time");
        }
        let is_long = text.chars().count() > LONGEST_STABLE_TEXT;
        is_long.then_some("must match a long text in full")
    })
}

fn of_selector(selector: &str) -> Option<&'static str> {
    let selector = fixed_text(selector);
    let has_index =
        selector.split('[').skip(1).any(|it| it.split(']').next().is_some_and(is_number));
    if has_index || BY_POSITION.iter().any(|it| selector.contains(it)) {
        return Some("picks its element by position");
    }
    // React's ids are like `:r1:`.
    if selector.contains("#\\:") || words(&selector).any(|it| is_number(it) || is_generated(it)) {
        return Some("holds what looks like a generated id or class");
    }
    let is_xpath = selector.starts_with('/') || selector.starts_with("xpath=");
    let depth = if is_xpath { selector.matches('/') } else { selector.matches('>') }.count();
    (depth > 3).then_some("depends on how the page is nested")
}

/// A template without its parameters.
fn fixed_text(text: &str) -> String {
    let texts = template::pieces(text).into_iter().map(|piece| match piece {
        Piece::Text(text) => text,
        _ => " ".into(),
    });
    texts.collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_alphanumeric())
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|char| char.is_ascii_digit())
}

/// Letters and digits in turn, as in a hash. A name such as `user217` is not.
fn is_generated(word: &str) -> bool {
    let turns =
        word.as_bytes().windows(2).filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit());
    word.len() >= 6 && turns.count() >= 3
}
