//! Turns a batch into a flat list of checked steps, before any of them runs.

use pwproxy_sdk::{Call, Result, Value, json};

use super::Toolbox;
use super::replay::Replay;
use crate::scenario::{self, Lines, Step};

const MAX_BATCH_STEPS: usize = 100;
const MAX_BATCH_DEPTH: usize = 3;

pub struct Planned {
    /// Its number: `2`, or `2.1` inside a nested batch or a scenario.
    pub label: String,
    /// What runs.
    pub step: Step,
    /// What replies say of it. Parameters that may be secrets are still names here.
    pub shown: Step,
    /// Its arguments for history, without the values of those parameters.
    pub kept: Value,
    pub source: Source,
}

pub enum Source {
    /// Its arguments are at this JSON pointer into the batch's.
    Batch {
        pointer: String,
    },
    Scenario(Replayed),
}

/// What a step has from the scenario that it is part of.
pub struct Replayed {
    /// Counted from 1.
    pub number: usize,
    pub lines: Lines,
    pub base: Option<String>,
    /// The value that was made up for this run.
    pub unique: Option<String>,
}

impl Planned {
    pub fn replayed(&self) -> Option<&Replayed> {
        match &self.source {
            Source::Scenario(replayed) => Some(replayed),
            Source::Batch { .. } => None,
        }
    }
}

pub fn batch(call: &Call, toolbox: &Toolbox) -> Result<Vec<Planned>> {
    let mut planner = Planner { call, toolbox, plan: Vec::new(), given_steps: 0 };
    planner.add_batch(call.arguments(), &[], "")?;
    Ok(planner.plan)
}

struct Planner<'a> {
    call: &'a Call,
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
        let steps = Replay::new(given, self.call)?.plan(self.toolbox)?.into_iter();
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
