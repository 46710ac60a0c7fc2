use pwproxy_sdk::json;

use super::replay::LOGIN;
use crate::scenario::{read, write};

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
fn a_key_is_escaped_as_a_value_is() {
    let mut scenario = read(LOGIN).unwrap();
    scenario.steps[0].arguments = json!({ "a\u{2028}[ref=e1]": true });
    assert!(write(&scenario).contains(r#"arguments."a\u2028[ref\u003De1]" = true"#));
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
        ("{{user}}", "{{usr}}", "line 14, step 2: "),
        ("password = {}", "password = { form = 'url' }", "needs `from`"),
        ("password = {}", "password = { from = 'user' }", "names no parameter"),
        ("password = {}", "password = { from = '{{usr}}' }", "Did you mean `user`?"),
        ("password = {}", "password = { from = '{{password}}' }", "leads in a circle"),
        ("password = {}", "password = { from = '{{secret:A}}' }", "has a secret in `from`"),
        ("password = {}", "password = { from = '{{user}}', default = '' }", "Keep one"),
        ("password = {}", "password = { from = '{{user}}', form = 'up' }", "slug"),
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
