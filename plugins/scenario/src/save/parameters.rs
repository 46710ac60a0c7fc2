//! Turns values that the steps use into parameters.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tool_arguments::{quote, typed_values};

use super::passwords::{by_label, field_values};
use super::spelling::{Kind, Sought};
use crate::scenario::{Form, Parameter, Place, Scenario, Step, UNIQUE, template};

/// Arguments that hold what a person would read or type, and neither code nor a keyword.
const PROSE: [&str; 11] = [
    "text",
    "textGone",
    "promptText",
    "value",
    "values",
    "items",
    "accessibleName",
    "name",
    "element",
    "startElement",
    "endElement",
];

const MOST_PLACES_NAMED: usize = 10;

type Given = BTreeMap<String, String>;

/// Declares every `{{name}}` that the steps use.
pub fn declare_used(scenario: &mut Scenario, given: &Given) {
    if !given.contains_key(UNIQUE) {
        scenario.declare_unique();
    }
    for name in scenario.steps.iter().flat_map(Step::parameters) {
        scenario.parameters.entry(name).or_default();
    }
}

/// Makes each value its parameter's default, and puts the parameter where the steps use the value.
pub fn introduce(scenario: &mut Scenario, given: &Given, is_recorded: bool) -> Result<(), String> {
    // Only those that stand for a password have a description by now.
    let is_password =
        |name: &str| scenario.parameters.get(name).is_some_and(|it| !it.description.is_empty());
    let mut values = Vec::from_iter(given.iter().filter(|(name, _)| !is_password(name)));
    // `ada@example.com` must be found before `ada` cuts it in two.
    values.sort_by_key(|(_, value)| Reverse(value.len()));
    for &(name, value) in &values {
        scenario.parameters.entry(name.clone()).or_default().default = Some(value.clone());
    }
    for (name, value) in values {
        replace(scenario, name, value, is_recorded);
        if steps_with(scenario, name).is_empty() {
            let advice = left_over(scenario, value).map_or(
                "A password needs no entry: it becomes a parameter by itself.".into(),
                |places| format!("It cannot be put into {places}."),
            );
            let name = quote(name);
            return Err(format!("no step uses the value of the parameter {name}. {advice}"));
        }
    }
    Ok(())
}

/// Has these parameters' values differ at each run.
pub fn make_unique(scenario: &mut Scenario, names: &[String]) -> Result<(), String> {
    if !names.is_empty() && scenario.parameters.get(UNIQUE).is_some_and(|it| !it.is_built_in) {
        return Err(format!("`unique` needs the name `{UNIQUE}`. Rename that parameter."));
    }
    for name in names {
        let parameter = scenario.parameters.get_mut(name);
        let Some(parameter) = parameter.filter(|it| it.default.is_some() || it.from.is_some())
        else {
            return Err(format!(
                "`unique` names {}, which has no value in `parameters`.",
                quote(name)
            ));
        };
        let Some(value) = parameter.default.take() else { continue };
        // An address stays one, and no character is added that its field might refuse.
        let (start, end) = value.split_at(value.rfind('@').unwrap_or(value.len()));
        let joint = [" ", "-", "_"].into_iter().find(|it| start.contains(it)).unwrap_or_default();
        let unique = template::reference(UNIQUE);
        parameter.from = Some(template::literal(start) + joint + &unique + &template::literal(end));
    }
    scenario.declare_unique();
    Ok(())
}

/// A line for each given parameter: where it went, and where its value had to stay.
pub fn report(scenario: &Scenario, given: &Given) -> Vec<String> {
    let line = |(name, value): (&String, &String)| {
        let steps = Vec::from_iter(steps_with(scenario, name).iter().map(usize::to_string));
        let plural = if steps.len() == 1 { "" } else { "s" };
        let mut line = format!("`{name}` is in step{plural} {}.", list(steps));
        line.extend(left_over(scenario, value).map(|places| {
            format!(" Warning: its value seems to be in {places} too, and stays as it is there.")
        }));
        line
    };
    given.iter().map(line).collect()
}

