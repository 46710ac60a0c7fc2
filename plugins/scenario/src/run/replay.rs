//! Turns a call of `browser_run_test` into steps, with the scenario's parameters filled in.

use std::collections::BTreeMap;

use pwproxy_sdk::{Call, Result, Value, json};
use serde::Deserialize;

use super::Toolbox;
use super::plan::{Planned, Replayed, Source};
use super::values::{Audience, Values};
use crate::scenario::{Lines, Scenario, Step, UNIQUE};
use crate::{address, arguments, library};

/// Short enough for a user name, and long enough not to come twice.
const UNIQUE_CHARS: usize = 10;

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
    lines: Vec<Lines>,
    asked: ReplayArguments,
    unique: String,
}

impl Replay {
    pub fn new(given: &Value, caller: &Call) -> Result<Self> {
        let texts = json!({ "type": "object", "additionalProperties": { "type": "string" } });
        let types =
            json!({ "properties": { "parameters": texts, "from_step": { "type": "integer" } } });
        let given = tool_arguments::normalize("browser_run_test", &types, given);
        let asked: ReplayArguments = arguments("browser_run_test", &given)?;
        let (scenario, lines) = library::pick(asked.name.as_deref(), asked.scenario.as_deref())?;
        // A new call's id is a random UUID, and the only randomness that a guest has without WASI.
        let id = caller.derive(caller.tool(), &json!({}))?.id();
        let unique = id.chars().filter(char::is_ascii_hexdigit).take(UNIQUE_CHARS).collect();
        Ok(Self { scenario, lines, asked, unique })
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
        let values = Values::new(&self.scenario, &self.asked.parameters, &self.unique)?;
        let unique = self.check_values(&values)?;
        let base = self.base(&values, Audience::Browser);
        let base = base.as_deref().map(address::base).transpose()?.map(String::from);

        let steps = self.scenario.steps.iter().zip(&self.lines).zip(1..).skip(self.skipped());
        let planned = steps.map(|((written, lines), number): (_, usize)| {
            let step = toolbox.prepare(&self.fill(written, &values, Audience::Browser));
            let step =
                step.map_err(|problem| format!("Line {}: Step {number}: {problem}", lines.step))?;
            let kept = self.fill(written, &values, Audience::History).arguments;
            Ok(Planned {
                label: number.to_string(),
                kept: if kept.is_null() { json!({}) } else { kept },
                step,
                shown: values.fill_step(written, Audience::Reply),
                source: Source::Scenario(Replayed {
                    number,
                    lines: lines.clone(),
                    base: base.clone(),
                    unique: unique.map(String::from),
                }),
            })
        });
        planned.collect()
    }

    /// Checks that the steps have their values. Returns the one that was made up, if they use it.
    fn check_values<'v>(&self, values: &'v Values) -> Result<Option<&'v str>> {
        let (skipped, run) = self.scenario.steps.split_at(self.skipped());
        let used_by = |steps: &[Step]| Vec::from_iter(steps.iter().flat_map(Step::parameters));
        let mut used = used_by(run);
        if self.asked.base_url.is_none() {
            used.extend(self.scenario.base_parameters());
        }
        let missing = Vec::from_iter(values.missing(&used).iter().map(|name| format!("`{name}`")));
        if !missing.is_empty() {
            let missing = missing.join(", ");
            return Err(format!("The scenario needs a value for {missing} in `parameters`.").into());
        }
        let unique = values.unique(&used);
        if unique.is_some() && values.unique(&used_by(skipped)).is_some() {
            return Err(format!(
                "The steps before `from_step` use `{UNIQUE}`. Give the value that it had then in `parameters`."
            )
            .into());
        }
        Ok(unique)
    }

    fn base(&self, values: &Values, audience: Audience) -> Option<String> {
        let recorded = || Some(values.fill(self.scenario.base_url.as_ref()?, audience));
        self.asked.base_url.clone().or_else(recorded)
    }

    /// The step with its parameters' values, and its URL under the base.
    fn fill(&self, step: &Step, values: &Values, audience: Audience) -> Step {
        let mut step = values.fill_step(&self.scenario.rebased(step), audience);
        if let Some(base) = self.base(values, audience)
            && let Some(url) = step.url()
        {
            step.arguments["url"] = address::resolve(url, base.trim().trim_end_matches('/')).into();
        }
        step
    }
}
