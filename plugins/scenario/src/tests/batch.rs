use pwproxy_sdk::parts::{Look, Page, TREE};
use pwproxy_sdk::{Reply, Value, history, json, testing};
use tool_arguments::{POLICY_HINT, Policy};

use super::site::{Site, assert_says, login_steps, step};

fn batch(site: &mut Site, steps: Vec<Value>) -> Reply {
    site.call("browser_batch", json!({ "steps": steps }))
}

#[test]
fn answers_with_the_last_page_and_takes_only_that_snapshot() {
    let mut site = Site::new();
    let reply = batch(&mut site, login_steps("hunter2"));
    assert_eq!(reply.text(), "Ran 4 steps.");
    assert!(reply.get::<Page>().unwrap().url.contains("/users/"));
    assert!(reply.part(TREE).unwrap().contains("Alice") && reply.get::<Look>().is_none());
    let snapshots: Vec<bool> = site.seen.iter().map(|seen| seen.took_snapshot).collect();
    assert_eq!(snapshots, [false, false, false, true]);
}

#[test]
fn stores_steps_as_children_without_the_password() {
    batch(&mut Site::new(), login_steps("hunter2"));
    let entries = history::recent(None, 10).unwrap();
    assert_eq!(entries.len(), 5);
    assert!(entries[1..].iter().all(|entry| entry.parent() == Some(entries[0].id())));
    assert_eq!(entries[0].arguments()["steps"][1]["arguments"]["text"], "ada");
    assert_eq!(entries[3].arguments()["text"], "ada");
    assert!(entries.iter().all(|entry| !entry.arguments().to_string().contains("hunter2")));
}

#[test]
fn stops_at_the_first_failure_and_shows_the_page() {
    let mut site = Site::new();
    let mut steps = login_steps("hunter2");
    steps.insert(2, step("click", json!({ "target": "button \"Nope\"" })));
    let reply = batch(&mut site, steps);
    let wanted = "Step 3 failed: browser_click button \"Nope\". Steps 1-2 ran. Steps 4-5 did not run.\n\
                  Nothing was done.\nRefused: NoMatch";
    assert_says(&reply, true, wanted);
    assert_eq!((site.count("browser_type"), site.count("browser_click")), (1, 1));
    assert!(reply.has_part(TREE) && reply.get::<Look>().is_none());
}

#[test]
fn an_invalid_batch_runs_nothing() {
    let nested = |inner: Value| step("batch", json!({ "steps": [inner] }));
    let snapshot = || step("snapshot", json!({}));
    let cases = [
        (
            step("clik", json!({})),
            "Step 5: Unknown tool \"browser_clik\". Did you mean browser_click?",
        ),
        (step("type", json!({ "target": "e1" })), "`text` is missing"),
        (json!({ "tool": "get_content" }), "\"get_content\" cannot be a step"),
        (json!({ "tool": "browser_click", "args": {} }), "unknown argument \"steps[4].args\""),
        (json!("browser_click"), "`steps[4]` must be an object"),
        (step("snapshot", json!({ "session_id": "a" })), "no `session_id`"),
        (step("run_test", json!({ "name": "none" })), "Step 5: No scenario is named"),
        (nested(nested(nested(snapshot()))), "Step 5.1.1: Batches nest only 3 deep"),
        (step("batch", json!({ "steps": vec![snapshot(); 96] })), "100 steps in all"),
    ];
    for (bad, wanted) in cases {
        let mut site = Site::new();
        assert_says(&batch(&mut site, [login_steps("x"), vec![bad]].concat()), true, wanted);
        assert!(site.seen.is_empty());
    }
    assert_says(&batch(&mut Site::new(), Vec::new()), true, "at least 1");
}

#[test]
fn a_hidden_tool_is_no_step() {
    let mut site = Site::new();
    let inner = step("batch", json!({ "steps": [step("evaluate", json!({ "function": "1" }))] }));
    let steps = [login_steps("x"), vec![inner]].concat();
    let call = testing::call("browser_batch", json!({ "steps": steps }));
    let policy = Policy { hide: vec!["*_evaluate".into()], ..Policy::default() };
    call.set_hint(POLICY_HINT, &policy.to_hint());
    assert_says(&site.send(&call), true, "Step 5.1: The tool \"browser_evaluate\" is turned off");
    assert!(site.seen.is_empty());
}

#[test]
fn older_spellings_work_in_steps() {
    let mut site = Site::new();
    let typing = step("type", json!({ "ref": "e1", "element": "User", "text": 42 }));
    assert!(!batch(&mut site, vec![login_steps("")[0].clone(), typing]).is_error());
    assert_eq!(site.seen[1].arguments, json!({ "text": "42", "target": "e1" }));
}

#[test]
fn cancelling_stops_the_rest() {
    let mut site = Site::new();
    site.cancel_after = Some(2);
    assert_says(&batch(&mut site, login_steps("x")), true, "Steps 1-2 ran. Step 4 did not run.");
    assert_eq!(site.seen.len(), 2);
}

#[test]
fn keeps_results_and_images_and_cuts_a_long_result() {
    let steps = vec![
        step("evaluate", json!({ "function": "é".repeat(5000) })),
        step("snapshot", json!({})),
        step("evaluate", json!({ "function": "42" })),
        step("take_screenshot", json!({})),
    ];
    let reply = batch(&mut Site::new(), steps);
    assert_says(&reply, false, "(10000 bytes in all: get_content(ref_id=");
    assert_says(&reply, false, "Step 2: its result is left out");
    assert!(reply.text().ends_with("Step 3: 42") && reply.text().len() < 2400);
    assert_eq!(reply.blocks().last().unwrap().kind, "image");
    assert!(reply.has_part(TREE));
}

#[test]
fn a_last_look_is_answered_and_a_closed_browser_is_left_closed() {
    let mut site = Site::new();
    let reply = batch(&mut site, [login_steps("x"), vec![step("snapshot", json!({}))]].concat());
    assert!(reply.get::<Look>().is_some());

    let reply = batch(&mut site, [login_steps("x"), vec![step("close", json!({}))]].concat());
    assert!(reply.get::<Page>().is_none());
    assert_eq!(site.seen.last().unwrap().tool, "browser_close");
}
