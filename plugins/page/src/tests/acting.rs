//! Gestures of a scripted reader, and what the agent is told of them.

use std::cell::RefCell;
use std::rc::Rc;

use pwproxy_sdk::parts::{Refusal, Refused, TREE};
use pwproxy_sdk::{Value, json};

use super::reader::{Script, reading};
use super::upstream::Bench;

const PAGE: &str = r#"- textbox "Name" [ref=e1]
- checkbox "Agree" [ref=e2]
- dialog "Cookies" [ref=e3]:
  - button "Accept" [ref=e4]
"#;

fn answering(steps: impl IntoIterator<Item = Value>) -> (Bench, Rc<RefCell<Script>>) {
    let (mut bench, script) = reading(PAGE);
    bench.tree();
    script.borrow_mut().steps.extend(steps);
    (bench, script)
}

fn input(target: &str) -> Value {
    json!({ "input": { "targets": [target], "is_last": true } })
}

fn done(did: &str) -> Value {
    json!({ "done": { "did": did } })
}

fn refused(reason: &str) -> Value {
    json!({ "refused": { "reason": reason } })
}

#[test]
fn upstream_gets_the_readers_target_and_none_of_our_arguments() {
    let (mut bench, script) = answering([json!({ "pause": 20 }), input("node=2"), done("")]);
    let reply = bench.call("browser_click", json!({ "target": "e2", "offset": [3, 4] }));
    assert_eq!(bench.calls, [("browser_click".into(), json!({ "target": "node=2" }))]);
    let script = script.borrow();
    let begun = script.argument("begin");
    assert_eq!((&begun["id"], &begun["isChecked"]), (&json!(2), &json!(true)));
    assert_eq!(begun["offset"], json!({ "x": 3, "y": 4 }));
    assert!(
        !reply.is_error() && reply.has_part(TREE) && script.argument("read")["isEffect"] == true
    );
}

#[test]
fn a_covered_target_is_answered_with_its_cover_and_that_ones_controls() {
    let covered = json!({ "refused": { "reason": "covered", "by": 3, "controls": [4] } });
    let (mut bench, _) = answering([covered]);
    let reply = bench.call("browser_click", json!({ "target": "e2" }));
    let expected = "Nothing was done.\ncheckbox \"Agree\" [ref=e2] is covered by \
        dialog \"Cookies\" [ref=e3], which has button \"Accept\" [ref=e4].";
    assert_eq!((reply.text(), bench.calls.len()), (expected.into(), 0));
    assert_eq!(reply.get(), Some(Refused { pointer: "/target".into(), reason: Refusal::Unready }));
}

#[test]
fn an_input_that_the_guard_stopped_is_a_refusal_and_no_effect() {
    let (mut bench, script) = answering([input("node=2"), refused("changed")]);
    let reply = bench.call("browser_click", json!({ "target": "e2" }));
    assert!(reply.is_error() && reply.text().starts_with("Nothing was done.\n"));
    assert_eq!(reply.get::<Refused>().unwrap().reason, Refusal::Changed);
    assert!(reply.has_part(TREE) && script.borrow().argument("read")["isEffect"] == false);
}

#[test]
fn a_node_that_is_gone_is_stale_or_of_another_document() {
    let (mut bench, _) = answering([refused("gone"), refused("gone")]);
    assert_eq!(bench.click("e2"), Err(Refusal::Stale));
    bench.load("two", "");
    assert_eq!(bench.click("e2"), Err(Refusal::Elsewhere));
}

#[test]
fn a_form_reports_each_field_and_is_sent_only_if_all_went_well() {
    let form = json!({ "fields": [{ "target": "e1" }, { "target": "e2" }], "submit": true });
    let filled = || vec![input("node"), done("filled")];
    let cases = [
        ([filled(), filled(), filled()].concat(), 3, "e1 filled, e2 filled, submitted."),
        (
            [vec![refused("disabled")], filled()].concat(),
            1,
            "e1 not set, e2 filled, not submitted.",
        ),
        ([filled(), vec![refused("changed")]].concat(), 1, "e1 filled, e2 not set, not submitted."),
    ];
    for (steps, inputs, outcome) in cases {
        let (mut bench, _) = answering(steps);
        let reply = bench.call("browser_fill_form", form.clone());
        assert_eq!(reply.text().lines().next().unwrap(), format!("Form: {outcome}"));
        assert_eq!((bench.calls.len(), reply.is_error()), (inputs, inputs < 3));
    }
}

#[test]
fn a_form_stops_at_a_field_that_is_about_something_else() {
    let (mut bench, _) = answering([refused("changed"), input("node"), done("filled")]);
    let fields = json!({ "fields": [{ "target": "e1" }, { "target": "e2" }] });
    let reply = bench.call("browser_fill_form", fields);
    assert_eq!(reply.get::<Refused>().unwrap().pointer, "/fields/0/target");
    assert!(reply.text().starts_with("Nothing was done.\n") && bench.calls.is_empty());
}

#[test]
fn a_wait_says_what_it_saw_or_how_long_it_looked() {
    let shows = |shown: bool| json!({ "answer": { "shown": [false, shown], "is_stirred": false } });
    let (mut bench, script) = answering([shows(true), shows(false)]);
    let reply = bench.call("browser_wait_for", json!({ "textGone": "Saving" }));
    assert_eq!(reply.text(), "Waited for Saving to be gone");
    script.borrow_mut().steps.extend(vec![shows(false); 200]);
    let reply = bench.call("browser_wait_for", json!({ "text": "Saved", "timeout": 2 }));
    assert!(reply.is_error() && reply.text().starts_with("\"Saved\" did not appear within 2 s."));
}
