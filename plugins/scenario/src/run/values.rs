//! The parameters' values in one run, and which of them may be shown or stored.

use std::collections::{BTreeMap, BTreeSet};

use pwproxy_sdk::{Result, secrets};
use tool_arguments::{WITHHELD, nearest, quote};

use crate::save;
use crate::scenario::{Parameter, Scenario, Step, UNIQUE, template};

/// Values that are made of each other could otherwise grow without bound.
const MAX_MADE_BYTES: usize = 10_000;

/// Who a step is filled in for.
#[derive(Clone, Copy)]
pub enum Audience {
    Browser,
    /// It gets a mask for what may be a secret.
    History,
    /// It gets the name of what may be a secret.
    Reply,
}

pub struct Values<'a> {
    ordered: Vec<(&'a str, &'a Parameter)>,
    given: &'a BTreeMap<String, String>,
    real: BTreeMap<&'a str, String>,
    /// Those that are no secret.
    public: BTreeMap<&'a str, String>,
    references: BTreeMap<&'a str, String>,
}

impl<'a> Values<'a> {
    pub fn new(
        scenario: &'a Scenario,
        given: &'a BTreeMap<String, String>,
        unique: &str,
    ) -> Result<Self> {
        check_given(scenario, given)?;
        let ordered = scenario.parameters_in_order()?;
        let passwords = save::password_parameters(scenario);
        let (mut real, mut public) = (BTreeMap::new(), BTreeMap::new());
        for &(name, parameter) in &ordered {
            let value = match given.get(name).or(parameter.default.as_ref()) {
                Some(value) => Some(value.clone()),
                None if parameter.is_built_in => Some(unique.to_owned()),
                None => made(name, parameter, &real)?,
            };
            let Some(value) = value else { continue };
            if !parameter.is_required()
                && !passwords.contains(name)
                && parameter.sources().all(|source| public.contains_key(source))
                && secrets::masked(&value).ok().is_none_or(|masked| masked == value)
            {
                public.insert(name, value.clone());
            }
            real.insert(name, value);
        }
        let references = ordered.iter().map(|&(name, _)| (name, template::reference(name)));
        Ok(Self { references: references.collect(), ordered, given, real, public })
    }

    pub fn fill(&self, text: &str, audience: Audience) -> String {
        template::fill(text, |name| match (audience, self.public.get(name)) {
            (Audience::Browser, _) => self.real.get(name).map_or("", String::as_str),
            (_, Some(value)) => value,
            (Audience::History, None) => WITHHELD,
            (Audience::Reply, None) => self.references.get(name).map_or("", String::as_str),
        })
    }

    pub fn fill_step(&self, step: &Step, audience: Audience) -> Step {
        step.map_strings(&mut |_, text| self.fill(text, audience))
    }

    /// The parameters that `used` depends on, that must be given, and that were not.
    pub fn missing(&self, used: &[String]) -> Vec<&str> {
        self.lacking(used, Parameter::is_required)
    }

    /// The value that was made up for [`UNIQUE`], if `used` depends on it.
    pub fn unique(&self, used: &[String]) -> Option<&str> {
        let is_made_up = !self.lacking(used, |it| it.is_built_in).is_empty();
        self.real.get(UNIQUE).filter(|_| is_made_up).map(String::as_str)
    }

    fn lacking(&self, used: &[String], is_wanted: fn(&Parameter) -> bool) -> Vec<&str> {
        let mut needed = BTreeSet::from_iter(used.iter().map(String::as_str));
        let mut lacking = Vec::new();
        for &(name, parameter) in self.ordered.iter().rev() {
            if needed.contains(name) && !self.given.contains_key(name) {
                needed.extend(parameter.sources());
                lacking.extend(is_wanted(parameter).then_some(name));
            }
        }
        lacking.reverse();
        lacking
    }
}

/// The value that its `from` gives, if its sources have theirs.
fn made(
    name: &str,
    parameter: &Parameter,
    real: &BTreeMap<&str, String>,
) -> Result<Option<String>> {
    let has_sources = parameter.sources().all(|source| real.contains_key(source));
    let Some(from) = parameter.from.as_ref().filter(|_| has_sources) else { return Ok(None) };
    if parameter.sources().map(|source| real[source].len()).sum::<usize>() > MAX_MADE_BYTES {
        return Err(format!("`{name}` would be made of more than {MAX_MADE_BYTES} bytes.").into());
    }
    let value = template::fill(from, |source| &real[source]);
    Ok(Some(parameter.form.map(|form| form.of(&value)).unwrap_or(value)))
}

fn check_given(scenario: &Scenario, given: &BTreeMap<String, String>) -> Result<()> {
    let declared: Vec<&str> = scenario.parameters.keys().map(String::as_str).collect();
    let Some(name) = given.keys().find(|it| !declared.contains(&it.as_str())) else {
        return Ok(());
    };
    let advice = match nearest(name, declared.iter().copied()) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None if declared.is_empty() => "It takes none.".into(),
        None => format!("It takes {}.", declared.join(", ")),
    };
    Err(format!("The scenario has no parameter {}. {advice}", quote(name)).into())
}
