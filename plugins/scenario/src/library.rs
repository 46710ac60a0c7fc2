//! The saved scenarios. Each is kept as the text of its file, for all of the user's sessions.

use pwproxy_sdk::Result;
use pwproxy_sdk::kv::{self, Scope};
use tool_arguments::{nearest, quote};

use crate::scenario::{self, Lines, Scenario};

const PREFIX: &str = "scenario/";

pub fn store(scenario: &Scenario) -> Result<()> {
    let text = scenario::write(scenario);
    // Nothing is stored that could not be read back, such as a text over the size limit.
    scenario::read(&text).map_err(|problem| format!("The scenario was not saved: {problem}"))?;
    kv::set(Scope::Shared, &key(&scenario.name), &text).map_err(|problem| {
        let is_full = problem.contains("limit");
        let advice = if is_full { " browser_delete_test makes room." } else { "" };
        format!("The scenario was not saved: {}.{advice}", problem.trim_end_matches('.')).into()
    })
}

pub fn has(name: &str) -> Result<bool> {
    Ok(kv::get(Scope::Shared, &key(name))?.is_some())
}

pub fn load(name: &str) -> Result<Scenario> {
    Ok(pick(Some(name), None)?.0)
}

/// The scenario that a call gives by `name`, or as the text of its file, and its steps' lines.
pub fn pick(name: Option<&str>, text: Option<&str>) -> Result<(Scenario, Vec<Lines>)> {
    match (name, text) {
        (Some(name), None) => {
            let Some(text) = kv::get(Scope::Shared, &key(name))? else {
                return Err(unknown(name)?.into());
            };
            scenario::read_with_lines(&text).map_err(|problem| {
                format!("The scenario {} is damaged: {problem}", quote(name)).into()
            })
        }
        (None, Some(text)) => scenario::read_with_lines(text)
            .map_err(|problem| format!("The scenario cannot be read: {problem}").into()),
        _ => Err("Give either `name`, for a saved scenario, or `scenario`, a file's text.".into()),
    }
}

pub fn remove(name: &str) -> Result<()> {
    if !has(name)? {
        return Err(unknown(name)?.into());
    }
    Ok(kv::delete(Scope::Shared, &key(name))?)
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
