//! The saved scenarios. Each is kept as the text of its file, for all of the user's sessions.

use page_tree::{clip, inert};
use pwproxy_sdk::kv::{self, Scope};
use pwproxy_sdk::{Call, Next, Reply, Result};
use serde::Deserialize;
use tool_arguments::{nearest, quote};

use crate::parts::{self, Listing, ParameterSummary, Summary};
use crate::run::Toolbox;
use crate::scenario::{self, Scenario};
use crate::{arguments, count, export};

const PREFIX: &str = "scenario/";

pub fn store(scenario: &Scenario) -> Result<()> {
    let text = scenario::write(scenario);
    // Nothing is stored that could not be read back, such as a text over the size limit.
    scenario::read(&text).map_err(|problem| format!("The scenario was not saved: {problem}"))?;
    kv::set(Scope::Shared, &key(&scenario.name), &text).map_err(|problem| {
        format!("The scenario was not saved: {problem}. browser_delete_test makes room.").into()
    })
}

pub fn has(name: &str) -> Result<bool> {
    Ok(kv::get(Scope::Shared, &key(name))?.is_some())
}

pub fn load(name: &str) -> Result<Scenario> {
    let Some(text) = kv::get(Scope::Shared, &key(name))? else { return Err(unknown(name)?.into()) };
    scenario::read(&text)
        .map_err(|problem| format!("The scenario {} is damaged: {problem}", quote(name)).into())
}

/// The scenario that a call gives by `name`, or as the text of its file.
pub fn pick(name: Option<&str>, text: Option<&str>) -> Result<Scenario> {
    match (name, text) {
        (Some(name), None) => load(name),
        (None, Some(text)) => scenario::read(text)
            .map_err(|problem| format!("The scenario cannot be read: {problem}").into()),
        _ => Err("Give either `name`, for a saved scenario, or `scenario`, a file's text.".into()),
    }
}

pub fn names() -> Result<Vec<String>> {
    let keys = kv::keys(Scope::Shared, PREFIX)?;
    Ok(keys.iter().filter_map(|key| key.strip_prefix(PREFIX)).map(String::from).collect())
}

fn key(name: &str) -> String {
    format!("{PREFIX}{}", name.trim())
}

fn unknown(name: &str) -> Result<String> {
    let names = names()?;
    let advice = match nearest(name, names.iter().map(String::as_str)) {
        Some(meant) => format!("Did you mean {}?", page_tree::quote(meant)),
        None if names.is_empty() => "None is saved yet.".into(),
        None => "browser_test_library lists them.".into(),
    };
    Ok(format!("No scenario is named {}. {advice}", quote(name)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ShowArguments {
    name: Option<String>,
    scenario: Option<String>,
    format: Option<Format>,
    tag: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Toml,
    Playwright,
}

/// Answers `browser_test_library`.
pub fn show(call: &Call, next: &dyn Next) -> Result<Reply> {
    let asked: ShowArguments = arguments(call.tool(), call.arguments())?;
    if asked.name.is_none() && asked.scenario.is_none() && asked.format.is_none() {
        return list(asked.tag.as_deref());
    }
    let scenario = pick(asked.name.as_deref(), asked.scenario.as_deref())?;
    let text = match asked.format {
        None | Some(Format::Toml) => scenario::write(&scenario),
        Some(Format::Playwright) => export::spec(&scenario, &Toolbox::new(call, next))
            .map_err(|problem| format!("The scenario cannot be exported: {problem}"))?,
    };
    let reply = Reply::new(text.trim_end());
    reply.set_part(parts::TEXT, &text);
    reply.put(&Listing { scenarios: vec![summarize(&scenario)] })?;
    Ok(reply)
}

fn list(tag: Option<&str>) -> Result<Reply> {
    let summary = |name: String| match load(&name) {
        Ok(scenario) => summarize(&scenario),
        Err(problem) => Summary { name, problem: Some(problem.to_string()), ..Summary::default() },
    };
    let mut scenarios: Vec<Summary> = names()?.into_iter().map(summary).collect();
    scenarios.retain(|it| tag.is_none_or(|tag| it.tags.iter().any(|has| has == tag)));
    let reply = Reply::new(match tag {
        _ if !scenarios.is_empty() => scenarios.iter().map(line).collect::<Vec<_>>().join("\n"),
        Some(tag) => format!("No scenario has the tag {}.", quote(tag)),
        None => "No scenario is saved. browser_save_test makes one.".into(),
    });
    reply.put(&Listing { scenarios })?;
    Ok(reply)
}

pub fn summarize(scenario: &Scenario) -> Summary {
    let parameters = scenario.parameters.iter().map(|(name, parameter)| ParameterSummary {
        name: name.clone(),
        required: parameter.default.is_none(),
    });
    Summary {
        name: scenario.name.clone(),
        description: scenario.description.clone(),
        tags: scenario.tags.clone(),
        base_url: scenario.base_url.clone(),
        steps: scenario.steps.len(),
        parameters: parameters.collect(),
        problem: None,
    }
}

/// What an agent needs to choose a scenario and run it.
pub fn line(summary: &Summary) -> String {
    if let Some(problem) = &summary.problem {
        return problem.clone();
    }
    let mut line = format!("{}: {}", page_tree::quote(&summary.name), count(summary.steps, "step"));
    line.extend(summary.base_url.iter().map(|base| format!(" on {base}")));
    let parameters = summary.parameters.iter().map(|parameter| {
        format!("{}{}", parameter.name, if parameter.required { " (required)" } else { "" })
    });
    for (title, items) in [("parameters", parameters.collect()), ("tags", summary.tags.clone())] {
        if !items.is_empty() {
            line += &format!("; {title}: {}", items.join(", "));
        }
    }
    inert(format!("{line}. {}", clip(&summary.description, 200)).trim_end()).into()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeleteArguments {
    name: String,
}

/// Answers `browser_delete_test`.
pub fn delete(call: &Call) -> Result<Reply> {
    let DeleteArguments { name } = arguments(call.tool(), call.arguments())?;
    if !has(&name)? {
        return Err(unknown(&name)?.into());
    }
    kv::delete(Scope::Shared, &key(&name))?;
    Ok(Reply::new(format!("Deleted the scenario {}.", page_tree::quote(name.trim()))))
}
