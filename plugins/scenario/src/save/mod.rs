//! `browser_save_test`: makes a scenario from this session's history, or from given steps.

mod brittle;
mod parameters;
mod passwords;
mod record;
mod spelling;
mod trial;

use std::collections::BTreeMap;

use page_tree::count;
pub use passwords::{field_values, make_secret, password_parameters, shows_secret};
use pwproxy_sdk::{Call, Next, Reply, Result, Value, json};
use serde::Deserialize;

use crate::parts::Listing;
use crate::run::Toolbox;
use crate::scenario::{self, Expect, Scenario, Step, VERSION, template};
use crate::{address, arguments, catalog, library};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    tags: Vec<String>,
    from: Option<String>,
    to: Option<String>,
    steps: Option<Value>,
    expect: Option<Value>,
    #[serde(default)]
    parameters: BTreeMap<String, String>,
    #[serde(default)]
    unique: Vec<String>,
    #[serde(default)]
    overwrite: bool,
}

pub fn save(call: &Call, next: &mut dyn Next) -> Result<Reply> {
    let asked: Arguments = arguments(call.tool(), call.arguments())?;
    let (scenario, notes) = build(&asked, call, next)
        .map_err(|problem| format!("The scenario was not saved: {problem}"))?;
    library::store(&scenario)?;

    let summary = catalog::summarize(&scenario);
    let reply = Reply::new(format!("Saved {}", catalog::line(&summary)));
    notes.iter().for_each(|note| reply.append_text(note));
    let steps =
        (1..).zip(&scenario.steps).map(|(number, it)| format!("{number}. {}", it.summary()));
    reply.append_text(&steps.collect::<Vec<_>>().join("\n"));
    reply.put(&Listing { scenarios: vec![summary] })?;
    Ok(reply)
}

/// The scenario, and what its author should know of it.
fn build(asked: &Arguments, call: &Call, next: &mut dyn Next) -> Result<(Scenario, Vec<String>)> {
    let toolbox = &Toolbox::new(call, next);
    let name = asked.name.trim();
    scenario::check_name(name)?;
    if !asked.overwrite && library::has(name)? {
        return Err("that name is taken. Choose another, or give `overwrite: true`.".into());
    }
    let (mut scenario, failed) = match &asked.steps {
        None => record::record(asked.from.as_deref(), asked.to.as_deref(), toolbox)?,
        Some(steps) if asked.from.is_none() && asked.to.is_none() => (given(steps, toolbox)?, 0),
        Some(_) => return Err("give `steps`, or `from` and `to`, but not both.".into()),
    };
    scenario.version = VERSION;
    scenario.name = name.into();
    scenario.description.clone_from(&asked.description);
    scenario.tags.clone_from(&asked.tags);
    let actions = scenario.steps.len();
    if let Some(expect) = &asked.expect {
        let step: Step = scenario::typed(&steps_schema()["items"], &json!({ "expect": expect }))?;
        if step.expect != Expect::default() {
            scenario.steps.push(scenario.rebased(&step));
        }
    }
    parameters::declare_used(&mut scenario, &asked.parameters);
    passwords::replace_withheld(&mut scenario)?;
    let secret = if asked.steps.is_some() { passwords::by_label(&scenario) } else { Vec::new() };
    parameters::introduce(&mut scenario, &asked.parameters, asked.steps.is_none())?;
    for (index, pointer) in secret {
        make_secret(&mut scenario, index, &pointer);
    }
    scenario.check(&[])?;

    let mut notes = Vec::new();
    if failed > 0 {
        notes.push(format!("Left out: {} that failed.", count(failed, "call")));
    }
    // The open page has the values as they were given, so this comes before any is made unique.
    if let Some(check) = scenario.steps.get(actions) {
        notes.push(trial::verdict(&scenario, check, call, next)?);
    }
    notes.extend(parameters::report(&scenario, &asked.parameters));
    notes.extend(brittle::warnings(&scenario));
    parameters::make_unique(&mut scenario, &asked.unique)?;
    Ok((scenario, notes))
}

fn steps_schema() -> &'static Value {
    &scenario::schema()["properties"]["steps"]
}

fn given(steps: &Value, toolbox: &Toolbox) -> Result<Scenario> {
    let schema = json!({ "properties": { "steps": steps_schema() } });
    let mut scenario: Scenario = scenario::typed(&schema, &json!({ "steps": steps }))?;
    for (number, step) in (1..).zip(&mut scenario.steps) {
        *step = toolbox.prepare(step).map_err(|problem| format!("step {number}: {problem}"))?;
        record::drop_defaults(step);
    }
    record::describe_refs(&mut scenario.steps);
    let first_url = scenario.steps.iter().find_map(Step::url).filter(|url| address::is_web(url));
    let origin = first_url.map(|url| address::split_origin(url).0);
    // A parameter may hold more than a host, so such a URL is left whole.
    let origin = origin.filter(|origin| template::parameters(origin).next().is_none());
    scenario.base_url = origin.map(String::from);
    scenario.steps = scenario.steps.iter().map(|step| scenario.rebased(step)).collect();
    Ok(scenario)
}
