use pwproxy_sdk::{Reply, Value, hints, json, testing};

use super::replay::LOGIN;
use super::site::{Site, assert_says, login_steps, step};

/// A call that has 20 seconds, and so 17.5 for its steps.
fn hurried(site: &mut Site, tool: &str, arguments: Value) -> Reply {
    testing::set_now(0);
    let call = testing::call(tool, arguments);
    call.set_hint(hints::DEADLINE, "20000");
    site.send(&call)
}

fn batch(site: &mut Site, steps: &[Value]) -> Reply {
    let steps = [&login_steps("")[..1], steps].concat();
    hurried(site, "browser_batch", json!({ "steps": steps }))
}

fn wait(seconds: f64) -> Value {
    step("wait_for", json!({ "time": seconds }))
}

fn log_in(password: &str) -> Value {
    json!({ "scenario": LOGIN, "parameters": { "password": password } })
}

#[test]
fn a_wait_that_does_not_fit_is_not_begun() {
    let mut site = Site::new();
    let reply = batch(&mut site, &[wait(8.0), wait(8.0), wait(8.0), wait(1.0)]);
    let wanted = "Out of time at step 4: browser_wait_for. Steps 1-3 ran. Steps 4-5 did not run.\n\
                  To go on, send steps 4-5 as a new batch. Do not repeat the steps that ran.\n\
                  It may take 8.0 s, and 1.5 s were left for steps.";
    assert_says(&reply, true, wanted);
    assert_says(
        &batch(&mut site, &[wait(25.0)]),
        true,
        "only 17.5 s for all steps: split the wait",
    );

    // This upstream would sleep first, and then wait for the text.
    let for_text = step("wait_for", json!({ "time": 14, "text": "Late" }));
    assert_says(&batch(&mut site, &[for_text]), true, "It may take 19.0 s");
}

#[test]
fn a_step_is_taken_to_be_as_slow_as_its_tool_has_been() {
    let mut site = Site::new();
    site.click_ms = 8000;
    let reply = batch(&mut site, &vec![step("click", json!({ "target": "Log in" })); 5]);
    assert_says(&reply, true, "Steps 1-3 ran. Steps 4-6 did not run.");
    assert_eq!(site.count("browser_click"), 2);
}

#[test]
fn a_check_that_is_cut_short_leaves_its_step_uncertain() {
    let steps = [wait(15.0), step("run_test", log_in("wrong")), wait(1.0)];
    let wanted = "Out of time. Step 3.4 ran, but its outcome is uncertain: browser_click button \
                  \"Log in\". Steps 1-3.3 ran. Step 4 did not run.\nTo go on, send step 4 as";
    assert_says(&batch(&mut Site::new(), &steps), true, wanted);
}

#[test]
fn a_step_whose_element_has_not_come_did_not_run() {
    let mut site = Site::new();
    site.late_by = 100;
    let reply = batch(&mut site, &[wait(15.0), step("run_test", log_in("x")), wait(1.0)]);
    let wanted = "Steps 1-3.1 ran. Steps 3.2-4 did not run.\n\
                  To go on, call browser_run_test with from_step=2, then send step 4 as a new batch.";
    assert_says(&reply, true, wanted);
}
