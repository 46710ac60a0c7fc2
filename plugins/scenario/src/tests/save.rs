use pwproxy_sdk::{Value, history, json, testing};

use super::site::{ORIGIN, Site, assert_says, login_steps, step};
use crate::parts::TEXT;

pub fn saved(site: &mut Site, mut arguments: Value) -> String {
    arguments["name"] = "it".into();
    arguments["overwrite"] = true.into();
    assert_says(&site.call("browser_save_test", arguments), false, "Saved \"it\"");
    site.call("browser_test_library", json!({ "name": "it" })).part(TEXT).unwrap()
}

fn log_in_by_refs(site: &mut Site) {
    site.call("browser_navigate", json!({ "url": format!("{ORIGIN}/login") }));
    site.call("browser_snapshot", json!({}));
    site.call("browser_click", json!({ "target": "e99" }));
    let steps = [
        step("type", json!({ "target": "e1", "text": "Bob" })),
        step("type", json!({ "target": "e2", "text": "hunter2" })),
        step("click", json!({ "target": "e4" })),
    ];
    site.call("browser_batch", json!({ "steps": steps }));
    site.call("browser_click", json!({ "target": "e15" }));
}

#[test]
fn records_actions_with_durable_targets_and_replays_them() {
    let mut site = Site::new();
    log_in_by_refs(&mut site);
    let asked = json!({ "parameters": { "user": "Bob" }, "expect": { "text": "Welcome" } });
    let wanted = r#"version = 1
name = "it"
base_url = "http://localhost:8000"

[parameters]
password = { description = 'Typed into textbox "Password"' }
user = { default = "Bob" }

[[steps]]
tool = "browser_navigate"
arguments.url = "/login"
expect.url = "/login"

[[steps]]
tool = "browser_type"
arguments.target = 'textbox "User"'
arguments.text = "{{user}}"

[[steps]]
tool = "browser_type"
arguments.target = 'textbox "Password"'
arguments.text = "{{password}}"

[[steps]]
tool = "browser_click"
arguments.target = 'button "Log in"'
expect.url = "/users/*"

[[steps]]
tool = "browser_click"
arguments.target = 'button "Delete" in row "{{user}}"'

[[steps]]
expect.text = "Welcome"
"#;
    assert_eq!(saved(&mut site, asked), wanted);

    testing::enter_session(1);
    let mut site = Site::new();
    let parameters = json!({ "user": "Alice", "password": "hunter2" });
    let reply = site.call("browser_run_test", json!({ "name": "it", "parameters": parameters }));
    assert_says(&reply, false, "Passed");
    assert_eq!(site.seen[4].arguments["target"], "button \"Delete\" in row \"Alice\"");
}

#[test]
fn a_range_opens_the_page_that_it_starts_on() {
    let mut site = Site::new();
    log_in_by_refs(&mut site);
    let batch = history::recent(None, 2).unwrap()[1].ref_id();
    let text = saved(&mut site, json!({ "from": batch, "to": batch }));
    assert_eq!(text.matches("[[steps]]").count(), 4);
    assert!(text.contains("arguments.url = \"/login\"") && !text.contains("Delete"));
}

#[test]
fn recorded_braces_stay_text_and_a_secret_stays_a_name() {
    let mut site = Site::new();
    site.call("browser_navigate", json!({ "url": format!("{ORIGIN}/login") }));
    let text = "{{name}} {{{{ {{secret:KEY}}";
    site.call("browser_type", json!({ "target": "e1", "text": text }));
    assert!(!saved(&mut site, json!({})).contains("[parameters]"));
    site.call("browser_run_test", json!({ "name": "it" }));
    assert_eq!(site.seen.last().unwrap().arguments["text"], text);
}

#[test]
fn given_passwords_become_parameters() {
    let mut site = Site::new();
    testing::add_secret("KEY", "configured-value", ORIGIN);
    let mut steps = login_steps("hunter2");
    steps[0] = step("navigate", json!({ "url": "http://ada:basic@localhost:8000/login" }));
    steps[1]["arguments"]["text"] = "configured-value".into();
    for asked in [
        json!({ "steps": steps }),
        json!({ "steps": steps, "parameters": { "mine": "hunter2" } }),
        json!({ "steps": login_steps("{{pw}}"), "parameters": { "pw": "hunter2" } }),
    ] {
        let text = saved(&mut site, asked);
        assert!(
            ["hunter2", "basic", "configured-value"].iter().all(|it| !text.contains(it)),
            "{text}"
        );
    }
}

#[test]
fn a_password_in_an_unlabelled_field_is_removed_by_the_first_replay() {
    let mut site = Site::new();
    let steps =
        [login_steps("")[0].clone(), step("type", json!({ "target": "Code", "text": "4711" }))];
    saved(&mut site, json!({ "steps": steps }));
    let run = json!({ "name": "it" });
    assert_says(&site.call("browser_run_test", run.clone()), false, "From now on it needs: code.");
    assert_says(&site.call("browser_run_test", run), true, "needs a value for `code`");
}

#[test]
fn given_refs_are_described_if_the_session_knows_them() {
    let mut site = Site::new();
    log_in_by_refs(&mut site);
    let click = |target: &str| json!({ "name": "other", "steps": [step("click", json!({ "target": target }))] });
    assert!(saved(&mut site, click("e15")).contains("'button \"Delete\" in row \"Bob\"'"));
    assert_says(
        &site.call("browser_save_test", click("e77")),
        true,
        "step 1: the ref \"e77\" lasts only",
    );
}

#[test]
fn bad_requests_name_their_cause() {
    let mut site = Site::new();
    assert_says(
        &site.call("browser_save_test", json!({ "name": "a" })),
        true,
        "no action to record",
    );
    log_in_by_refs(&mut site);
    saved(&mut site, json!({}));
    for (arguments, wanted) in [
        (json!({ "name": "it" }), "overwrite: true"),
        (json!({ "name": "two\nlines" }), "one line"),
        (json!({ "name": "a", "from": "ffff" }), "No stored call"),
        (json!({ "name": "a", "parameters": { "x": "unused" } }), "no step uses the value"),
        (json!({ "name": "a", "parameters": { "a b": "Bob" } }), "\"a b\""),
        (json!({ "name": "a", "expect": { "txt": "x" } }), "Did you mean `text`?"),
        (json!({ "name": "a", "steps": [] }), "0 steps"),
        (json!({ "name": "a", "steps": [{ "tool": "browser_batch" }] }), "cannot be a step"),
    ] {
        assert_says(&site.call("browser_save_test", arguments), true, wanted);
    }
}
