//! Finds saved scenarios by the words that they share with a query, or with another scenario.

use std::collections::BTreeMap;

use pwproxy_sdk::{Call, Reply, Result};
use serde::Deserialize;

use crate::parts::Listing;
use crate::scenario::Scenario;
use crate::{arguments, catalog, library};

/// A word counts for more in what a person called the scenario than in its steps.
const TITLE_WEIGHT: f64 = 3.0;

/// Words that every scenario, URL or sentence has.
const COMMON: [&str; 20] = [
    "a",
    "an",
    "and",
    "browser",
    "button",
    "com",
    "for",
    "http",
    "https",
    "in",
    "link",
    "localhost",
    "of",
    "on",
    "test",
    "textbox",
    "the",
    "to",
    "with",
    "www",
];

type Words = BTreeMap<String, f64>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    query: Option<String>,
    name: Option<String>,
    limit: Option<usize>,
}

/// Answers `browser_find_similar_tests`.
pub fn find(call: &Call) -> Result<Reply> {
    let asked: Arguments = arguments(call.tool(), call.arguments())?;
    let wanted = match (&asked.query, &asked.name) {
        (Some(query), None) if !query.trim().is_empty() => words(query, 1.0).collect(),
        (None, Some(name)) => words_of(&library::load(name)?),
        _ => return Err("Give either `query` (the task in words) or a scenario's `name`.".into()),
    };
    let others: Vec<(Words, Scenario)> = (library::names()?.iter())
        .filter(|name| asked.name.as_deref().map(str::trim) != Some(name))
        .filter_map(|name| library::load(name).ok())
        .map(|scenario| (words_of(&scenario), scenario))
        .collect();

    let mut ranked: Vec<(f64, &Scenario)> = others.iter().map(|(_, it)| (0.0, it)).collect();
    for (word, weight) in &wanted {
        let holders = others.iter().filter(|(words, _)| words.contains_key(word)).count();
        for ((score, _), (words, _)) in ranked.iter_mut().zip(&others) {
            // A word that few scenarios have says more.
            *score += words.get(word).map_or(0.0, |held| weight * held / (holders as f64).sqrt());
        }
    }
    ranked.retain(|(score, _)| *score > 0.0);
    ranked.sort_by(|left, right| right.0.total_cmp(&left.0));

    let limit = asked.limit.unwrap_or(5).max(1);
    let scenarios: Vec<_> = ranked.iter().take(limit).map(|it| catalog::summarize(it.1)).collect();
    let mut lines: Vec<String> = scenarios.iter().map(catalog::line).collect();
    match ranked.len() {
        0 => lines.push("No saved scenario matches.".into()),
        found if found > limit => lines.push(format!("{} more; raise `limit`.", found - limit)),
        _ => {}
    }
    let reply = Reply::new(lines.join("\n"));
    reply.put(&Listing { scenarios })?;
    Ok(reply)
}

fn words_of(scenario: &Scenario) -> Words {
    let mut content = scenario.base_url.clone().unwrap_or_default();
    for step in &scenario.steps {
        content.extend([" ", step.tool()]);
        step.map_strings(&mut |_, text| {
            content.extend([" ", text]);
            text.into()
        });
    }
    let title = format!("{} {} {}", scenario.name, scenario.description, scenario.tags.join(" "));
    words(&content, 1.0).chain(words(&title, TITLE_WEIGHT)).collect()
}

fn words(text: &str, weight: f64) -> impl Iterator<Item = (String, f64)> {
    (text.split(|char: char| !char.is_alphanumeric()).map(str::to_lowercase))
        .filter(|word| !word.is_empty() && !COMMON.contains(&word.as_str()))
        .flat_map(|word| stems(&word))
        .map(move |stem| (stem, weight))
}

fn stems(word: &str) -> Vec<String> {
    // Chinese and Japanese have no spaces between words, so pairs of characters stand in.
    let chars: Vec<char> = word.chars().collect();
    if chars.len() > 2 && chars.iter().any(|char| ('\u{3040}'..='\u{9fff}').contains(char)) {
        return chars.windows(2).map(String::from_iter).collect();
    }
    let stem = (["ing", "ed", "es", "s", "e"].iter())
        .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 3));
    vec![stem.unwrap_or(word).into()]
}
