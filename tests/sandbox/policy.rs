//! What WIT 1.1 gives a stranger's policy. tests/policy has what needs a browser.

use super::*;

#[test]
fn two_proxies_that_count_at_once_lose_nothing() {
    let acts = "many = [{ increment = 100 }]\nonce = [{ increment = 1 }]";
    let home = Home::new().with_pipeline(&hostile("limits = { wall_ms = 170000 }", acts));
    let mut proxies = [home.scripted(), home.scripted()];
    let calls = proxies.each_mut().map(|proxy| {
        provoke(proxy, "once");
        proxy.start("echo", json!({ "word": "many" }))
    });
    for (proxy, call) in proxies.iter_mut().zip(calls) {
        proxy.finish(call).has("count: ");
    }
    assert_eq!(provoke(&mut proxies[0], "once").field("count"), "203");
}

#[test]
fn failures_are_typed_and_grants_are_needed() {
    let acts = "good = [{ deny = 'a.test' }]\nbad = [{ deny = 'a b' }]\nask = ['question']";
    let home = Home::new().with_pipeline(&hostile("", acts));
    let mut proxy = home.scripted();
    provoke(&mut proxy, "good").has("Denied(").has(&lacking("network"));
    provoke(&mut proxy, "ask").has("Denied(").has(&lacking("person"));

    // Waiting for the person takes longer than this limit, and is not charged.
    let keys = "allow = ['network', 'person']\nlimits = { wall_ms = 3000 }";
    let home = Home::new().with_pipeline(&hostile(keys, acts));
    let mut proxy = home.scripted();
    provoke(&mut proxy, "good").has("Unavailable(").has("need a browser");
    provoke(&mut proxy, "bad").has("Invalid((0, ");
    provoke(&mut proxy, "ask").has("Unanswered");
}

#[test]
fn a_plugin_masks_arguments_and_reports_progress() {
    let acts = "mask = [{ mask = 'hunter-2026' }]\nslow = ['progress']";
    let home = Home::new().with_pipeline(&hostile("allow = ['secrets']", acts));
    let mut proxy = home.scripted();
    provoke(&mut proxy, "mask hunter-2026").has("still there: false");

    let call = json!({ "name": "echo", "arguments": { "word": "slow" }, "_meta": { "progressToken": "t" } });
    Reply::of(&proxy.request("tools/call", call)).has("has time: true");
    let told = &proxy.notification("notifications/progress")["params"];
    assert_eq!((&told["progressToken"], &told["message"]), (&json!("t"), &json!("Half done.")));
}

#[test]
fn a_hint_that_cannot_be_heard_is_warned_of() {
    let home = Home::new();
    let entry = repacked(&home, "sets_hints = ['brief-wait@2']", "", "");
    let home = home.with_pipeline(&(entry + &builtin("settle")));
    assert_has(&home.run(&["pipeline", "check"]).stderr, "`settle` reads brief-wait@1");
}
