use pwproxy_sdk::parts::{Look, TREE};
use pwproxy_sdk::{Reply, Value, history, json};

use super::site::{Site, assert_says, step};
use crate::parts::Report;

pub const LOGIN: &str = r#"version = 1
name = "log in"
base_url = "http://localhost:8000"

[parameters]
password = {}
user = { default = "ada" }

[[steps]]
tool = "browser_navigate"
arguments.url = "/login"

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
"#;

fn run(site: &mut Site, more: &str, mut arguments: Value) -> Reply {
    arguments["scenario"] = format!("{LOGIN}{more}").into();
    site.call("browser_run_test", arguments)
}

fn password() -> Value {
    json!({ "parameters": { "password": "hunter2" } })
}

#[test]
fn replays_under_another_base_and_keeps_no_password() {
    let mut site = Site::new();
    let mut arguments = password();
    arguments["base_url"] = "https://staging.test/app/".into();
    assert_says(&run(&mut site, "", arguments), false, "Passed \"log in\": 4 steps.");
    assert_eq!(site.seen[0].arguments["url"], "https://staging.test/app/login");
    let entries = history::recent(None, 10).unwrap();
    assert!(entries.iter().all(|entry| !entry.arguments().to_string().contains("hunter2")));
}

#[test]
fn hands_back_with_the_page_where_it_diverges_and_can_go_on() {
    let mut site = Site::new();
    let more =
        "[[steps]]\ntool = 'browser_click'\narguments.target = 'button \"Delete\" in row \"Bob\"'";
    let reply = run(&mut site, more, json!({ "parameters": { "password": "wrong" } }));
    assert_says(
        &reply,
        true,
        "Step 4 ran, but diverged: browser_click button \"Log in\". Steps 1-3 ran.",
    );
    assert_says(
        &reply,
        true,
        "Expected the URL \"/users/*\", but it is \"http://localhost:8000/login\"",
    );
    assert!(reply.has_part(TREE) && reply.get::<Look>().is_some());
    assert_eq!(reply.get::<Report>().unwrap().failure.unwrap().step, 4);
    assert_eq!(site.count("browser_click"), 1);

    let mut arguments = password();
    arguments["from_step"] = 3.into();
    assert_says(&run(&mut site, more, arguments), false, "3 steps");
}

#[test]
fn waits_for_a_late_element_but_never_picks_one_of_two() {
    let mut site = Site::new();
    site.late_by = 3;
    assert_says(&run(&mut site, "", password()), false, "Passed");
    assert_eq!(site.count("browser_wait_for"), 3);

    let more = "[[steps]]\ntool = 'browser_click'\narguments.target = 'button \"Delete\"'";
    assert_says(&run(&mut site, more, password()), true, "Refused: Ambiguous");
    assert_eq!(site.count("browser_wait_for"), 3);
}

#[test]
fn cancelling_ends_a_wait() {
    let mut site = Site::new();
    (site.late_by, site.cancel_after) = (100, Some(3));
    assert_says(&run(&mut site, "", password()), true, "Step 2 failed");
    assert_eq!(site.seen.len(), 3);
}

#[test]
fn checks_every_kind_of_expectation() {
    let holding = r#"expect.status = 200
expect.title = "staff"
expect.text = ["welcome, Ada", "Alice"]
expect.no_text = ["Carol", "typed only"]
expect.element = 'button "Delete" in row "Bob"'
expect.no_element = 'button "Log in"'
expect.value = { 'textbox "Search"' = "typed only", Active = true }"#;
    assert_says(&run(&mut Site::new(), holding, password()), false, "Passed");

    for (expectation, wanted) in [
        ("expect.status = 201", "status 201, but it is 200"),
        ("expect.title = 'Shop'", "\"Shop\" in the title, but it is \"Staff\""),
        ("expect.text = '{{password}}'", "the text \"{{password}}\", but it is not there"),
        ("expect.no_text = 'bob'", "no text \"bob\""),
        ("expect.element = 'button \"Delete\"'", "one button \"Delete\", but found 2"),
        ("expect.no_element = 'Delete'", "no Delete, but found 2"),
        ("expect.value.Active = false", "to hold \"false\", but it holds \"true\""),
    ] {
        assert_says(&run(&mut Site::new(), expectation, password()), true, wanted);
    }
}

#[test]
fn an_error_page_diverges_unless_it_is_expected() {
    let gone = "[[steps]]\ntool = 'browser_navigate'\narguments.url = '/gone'\n";
    assert_says(&run(&mut Site::new(), gone, password()), true, "HTTP status 404");
    let expected = format!("{gone}expect.status = 404");
    assert_says(&run(&mut Site::new(), &expected, password()), false, "Passed");
}

#[test]
fn a_parameter_cannot_change_the_shape_of_a_description() {
    let mut site = Site::new();
    let more = "[[steps]]\ntool = 'browser_click'\narguments.target = 'button \"{{user}}\"'";
    let parameters = json!({ "password": "hunter2", "user": "Delete\" in row \"Bob" });
    assert_says(&run(&mut site, more, json!({ "parameters": parameters })), true, "NoMatch");
}

#[test]
fn bad_requests_name_their_cause_and_run_nothing() {
    let mut site = Site::new();
    for (arguments, wanted) in [
        (json!({}), "needs a value for `password`"),
        (json!({ "parameters": { "pasword": "x" } }), "Did you mean `password`?"),
        (json!({ "from_step": 5 }), "from 1 to 4"),
        (json!({ "from_step": 4, "base_url": "staging" }), "base URL must be like"),
        (json!({ "name": "both" }), "Give either"),
    ] {
        assert_says(&run(&mut site, "", arguments), true, wanted);
    }
    let unknown = "[[steps]]\ntool = 'browser_fly'";
    assert_says(&run(&mut site, unknown, password()), true, "Line 28: Step 5: Unknown tool");
    assert!(site.seen.is_empty());
}

#[test]
fn a_scenario_can_be_a_step_of_a_batch() {
    let mut arguments = password();
    arguments["scenario"] = LOGIN.into();
    let steps = [step("run_test", arguments), step("click", json!({ "target": "Nope" }))];
    let reply = Site::new().call("browser_batch", json!({ "steps": steps }));
    assert_says(&reply, true, "Step 2 failed: browser_click Nope. Steps 1.1-1.4 ran.");
}