fn replace(scenario: &mut Scenario, name: &str, value: &str, is_recorded: bool) {
    let sought = Sought::new(value);
    let keeps_urls = is_login_name_by_chance(scenario, value, &sought);
    for index in 0..scenario.steps.len() {
        let step = scenario.steps[index].clone();
        let typed = typed_values(step.tool(), &step.arguments);
        // Until a step has run, any of its fields may take a password, which must stay in one piece.
        let unproven = if is_recorded { Vec::new() } else { field_values(&step) };
        let is_among = |pointers: &[String], pointer: &str| pointers.iter().any(|it| it == pointer);
        scenario.steps[index] = step.map_strings(&mut |place, text| {
            let kind = match place {
                Place::Argument(pointer)
                    if text == template::literal(value)
                        && (is_among(&typed, pointer) || pointer.starts_with("/paths/")) =>
                {
                    return template::reference(name);
                }
                Place::Argument("/url") | Place::ExpectedUrl if !keeps_urls => Kind::Url,
                Place::Argument(it) if is_prose(it) && !is_among(&unproven, it) => Kind::Words,
                Place::Argument(_) | Place::ExpectedUrl => return text.into(),
                Place::Description => Kind::Words,
                Place::ExpectedText => Kind::AnyCase,
                Place::Selector => Kind::Selector,
            };
            sought.replace(text, kind, &mut |form| {
                template::reference(&form.map_or(name.into(), |it| in_form(scenario, name, it)))
            })
        });
    }
}

fn is_prose(pointer: &str) -> bool {
    let name = pointer.rsplit('/').find(|segment| segment.parse::<usize>().is_err());
    name.is_some_and(|name| PROSE.contains(&name))
}

/// The user `admin` has nothing to do with `/admin/`, which was open before anyone logged in.
fn is_login_name_by_chance(scenario: &Scenario, value: &str, sought: &Sought) -> bool {
    let value = template::literal(value);
    let types_it = |step: &Step| field_values(step).iter().any(|it| step.argument(it) == value);
    let Some(typed_at) = scenario.steps.iter().position(types_it) else { return false };
    let mut urls = (scenario.steps[..typed_at].iter())
        .flat_map(|step| step.url().into_iter().chain(step.expect.url.as_deref()));
    by_label(scenario).iter().any(|(index, _)| (typed_at..=typed_at + 1).contains(index))
        && urls.any(|url| sought.is_in(url, Kind::Url))
}

/// The name of the parameter that has another one's value in this form. It is declared if need be.
fn in_form(scenario: &mut Scenario, name: &str, form: Form) -> String {
    let from = Some(template::reference(name));
    let wanted = Parameter { from, form: Some(form), ..Parameter::default() };
    if let Some((known, _)) = scenario.parameters.iter().find(|(_, it)| **it == wanted) {
        return known.clone();
    }
    let ending = match form {
        Form::Url => "url",
        Form::Slug => "slug",
    };
    let name = scenario.unused_name(&format!("{name}_{ending}"));
    scenario.parameters.insert(name.clone(), wanted);
    name
}

/// The numbers of the steps that use a parameter, or one that is made of it.
fn steps_with(scenario: &Scenario, name: &str) -> Vec<usize> {
    let is_made_of_it = |used: &String| {
        scenario.parameters.get(used).is_some_and(|it| it.sources().any(|source| source == name))
    };
    let uses = |step: &Step| step.parameters().iter().any(|it| it == name || is_made_of_it(it));
    (1..).zip(&scenario.steps).filter(|(_, step)| uses(step)).map(|(number, _)| number).collect()
}

/// The places that still seem to hold a value.
fn left_over(scenario: &Scenario, value: &str) -> Option<String> {
    let sought = Sought::new(value);
    let in_base = scenario.base_url.iter().filter(|base| sought.is_suspected_in(base));
    let mut places = Vec::from_iter(in_base.map(|_| "`base_url`".to_owned()));
    for (index, step) in scenario.steps.iter().enumerate() {
        step.map_strings(&mut |place, text| {
            let part = match place {
                Place::Argument(pointer) => quote(&pointer[1..]),
                Place::Description | Place::Selector => "a target".into(),
                Place::ExpectedUrl => "expect.url".into(),
                Place::ExpectedText => "an expected text".into(),
            };
            if sought.is_suspected_in(text) {
                places.push(format!("step {} ({part})", index + 1));
            }
            text.into()
        });
    }
    places.dedup();
    (!places.is_empty()).then(|| list(places))
}

fn list(items: Vec<String>) -> String {
    match items.split_at_checked(MOST_PLACES_NAMED) {
        Some((named, more @ [_, ..])) => format!("{} and {} more", named.join(", "), more.len()),
        _ => items.join(", "),
    }
}
