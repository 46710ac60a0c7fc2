use super::*;

#[test]
fn an_action_reports_new_errors_once_and_counts_warnings() {
    let mut rig = Rig::new(json!({}));
    rig.log("info", "ready");
    rig.log("warn", "old API");
    rig.log_from("error", "x is not defined", "http://app.test/app.js:7", "at go (app.js:7)");
    rig.log_from("error", "blocked", "http://app.test.other/ad.js:1", "");
    assert_eq!(
        rig.click(),
        "Console [error] x is not defined @ /app.js:7\n\
         Console [error] blocked @ http://app.test.other/ad.js:1\n\
         Console: also 1 warning.\n\
         Done."
    );
    assert_eq!(rig.click(), "Done.");
}

#[test]
fn errors_past_the_limit_are_counted_with_the_call_that_shows_them() {
    let mut rig = Rig::new(json!({ "max_errors": 1 }));
    (0..100).for_each(|number| rig.log("error", &format!("poll {number} failed")));
    rig.log("error", "the real one");
    assert_eq!(
        rig.click(),
        "Console [error] the real one\nConsole: also 100 errors. See get_console_content().\nDone."
    );

    rig.log("error", "one");
    rig.log("error", "two");
    rig.load("second");
    assert!(rig.click().contains("also 1 error. See get_console_content(ref_id=\"all\")."));
    assert!(rig.read(json!({ "ref_id": "all" })).contains("[error] two"));
}

#[test]
fn news_waits_for_a_reply_that_is_about_the_page() {
    let mut rig = Rig::new(json!({}));
    rig.log("error", "between calls");
    rig.console.on_event(Event::Timer).unwrap();
    assert_eq!(rig.send("browser_network_requests", json!({})).unwrap(), "Done.");

    let look =
        testing::call("get_content", json!({})).derive("browser_snapshot", &json!({})).unwrap();
    let page = Reply::new("");
    page.put(&Page::default()).unwrap();
    assert_eq!(rig.console.handle(look, &mut |_: &Call| page.clone()).unwrap().text(), "");

    assert_eq!(
        rig.send("browser_snapshot", json!({})).unwrap(),
        "Console [error] between calls\nDone."
    );
}

#[test]
fn what_was_read_is_no_longer_news() {
    let mut rig = Rig::new(json!({}));
    rig.log("error", "seen");
    rig.read(json!({}));
    assert_eq!(rig.click(), "Done.");
}

#[test]
fn a_failed_request_is_left_to_the_page_plugin_if_there_is_one() {
    let mut rig = Rig::new(json!({}));
    let failure = "Failed to load resource: the server responded with a status of 404";
    rig.log("error", failure);
    assert_eq!(rig.click(), "Done.");
    assert!(rig.read(json!({})).contains(failure));

    rig.log("error", failure);
    assert!(rig.send("browser_hover", json!({})).unwrap().contains(failure));
}

#[test]
fn entries_that_were_lost_are_counted() {
    let mut rig = Rig::new(json!({}));
    rig.tab.borrow_mut().dropped = 12;
    assert!(rig.click().contains("lost 12 console entries"));
    assert!(rig.read(json!({})).contains("lost 12 console entries"));
}

#[test]
fn upstream_writes_no_log_of_its_own() {
    let mut chores = Vec::new();
    let mut inner = |call: &Call| {
        chores = testing::chores(call);
        Reply::new("Done.")
    };
    Rig::new(json!({}))
        .console
        .handle(testing::call("browser_click", json!({})), &mut inner)
        .unwrap();
    assert_eq!(chores, [Chore::ConsoleLog]);
}
