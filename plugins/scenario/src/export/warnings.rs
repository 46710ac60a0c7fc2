//! What pwproxy can do in a step and Playwright may not. No warning holds any of the scenario's
//! text, so each is safe in a comment.

use element_identity::Description;
use tool_arguments::targets;

use super::locator::role;
use crate::scenario::Step;

const GUESSED: &str = "a name here reads like one that pwproxy guessed. If it is, Playwright \
                       cannot find the element: use a selector, or give the control a label.";
const SLIDER: &str = "unless the slider is an <input>, it must take the arrow keys.";

/// No guess from an icon or an attribute has more.
const MOST_GUESSED_WORDS: usize = 4;

pub fn of(step: &Step) -> impl Iterator<Item = &'static str> {
    let pointers = targets(&step.arguments);
    let acted_on = || pointers.iter().map(|pointer| step.argument(pointer));
    let expect = &step.expect;
    let expected = expect.element.iter().chain(&expect.no_element).chain(expect.value.keys());
    let has_guess = acted_on().chain(expected.map(String::as_str)).any(looks_guessed);

    let mut fields = step.arguments["fields"].as_array().into_iter().flatten();
    let slides = matches!(step.tool(), "browser_type" | "browser_fill_form")
        && (acted_on().any(|target| role(target).is_some_and(|it| it == "slider"))
            || fields.any(|field| field["type"] == "slider"));
    has_guess.then_some(GUESSED).into_iter().chain(slides.then_some(SLIDER))
}

/// A scenario does not say where a name came from, but most guesses are a few words in small letters.
fn looks_guessed(target: &str) -> bool {
    Description::parse(target).and_then(|it| it.name).is_some_and(|name| {
        name.contains(char::is_lowercase)
            && name.chars().all(|char| char.is_lowercase() || char.is_numeric() || char == ' ')
            && name.split(' ').count() <= MOST_GUESSED_WORDS
    })
}
