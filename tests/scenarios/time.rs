//! Batches and replays that need more time than a call has.

use super::*;

const SHOP: &str = r#"<button onclick="fetch('/pay', { method: 'POST' })">Pay</button>
<button onclick="fetch('/slow', { method: 'POST' })">Report</button>"#;

fn shop() -> Site {
    Site::new(|request| {
        if request.path == "/slow" {
            std::thread::sleep(PATIENCE);
        }
        Response::html(SHOP)
    })
}

/// A proxy whose calls have 20 seconds, with the shop open.
fn hurried(home: &Home, site: &Site) -> Proxy {
    let mut proxy = home.proxy();
    let open = json!({ "url": site.url("/") });
    // A slow machine may need several calls' time to start the browser.
    eventually("the shop", || {
        (!proxy.call("browser_navigate", open.clone()).is_error).then_some(())
    });
    proxy
}

fn home() -> Home {
    Home::new().with("MCP_TIMEOUT_SECONDS", "20")
}

fn wait(seconds: u32) -> Value {
    step("wait_for", json!({ "time": seconds }))
}

#[test]
fn a_batch_stops_in_time_and_can_be_finished_without_paying_twice() {
    let (home, site) = (home(), shop());
    let mut proxy = hurried(&home, &site);
    let mut left = Vec::from_iter((0..5).flat_map(|_| [click("button \"Pay\""), wait(8)]));
    left.pop();
    let mut stops = 0;
    loop {
        let reply = proxy.call("browser_batch", json!({ "steps": left }));
        if !reply.is_error {
            break;
        }
        reply.has("Out of time at step").has("as a new batch").lacks("unknown");
        let (_, advice) = reply.text.split_once("To go on, send step").unwrap();
        let first = advice.split(|char: char| !char.is_ascii_digit()).find(|it| !it.is_empty());
        left.drain(..first.unwrap().parse::<usize>().unwrap() - 1);
        let unpaid = left.iter().filter(|step| step["tool"] == "browser_click").count();
        assert_eq!(site.hits("/pay"), 5 - unpaid, "{}", reply.text);
        stops += 1;
    }
    assert_eq!((site.hits("/pay"), stops > 0), (5, true));
}

#[test]
fn every_kind_of_wait_ends_before_the_deadline() {
    let default = std::fs::read_to_string(repository("host/src/pipeline/default.toml")).unwrap();
    let patient = default
        .replace("name = \"scenario\"", "name = \"scenario\"\nconfig = { wait_ms = 60000 }")
        .replace("name = \"settle\"", "name = \"settle\"\nconfig = { cap_ms = 30000 }");
    let (home, site) = (home().with_pipeline(&patient), shop());
    let mut proxy = hurried(&home, &site);
    let pay = click("button \"Pay\"");

    let too_long = proxy.fails("browser_batch", json!({ "steps": [wait(25), pay] }));
    too_long.has("Steps 1-2 did not run.").has("split the wait");
    let for_text = step("wait_for", json!({ "text": "Receipt", "time": 30 }));
    let cut = proxy.fails("browser_batch", json!({ "steps": [for_text, pay] }));
    cut.has("Steps 1-2 did not run.").has("It was still waiting");
    assert_eq!(site.hits("/pay"), 0);

    let paying = "[[steps]]\ntool = 'browser_click'\narguments.target = 'Pay'\n";
    let file = format!("version = 1\nname = 'pay'\n{paying}expect.text = 'Receipt'\n{paying}");
    let unchecked = proxy.fails("browser_run_test", json!({ "scenario": file }));
    unchecked.has("Step 1 ran, but its outcome is uncertain").has("Step 2 did not run.");
    unchecked.has("from_step=2").has("Line 6: Its check was cut short. Expected the text");
    assert_eq!(site.hits("/pay"), 1);
    proxy.ok("browser_run_test", json!({ "scenario": file, "from_step": 2 }));

    // The page would keep `settle` waiting for longer than the call has.
    let steps = [click("button \"Report\""), wait(3), pay];
    let busy = proxy.fails("browser_batch", json!({ "steps": steps }));
    busy.has("Step 1 ran. Steps 2-3 did not run.").has("still busy");
    assert_eq!(site.hits("/pay"), 2);
}

#[test]
fn a_step_that_cannot_be_ended_is_the_only_uncertain_one() {
    let (home, site) = (home(), shop());
    let mut proxy = hurried(&home, &site);
    let pay = click("button \"Pay\"");
    let steps = [pay.clone(), step("navigate", json!({ "url": site.url("/slow") })), pay];
    let reply = proxy.fails("browser_batch", json!({ "steps": steps }));
    reply.has("timed out").has("Step 2 had begun, and its outcome is uncertain.");
    reply.has("Step 1 ran. Step 3 did not run.");
    assert_eq!(site.hits("/pay"), 1);
}

#[test]
fn test_run_names_its_own_timeout() {
    let (home, site) = (Home::new(), shop());
    let open = format!("[[steps]]\ntool = 'browser_navigate'\narguments.url = '{}'\n", site.origin);
    let waiting = "[[steps]]\ntool = 'browser_wait_for'\narguments.time = 30\n";
    home.write("long.toml", format!("version = 1\nname = 'long'\n{waiting}{open}"));
    let printed = home.run(&["test", "run", "long.toml", "--timeout", "30"]);
    assert!(!printed.success && site.requests().is_empty());
    assert_has(&printed.stdout, "it needs more than --timeout 30.");
    assert_has(&printed.stdout, "Steps 1-2 did not run.");
    assert_lacks(&printed.stdout, "MCP_TIMEOUT_SECONDS");

    let stuck = open.replace(&site.origin, &site.url("/slow"));
    home.write("stuck.toml", format!("version = 1\nname = 'stuck'\n{stuck}{open}"));
    let printed = home.run(&["test", "run", "stuck.toml", "--timeout", "15"]).stdout;
    assert_has(&printed, "timed out after 15 s (--timeout)");
    assert_has(&printed, "Step 2 did not run.");
}
