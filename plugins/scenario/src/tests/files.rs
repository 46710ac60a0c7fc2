use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use pwproxy_sdk::json;

use super::replay::LOGIN;
use crate::scenario::{Step, read, template, write};

#[test]
fn reads_files_as_people_save_them() {
    let clean = read(LOGIN).unwrap();
    assert_eq!(write(&clean), LOGIN);
    for text in [
        format!("\u{feff}{}", LOGIN.replace('\n', "\r\n")),
        LOGIN.replace('\n', "\r"),
        format!("# mine\n\n{}", LOGIN.replace('\n', " \t\n  ")),
        LOGIN.replace("{ default = \"ada\" }", "'ada'").replace("version = 1", "version = \"1\""),
        LOGIN.replace("arguments.url = \"/login\"", "[steps.arguments]\nurl = '/login'"),
    ] {
        assert_eq!(read(&text).unwrap(), clean, "{text}");
    }
}

#[test]
fn unquoted_numbers_and_dates_keep_their_spelling() {
    for written in ["1.50", "+4930123", "2024-01-02", "1e3", "12345678901234567890123", "7"] {
        let scenario = read(&LOGIN.replace("\"ada\"", written)).unwrap();
        assert_eq!(scenario.parameters["user"].default.as_deref(), Some(written));
    }
}

#[test]
fn a_damaged_file_names_its_fault() {
    for (from, to, wanted) in [
        ("expect.url", "expet.url", "line 26: unknown key \"expet\". Did you mean `expect`?"),
        ("version = 1", "version = 2\nnew_key = 1", "version 2, and this pwproxy reads version 1"),
        ("version = 1", "", "`version` is missing"),
        ("\"/login\"", "\"/login", "line 11: this is not valid TOML"),
        ("{{user}}", "{{usr}}", "step 2: the parameter \"usr\" is not under [parameters]. Did you"),
        ("{{password}}", "[redacted]", "step 3: it would type [redacted]"),
        ("'button \"Log in\"'", "'e4'", "step 4: the ref \"e4\""),
        ("tool = \"browser_click\"", "", "step 4: `tool` is missing"),
        ("expect.url = \"/users/*\"", "expect.text = ' '", "would check nothing"),
        ("expect.url = \"/users/*\"", "expect.element = '#id'", "must be a description"),
        ("password = {}", "password = {}\nPASSWORD = {}", "differ only in case"),
        ("http://localhost:8000", "localhost", "base URL must be like"),
        ("name = ", "name =\u{a0}", "no-break space"),
        ("version = 1", "```toml\nversion = 1", "Markdown fence"),
        (LOGIN, "", "it is empty"),
        (LOGIN, &"#".repeat(2 << 20), "the limit is"),
        (LOGIN, &format!("a = {}", "[".repeat(100_000)), "not valid TOML"),
    ] {
        let problem = read(&LOGIN.replace(from, to)).unwrap_err();
        assert!(problem.contains(wanted), "wanted {wanted:?} in {problem:?}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_survives_a_file(text in r#"([{}"'\\\n\r\u{0}\u{7f}\u{2028} aé#]|\[ref=|\{\{a\}\}){0,24}"#) {
        let mut scenario = read(LOGIN).unwrap();
        let arguments = json!({ "function": template::literal(&text), &text: [{ &text: true }] });
        scenario.steps = vec![Step::call("browser_evaluate", arguments)];
        scenario.description.clone_from(&text);
        let read_back = read(&write(&scenario)).unwrap();
        prop_assert_eq!(template::fill(read_back.steps[0].argument("/function"), |_| "?"), text);
        prop_assert_eq!(read_back, scenario);
    }

    #[test]
    fn a_file_with_a_hole_is_read_or_refused_in_one_line(start in 0..LOGIN.len(), length in 0..40usize) {
        let text = [&LOGIN[..start], &LOGIN[LOGIN.len().min(start + length)..]].concat();
        match read(&text) {
            Ok(scenario) => prop_assert_eq!(read(&write(&scenario)).unwrap(), scenario),
            Err(problem) => prop_assert_eq!(problem.lines().count(), 1),
        }
    }
}
