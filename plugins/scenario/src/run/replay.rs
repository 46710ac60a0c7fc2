//! Turns a call of `browser_run_test` into steps, with the scenario's parameters filled in.

use std::collections::BTreeMap;

use pwproxy_sdk::{Result, Value, json};
use serde::Deserialize;
use tool_arguments::{WITHHELD, nearest, quote};

use super::Toolbox;
use super::plan::{Planned, Source};
use crate::scenario::{Scenario, Step, template};
use crate::{address, arguments, library};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReplayArguments {
    name: Option<String>,
    scenario: Option<String>,
    #[serde(default)]
    parameters: BTreeMap<String, String>,
    base_url: Option<String>,
    from_step: Option<usize>,
}

/// What a call of `browser_run_test` asks for.
pub struct Replay {
    pub scenario: Scenario,
    asked: ReplayArguments,
}

impl Replay {
    pub fn new(given: &Value) -> Result<Self> {
        let texts = json!({ "type": "object", "additionalProperties": { "type": "string" } });
        let types =
            json!({ "properties": { "parameters": texts, "from_step": { "type": "integer" } } });
        let given = tool_arguments::normalize("browser_run_test", &types, given);
        let asked: ReplayArguments = arguments("browser_run_test", &given)?;
        Ok(Self {
            scenario: library::pick(asked.name.as_deref(), asked.scenario.as_deref())?,
            asked,
        })
    }

    pub fn is_saved(&self) -> bool {
        self.asked.name.is_some()
    }

    /// How many steps are left out at the start.
    pub fn skipped(&self) -> usize {
        self.asked.from_step.unwrap_or(1).saturating_sub(1)
    }

    pub fn plan(&self, toolbox: &Toolbox) -> Result<Vec<Planned>> {
        let total = self.scenario.steps.len();
        if !(1..=total).contains(&self.asked.from_step.unwrap_or(1)) {
            return Err(format!("`from_step` must be from 1 to {total}.").into());
        }
        self.check_parameters()?;
        let value = |name: &str| self.value(name).unwrap_or_default();
        let masked = |name: &str| match self.scenario.parameters.get(name) {
            Some(parameter) if parameter.default.is_some() => value(name),
            _ => WITHHELD,
        };
        let base = self.base(value).as_deref().map(address::base).transpose()?.map(String::from);

        let steps = self.scenario.steps.iter().enumerate().skip(self.skipped());
        let planned = steps.map(|(index, shown)| {
            let step = toolbox.prepare(&self.fill(shown, value));
            let step = step.map_err(|problem| format!("Step {}: {problem}", index + 1))?;
            let kept = self.fill(shown, masked).arguments;
            Ok(Planned {
                label: (index + 1).to_string(),
                kept: if kept.is_null() { json!({}) } else { kept },
                step,
                shown: shown.clone(),
                source: Source::Scenario { base: base.clone() },
            })
        });
        planned.collect()
    }

    fn value(&self, name: &str) -> Option<&str> {
        let default = || self.scenario.parameters.get(name)?.default.as_ref();
        self.asked.parameters.get(name).or_else(default).map(String::as_str)
    }

    fn check_parameters(&self) -> Result<()> {
        let declared: Vec<&str> = self.scenario.parameters.keys().map(String::as_str).collect();
        if let Some(name) = self.asked.parameters.keys().find(|it| !declared.contains(&it.as_str()))
        {
            let advice = match nearest(name, declared.iter().copied()) {
                Some(meant) => format!("Did you mean `{meant}`?"),
                None if declared.is_empty() => "It takes none.".into(),
                None => format!("It takes {}.", declared.join(", ")),
            };
            return Err(format!("The scenario has no parameter {}. {advice}", quote(name)).into());
        }
        let in_steps = self.scenario.steps.iter().skip(self.skipped()).flat_map(Step::parameters);
        let in_base = self.asked.base_url.is_none().then(|| self.scenario.base_parameters());
        let used: Vec<String> = in_steps.chain(in_base.into_iter().flatten()).collect();
        let missing: Vec<String> = (declared.iter())
            .filter(|name| used.iter().any(|it| it == *name) && self.value(name).is_none())
            .map(|name| format!("`{name}`"))
            .collect();
        if missing.is_empty() {
            return Ok(());
        }
        Err(format!("The scenario needs a value for {} in `parameters`.", missing.join(", "))
            .into())
    }

    fn base<'v>(&self, value: impl Fn(&str) -> &'v str) -> Option<String> {
        let recorded = || Some(template::fill(self.scenario.base_url.as_ref()?, value));
        self.asked.base_url.clone().or_else(recorded)
    }

    /// The step with its parameters' values, and its URL under the base.
    fn fill<'v>(&self, step: &Step, value: impl Fn(&str) -> &'v str + Copy) -> Step {
        let mut step =
            self.scenario.rebased(step).map_strings(&mut |_, it| template::fill(it, value));
        if let Some(base) = self.base(value)
            && let Some(url) = step.url()
        {
            step.arguments["url"] = address::resolve(url, base.trim().trim_end_matches('/')).into();
        }
        step
    }
}
