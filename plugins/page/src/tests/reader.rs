//! Looks through a scripted reader.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use pwproxy_sdk::parts::{Freshness, Refusal, Screen, TREE};
use pwproxy_sdk::script::{Outcome, TOP};
use pwproxy_sdk::{Value, hints, json, testing};

use super::upstream::Bench;

#[derive(Default)]
pub struct Script {
    /// What each frame says to `read`. Any other is late.
    pub frames: BTreeMap<u32, Value>,
    /// The next answers to all methods but `read` and `mark`. After them the frame is gone.
    pub steps: VecDeque<Value>,
    /// Each method that was called, with its argument.
    pub asked: Vec<(String, Value)>,
}

impl Script {
    /// The last argument of a method.
    pub fn argument(&self, method: &str) -> &Value {
        &self.asked.iter().rfind(|it| it.0 == method).unwrap().1
    }
}

/// A frame with five ids.
fn said(text: &str) -> Value {
    json!({
        "instance": "first", "version": 1, "edits": [text], "highest_id": 5,
        "frames": [], "screen": {}, "is_whole": false, "is_pdf": false,
    })
}

/// The plugin before its first look at a page that the reader reads so.
pub fn reading(text: &str) -> (Bench, Rc<RefCell<Script>>) {
    let script = Rc::new(RefCell::new(Script::default()));
    script.borrow_mut().frames.insert(TOP, said(text));
    let shared = script.clone();
    testing::set_script(move |frame, method, argument| {
        let script = &mut *shared.borrow_mut();
        script.asked.push((method.into(), argument.clone()));
        let answer = |value: &Value| Outcome::Value(value.to_string());
        match method {
            "read" => script.frames.get(&frame).map_or(Outcome::Late, answer),
            "mark" => answer(&json!({ "answer": null })),
            _ => script.steps.pop_front().as_ref().map_or(Outcome::Gone, answer),
        }
    });
    (Bench::showing("- button \"Upstream's\" [ref=e1]"), script)
}

fn set(script: &RefCell<Script>, frame: u32, name: &str, value: Value) {
    script.borrow_mut().frames.get_mut(&frame).unwrap()[name] = value;
}

#[test]
fn a_look_names_the_version_that_it_has_and_takes_only_the_edits() {
    let (mut bench, script) = reading("- a [ref=e1]\n- b [ref=e2]\n");
    let mut look = || {
        let call = testing::call("browser_snapshot", json!({}));
        call.set_hint(hints::CHANGES, "token");
        let reply = bench.send(call);
        (reply.part(TREE).unwrap(), reply.get::<Freshness>().unwrap().reused)
    };
    assert_eq!(look(), ("- a [ref=e1]\n- b [ref=e2]".into(), false));
    set(&script, TOP, "edits", json!([[0, 2]]));
    assert_eq!(look(), ("- a [ref=e1]\n- b [ref=e2]".into(), true));
    assert_eq!(script.borrow().argument("read")["version"], 1);
    set(&script, TOP, "version", json!(2));
    set(&script, TOP, "edits", json!([[1, 1], "- c [ref=e3]\n"]));
    assert_eq!(look(), ("- b [ref=e2]\n- c [ref=e3]".into(), false));
    assert_eq!((bench.calls.len(), bench.browser.borrow().snapshots), (0, 0));
}

#[test]
fn only_a_whole_look_counts_as_told() {
    let (mut bench, script) = reading("- a [ref=e1]\n");
    for (tool, arguments, is_told) in [
        ("browser_snapshot", json!({}), true),
        ("browser_snapshot", json!({ "target": "e1" }), false),
        ("browser_find", json!({ "text": "a" }), false),
    ] {
        bench.call(tool, arguments);
        assert_eq!(script.borrow().argument("read")["isTold"], is_told, "{tool}");
    }
}

#[test]
fn refs_outlive_a_reload_of_the_plugin_but_not_of_the_reader() {
    let tree = reading("- a [ref=e2]\n").0.tree();
    let (mut bench, script) = reading("- a [ref=e2]\n");
    assert_eq!(bench.tree(), tree);
    set(&script, TOP, "instance", json!("second"));
    assert_eq!(bench.tree(), "- a [ref=e7]");
    assert_eq!(bench.click("e2"), Err(Refusal::Stale));
}

#[test]
fn what_a_frame_shows_is_on_the_screen_only_as_far_as_the_frame_is() {
    let (mut bench, script) = reading("- iframe [ref=e1]\n");
    script.borrow_mut().frames.insert(4, said("- link [ref=e2]\n"));
    set(&script, TOP, "frames", json!([{ "id": 1, "frame": 4 }]));
    set(&script, 4, "screen", json!({ "in_view": [2] }));
    assert_eq!(bench.tree(), "- iframe [ref=e1]:\n  - link [ref=e7]");
    for (own, in_view, covered) in [
        (json!({}), vec![], vec![]),
        (json!({ "in_view": [1] }), vec![1, 7], vec![]),
        (json!({ "in_view": [1], "covered": [1] }), vec![1, 7], vec![1, 7]),
    ] {
        set(&script, TOP, "screen", own);
        let screen: Screen = bench.call("browser_snapshot", json!({})).get().unwrap();
        assert_eq!((screen.in_view, screen.covered), (in_view, covered));
    }
    script.borrow_mut().frames.remove(&4);
    assert_eq!(bench.tree(), "- iframe [ref=e1] [unread]");
}

#[test]
fn upstreams_snapshot_serves_where_the_reader_fails_and_the_log_says_so_once() {
    let (mut bench, script) = reading("");
    script.borrow_mut().frames.clear();
    for _ in 0..2 {
        let reply = bench.call("browser_snapshot", json!({}));
        assert_eq!(reply.part(TREE).unwrap(), "- button \"Upstream's\" [ref=e1]");
        assert_eq!(reply.get::<Screen>(), None);
    }
    assert_eq!(testing::log().iter().filter(|it| it.contains("reader cannot run")).count(), 1);
}
