//! Turns values that the steps use into parameters.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tool_arguments::{quote, typed_values};

use crate::scenario::{Place, Scenario, Step, template};

/// Declares every `{{name}}` that the steps use.
pub fn declare_used(scenario: &mut Scenario) {
    for name in scenario.steps.iter().flat_map(Step::parameters) {
        scenario.parameters.entry(name).or_default();
    }
}

/// Makes each value its parameter's default, and puts the parameter where the steps use the value.
pub fn introduce(scenario: &mut Scenario, values: &BTreeMap<String, String>) -> Result<(), String> {
    let mut values: Vec<_> = values.iter().collect();
    // `ada@example.com` must be found before `ada` cuts it in two.
    values.sort_by_key(|(_, value)| Reverse(value.len()));
    for (name, value) in values {
        match scenario.parameters.get_mut(name) {
            // Only those that stand for a password have a description by now.
            Some(parameter) if !parameter.description.is_empty() => {}
            Some(parameter) => parameter.default = Some(value.clone()),
            None => {
                let steps: Vec<_> =
                    scenario.steps.iter().map(|it| replace(it, name, value)).collect();
                if !steps.iter().any(|step| step.parameters().contains(name)) {
                    return Err(format!(
                        "no step uses the value of the parameter {}. A password needs no entry: \
                         it becomes a parameter by itself.",
                        quote(name)
                    ));
                }
                scenario.steps = steps;
                scenario.parameters.entry(name.clone()).or_default().default = Some(value.clone());
            }
        }
    }
    Ok(())
}

/// What is typed or chosen is replaced only as a whole, and what the page shows wherever it is a word.
/// A URL's path is left alone: the user `admin` has nothing to do with `/admin/`.
fn replace(step: &Step, name: &str, value: &str) -> Step {
    let typed = typed_values(step.tool(), &step.arguments);
    let is_input = |pointer: &str| {
        typed.iter().any(|it| it == pointer)
            || ["/values/", "/paths/", "/text"].iter().any(|start| pointer.starts_with(start))
    };
    step.map_strings(&mut |place, text| match place {
        Place::Argument(pointer) if is_input(pointer) && text == template::literal(value) => {
            template::reference(name)
        }
        Place::Description | Place::ExpectedText if !value.is_empty() => {
            template::map_text(text, |text| replace_words(text, name, value))
        }
        _ => text.into(),
    })
}

fn replace_words(text: &str, name: &str, value: &str) -> String {
    let mut replaced = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices(value) {
        let end = start + value.len();
        let in_a_word = text[..start].ends_with(char::is_alphanumeric)
            || text[end..].starts_with(char::is_alphanumeric);
        if !in_a_word {
            replaced += &(template::literal(&text[done..start]) + &template::reference(name));
            done = end;
        }
    }
    replaced + &template::literal(&text[done..])
}
