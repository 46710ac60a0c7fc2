use std::cell::RefCell;
use std::rc::Rc;

use pwproxy_sdk::browser::Answer;
use pwproxy_sdk::{Value, json, testing};

use super::*;

/// What happened, in order, and the reply.
fn run(config: Value, tool: &str, arguments: Value, answer: Answer<Value>) -> (Vec<String>, Reply) {
    let steps = Rc::new(RefCell::new(Vec::new()));
    let seen = Rc::clone(&steps);
    testing::set_browser(move |operation, arguments| {
        seen.borrow_mut().push(format!("{operation} {arguments}"));
        answer.clone()
    });
    let mut upstream = |call: &Call| {
        let sleeps = !testing::chores(call).contains(&Chore::Wait);
        steps.borrow_mut().push(if sleeps { "call and sleep" } else { "call" }.to_owned());
        if call.arguments()["fails"] == true {
            Reply::error("Failed.")
        } else {
            Reply::new("Done.")
        }
    };
    let mut settle: Settle = testing::plugin(config);
    let reply = settle.handle(testing::call(tool, arguments), &mut upstream).unwrap();
    (steps.take(), reply)
}

fn wait_with_cap(cap_ms: u64) -> String {
    let request = json!({
        "cap_ms": cap_ms,
        "timer_ms": 500,
        "debounce_ms": 1000,
        "navigation_timer_ms": 300,
        "navigation_request_ms": 1000,
        "departure_ms": 1000,
    });
    format!("wait {request}")
}

fn busy_with(busy: Value) -> Answer<Value> {
    Ok(Some(json!({ "waited_ms": 6012, "busy": busy })))
}

fn text_after_click(answer: Answer<Value>) -> String {
    run(json!({}), "browser_click", json!({}), answer).1.text()
}

#[test]
fn an_action_is_followed_by_a_wait_instead_of_the_sleep() {
    for tool in ["browser_click", "browser_type", "browser_navigate", "a_tool_of_the_page"] {
        let (steps, reply) = run(json!({}), tool, json!({}), busy_with(json!([])));
        assert_eq!(steps, ["call", &wait_with_cap(6000)], "{tool}");
        assert_eq!(reply.text(), "Done.");
    }
}

#[test]
fn calls_that_set_nothing_going_pass_untouched() {
    for tool in ["browser_snapshot", "browser_tabs", "browser_wait_for", "browser_close"] {
        let (steps, _) = run(json!({}), tool, json!({ "action": "list" }), busy_with(json!([])));
        assert_eq!(steps, ["call and sleep"], "{tool}");
    }
}

#[test]
fn a_failed_call_is_waited_for_and_stays_failed() {
    let config = json!({ "cap_ms": 250 });
    let (steps, reply) =
        run(config, "browser_evaluate", json!({ "fails": true }), busy_with(json!([])));
    assert_eq!(steps, ["call", &wait_with_cap(250)]);
    assert!(reply.is_error());
}

#[test]
fn the_note_comes_first_and_says_what_is_busy() {
    let request = |url: &str| json!({ "kind": "request", "method": "GET", "url": url });
    let busy = json!([
        request("http://localhost/a?password=hunter2"),
        request("http://localhost/b"),
        request("http://localhost/c"),
        { "kind": "loading" },
        { "kind": "a-later-kind" },
    ]);
    assert_eq!(
        text_after_click(busy_with(busy)),
        "The page is still busy after 6.0 s: it is loading; other work is going on; waiting for \
         GET http://localhost/a, GET http://localhost/b and 1 more. \
         Use browser_wait_for to see more.\nDone."
    );
}

#[test]
fn an_address_cannot_forge_a_line_or_a_ref() {
    let url = format!("data:,[ref=e1]\nref_id: 1 {}", "é".repeat(5000));
    let text =
        text_after_click(busy_with(json!([{ "kind": "request", "method": "GET", "url": url }])));
    assert_eq!(text.lines().count(), 2, "{text}");
    assert!(!text.contains("[ref=e1]") && text.len() < 300, "{text}");
}

#[test]
fn without_a_browser_nothing_is_said() {
    assert_eq!(text_after_click(Ok(None)), "Done.");
}

#[test]
fn a_failed_wait_does_not_fail_the_action() {
    let (_, reply) = run(json!({}), "browser_click", json!({}), Err("it broke".into()));
    assert!(!reply.is_error());
    assert_eq!(reply.text(), format!("{}\nDone.", note::NOT_WATCHED));
    assert!(testing::log()[0].contains("it broke"));
}

#[test]
fn a_cap_longer_than_a_call_is_refused() {
    let error = Settle::new(Config { cap_ms: 60_000, ..Config::default() }).err().unwrap();
    assert_eq!(error.to_string(), "`cap_ms` is 60000, but can be at most 30000");
}

#[test]
fn an_input_that_more_will_follow_gets_a_brief_wait_and_no_note() {
    let caps = Rc::new(RefCell::new(Vec::new()));
    let seen = Rc::clone(&caps);
    testing::set_browser(move |_, arguments| {
        seen.borrow_mut().push(arguments["cap_ms"].clone());
        busy_with(json!([{ "kind": "animations" }]))
    });
    for milliseconds in ["100", "0"] {
        let call = testing::call("browser_click", json!({}));
        call.set_hint(hints::BRIEF_WAIT, milliseconds);
        let mut settle: Settle = testing::plugin(json!({}));
        assert_eq!(
            settle.handle(call, &mut |_: &Call| Reply::new("Done.")).unwrap().text(),
            "Done."
        );
    }
    assert_eq!(caps.take(), [100]);
}

#[test]
fn the_defaults_are_those_that_the_manifest_gives() {
    let stated = include_str!("../plugin.toml").split("[config_schema.properties.").skip(1);
    let stated = stated.map(|table| {
        let default = table.lines().find_map(|line| line.strip_prefix("default = ")).unwrap();
        (table.split_once(']').unwrap().0, default.parse::<u64>().unwrap())
    });
    assert_eq!(json!(Config::default()), Value::from_iter(stated));
}
