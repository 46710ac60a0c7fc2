//! The tools that list, show and delete saved scenarios.

use page_tree::{clip, count, inert};
use pwproxy_sdk::{Call, Next, Reply, Result};
use serde::Deserialize;
use tool_arguments::quote;

use crate::parts::{self, Listing, ParameterSummary, Summary};
use crate::run::Toolbox;
use crate::scenario::{self, Scenario};
use crate::{arguments, export, library};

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
    let (scenario, _) = library::pick(asked.name.as_deref(), asked.scenario.as_deref())?;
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
    let summary = |name: String| match library::load(&name) {
        Ok(scenario) => summarize(&scenario),
        Err(problem) => Summary { name, problem: Some(problem.to_string()), ..Summary::default() },
    };
    let mut scenarios: Vec<Summary> = library::names()?.into_iter().map(summary).collect();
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
        required: parameter.is_required(),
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
    library::remove(&name)?;
    Ok(Reply::new(format!("Deleted the scenario {}.", page_tree::quote(name.trim()))))
}
