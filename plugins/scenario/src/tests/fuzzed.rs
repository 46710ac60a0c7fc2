//! Mutated scenario files, templates and locators.

use pwproxy_sdk::json;

use super::replay::LOGIN;
use crate::export::leading_locator;
use crate::scenario::{Step, read, template, write};

const TOUR: &str = include_str!("../../../../tests/pages/staff/tour.scenario.toml");

#[test]
fn a_file_is_written_back_the_same_or_refused_in_one_line() {
    fuzz::check_where(300, |case| match read(&case.mutant(&[LOGIN, TOUR])) {
        Ok(scenario) => {
            let written = write(&scenario);
            fuzz::assert_starts_no_line(&written);
            assert!(!written.contains("[ref="), "{written}");
            assert_eq!(read(&written), Ok(scenario), "{written}");
            true
        }
        Err(problem) => {
            assert!(fuzz::lines(&problem).count() == 1 && problem.len() < 1000, "{problem:?}");
            false
        }
    });
}

#[test]
fn recorded_text_comes_back_from_a_file_as_it_was() {
    fuzz::check(200, |case| {
        let (key, text) = (case.hostile(), case.mutant(&["Dear {{name}}, {{{ a }}}", "x"]));
        let mut scenario = read(LOGIN).unwrap();
        let arguments = json!({ "function": template::literal(&text), &key: [{ &key: true }] });
        scenario.steps = vec![Step::call("browser_evaluate", arguments)];
        scenario.description.clone_from(&text);
        let written = write(&scenario);
        fuzz::assert_starts_no_line(&written);
        assert!(!written.contains("[ref="), "{written}");
        let read_back = read(&written).unwrap();
        assert_eq!(template::fill(read_back.steps[0].argument("/function"), |_| "?"), text);
        assert_eq!(read_back, scenario);
    });
}

#[test]
fn a_parameter_in_a_description_stays_one_text() {
    fuzz::check(300, |case| {
        let value = case.hostile();
        let step = Step::call("browser_click", json!({ "target": "link 'Edit' in row '{{who}}'" }));
        let filled = step.map_strings(&mut |_, text| template::fill(text, |_| &value));
        let target = element_identity::Description::parse(filled.argument("/target")).unwrap();
        let texts: Vec<_> = target.within.into_iter().map(|it| it.text).collect();
        assert_eq!((target.name.as_deref(), texts), (Some("Edit"), vec![value]));
    });
}

#[test]
fn a_recorded_locator_is_a_start_of_the_code_and_reads_back_whole() {
    const CODE: [&str; 2] = [
        "await page.getByRole('row', { name: /^Al\\/ice/i }).getByTestId('it\\'s').click();",
        "await page.locator(\"#a\").contentFrame().getByText(`b`, { exact: true }).fill('x');",
    ];
    fuzz::check_where(1000, |case| {
        let code = case.mutant(&CODE);
        let Some(locator) = leading_locator(&code) else { return false };
        assert!(code.contains(&format!("await page.{locator}")), "{locator}");
        assert_eq!(leading_locator(&format!("await page.{locator}.click();")), Some(locator));
        true
    });
}
