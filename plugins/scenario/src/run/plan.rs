//! Turns a batch or a scenario into a flat list of checked steps, before any of them runs.

use std::collections::BTreeMap;

use pwproxy_sdk::{Result, Value, json};
use serde::Deserialize;
use tool_arguments::{WITHHELD, nearest, quote};

use super::Toolbox;
use crate::scenario::{self, Scenario, Step, template};
use crate::{address, arguments, library};

pub const MAX_BATCH_STEPS: usize = 100;
pub const MAX_BATCH_DEPTH: usize = 3;

pub struct Planned {
    /// Its number: `2`, or `2.1` inside a nested batch or a scenario.
    pub label: String,
    /// What runs.
    pub step: Step,
    /// What replies say of it. Parameters are still names here.
    pub shown: Step,
    /// Its arguments for history, without the values of parameters that have no default.
    pub kept: Value,
    pub source: Source,
}

pub enum Source {
    /// Its arguments are at this JSON pointer into the batch's.
    Batch {
        pointer: String,
    },
    Scenario {
        base: Option<String>,
    },
}

pub fn batch(given: &Value, toolbox: &Toolbox) -> Result<Vec<Planned>> {
    let mut planner = Planner { toolbox, plan: Vec::new(), given_steps: 0 };
    planner.add_batch(given, &[], "")?;
    Ok(planner.plan)
}

struct Planner<'a> {
    toolbox: &'a Toolbox,
    plan: Vec<Planned>,
    given_steps: usize,
}

impl Planner<'_> {
    fn add_batch(&mut self, given: &Value, place: &[String], pointer: &str) -> Result<()> {
        let given = tool_arguments::prepare("browser_batch", &batch_schema(), given)?;
        let steps = given["steps"].as_array().map_or(&[][..], Vec::as_slice);
        self.given_steps += steps.len();
        if self.given_steps > MAX_BATCH_STEPS {
            return Err(
                format!("A batch may have {MAX_BATCH_STEPS} steps in all. Split it.").into()
            );
        }
        for (index, step) in steps.iter().enumerate() {
            let place = [place, &[(index + 1).to_string()]].concat();
            let label = place.join(".");
            let pointer = format!("{pointer}/steps/{index}/arguments");
            let tool = step["tool"].as_str().unwrap_or_default();
            let given = step.get("arguments").cloned().unwrap_or(json!({}));
            let added = match tool {
                "browser_batch" if place.len() < MAX_BATCH_DEPTH => {
                    self.add_batch(&given, &place, &pointer)?;
                    Ok(())
                }
                "browser_batch" => Err(format!("Batches nest only {MAX_BATCH_DEPTH} deep.").into()),
                "browser_run_test" => self.add_scenario(&given, &label),
                _ => self.add_call(Step::call(tool, given), &label, pointer),
            };
            added.map_err(|problem| format!("Step {label}: {problem}"))?;
        }
        Ok(())
    }

    fn add_call(&mut self, step: Step, label: &str, pointer: String) -> Result<()> {
        let step = self.toolbox.prepare(&step)?;
        let (shown, kept) = (step.clone(), step.arguments.clone());
        let source = Source::Batch { pointer };
        self.plan.push(Planned { label: label.into(), step, shown, kept, source });
        Ok(())
    }

    fn add_scenario(&mut self, given: &Value, label: &str) -> Result<()> {
        self.toolbox.policy.check("browser_run_test")?;
        let steps = Replay::new(given)?.plan(self.toolbox)?.into_iter();
        self.plan.extend(steps.map(|it| Planned { label: format!("{label}.{}", it.label), ..it }));
        if self.plan.len() > scenario::MAX_STEPS {
            let most = scenario::MAX_STEPS;
            return Err(
                format!("A batch may run {most} steps, with those of its scenarios.").into()
            );
        }
        Ok(())
    }
}

/// The listed schema says less, to be short; and nothing further out checks a nested batch.
fn batch_schema() -> Value {
    let step = json!({
        "type": "object",
        "additionalProperties": false,
        "required": ["tool"],
        "properties": { "tool": { "type": "string" }, "arguments": { "type": "object" } },
    });
    json!({
        "type": "object",
        "additionalProperties": false,
        "required": ["steps"],
        "properties": { "steps": { "type": "array", "minItems": 1, "items": step } },
    })
}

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
