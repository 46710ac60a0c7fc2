use std::sync::{Mutex, mpsc};

use super::*;

#[test]
fn a_batch_answers_with_its_net_effect_and_stops_at_a_failure() {
    let (home, site) = (Home::new(), staff_site(""));
    let mut proxy = home.proxy();
    let open = step("navigate", json!({ "url": site.url("/staff/login.html") }));

    let invalid = json!({ "steps": [open, step("type", json!({ "target": "User" }))] });
    proxy
        .fails("browser_batch", invalid)
        .has("Step 2: browser_type: `text` is missing")
        .has("No step ran");
    let outer = json!({ "steps": [open, { "tool": "get_content" }] });
    proxy.fails("browser_batch", outer).has("\"get_content\" cannot be a step");
    // `base-url` stands further in, and refuses a relative URL while no base is set.
    let refused = json!({ "steps": [step("navigate", json!({ "url": "/staff" })), open] });
    proxy.fails("browser_batch", refused).has("no base URL is set").has("Step 2 did not run.");
    assert!(site.requests().is_empty());

    let steps = [
        open,
        step("type", json!({ "target": "User", "text": "ada" })),
        step("type", json!({ "target": "Password", "text": "tiger", "submit": true })),
    ];
    let page = proxy.ok("browser_batch", json!({ "steps": steps }));
    page.has("Ran 3 steps.").has("Welcome").has("walk dog").lacks("tiger");

    // Refs of the last look hold through steps that take no snapshot.
    let steps = [
        click("button \"Delete\" in row \"Bob\""),
        step("evaluate", json!({ "function": "() => { console.error('Oops'); return 6 * 7 }" })),
        step("click", json!({ "element": "Count", "ref": page.ref_of("button \"Count\"") })),
    ];
    let effect = proxy.ok("browser_batch", json!({ "steps": steps }));
    effect.has("42").has("Oops").has("Counted 0.").lacks("walk dog");
    // A message that a later step replaced is no net effect. It is told only if it stayed long enough to be seen.
    let net = effect.text.replace("Shown briefly, and gone again: \"Deleted Bob\"", "");
    assert!(!net.contains("Deleted Bob"), "{}", effect.text);

    let steps =
        [click("button \"Choose\" in \"Small plan\""), click("button \"Delete\""), click("Count")];
    let stopped = proxy.fails("browser_batch", json!({ "steps": steps }));
    stopped.has("Step 2 failed").has("Step 1 ran. Step 3 did not run.").has("Chose small");

    let steps =
        [click("Rename"), step("handle_dialog", json!({ "accept": false })), click("Rename")];
    proxy.ok("browser_batch", json!({ "steps": steps })).has("Sure?");

    proxy.close();
    let children = "SELECT count(*) FROM requests WHERE parent_id IS NOT NULL";
    assert_eq!(home.database().query_row(children, [], |row| row.get::<_, i64>(0)).unwrap(), 12);
    assert_no_password_is_stored(&home);
}

#[test]
fn steps_meet_the_policies_of_the_chain_and_cancelling_stops_them() {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let site = Site::new(move |request| {
        if request.path == "/slow" {
            let _ = released.lock().unwrap().recv();
        }
        Response::html("<h1>Here</h1>")
    });
    let pipeline = format!(
        r#"interceptor = [
            {{ name = "toolset", config = {{ hide = ["browser_evaluate"] }} }},
            {{ name = "scenario" }},
            {{ name = "base-url", config = {{ url = "{}", origins = ["http://moved.invalid"] }} }},
        ]"#,
        site.origin
    );
    let home = Home::new().with_pipeline(&pipeline);
    let mut proxy = home.proxy();
    let open = |url: &str| step("navigate", json!({ "url": url }));

    let hidden = step("batch", json!({ "steps": [step("evaluate", json!({ "function": "1" }))] }));
    proxy
        .fails("browser_batch", json!({ "steps": [open("/a"), hidden] }))
        .has("Step 2.1")
        .has("turned off");
    assert!(site.requests().is_empty());

    proxy.ok("browser_batch", json!({ "steps": [open("/a"), open("http://moved.invalid/b")] }));
    assert_eq!((site.hits("/a"), site.hits("/b")), (1, 1));

    let batch = proxy.start("browser_batch", json!({ "steps": [open("/slow"), open("/never")] }));
    eventually("the first step", || (site.hits("/slow") > 0).then_some(()));
    proxy.cancel(batch);
    proxy.request("ping", json!({}));
    drop(release);
    // Calls run in order, so the batch is over when this is answered.
    proxy.call("browser_tabs", json!({ "action": "list" }));
    assert_eq!(site.hits("/never"), 0);
}
