use pwproxy_sdk::browser::Tab;
use pwproxy_sdk::kv::{self, Scope};
use pwproxy_sdk::parts::{Refusal, Refused, Resolved};
use pwproxy_sdk::{Event, Plugin, Replacement, hints, json, testing};

use super::upstream::Bench;

const FORM: &str = "- textbox \"Name [ref=e9]\" [ref=f2e7]\n- 'button \"a: b\" [ref=f2e9]'";

#[test]
fn refs_are_short_and_mapped_in_every_argument() {
    let mut bench = Bench::showing(FORM);
    assert_eq!(bench.tree(), "- textbox \"Name [ref=e9]\" [ref=e1]\n- 'button \"a: b\" [ref=e2]'");
    bench.call("browser_drag", json!({ "startTarget": "e1", "endTarget": "[ref=e2]" }));
    bench.call(
        "browser_fill_form",
        json!({ "fields": [{ "target": "#a" }, { "target": "ref=e1", "value": "e1" }] }),
    );
    assert_eq!(bench.calls[0].1, json!({ "startTarget": "f2e7", "endTarget": "f2e9" }));
    assert_eq!(
        bench.calls[1].1["fields"],
        json!([{ "target": "#a" }, { "target": "f2e7", "value": "e1" }])
    );
}

#[test]
fn a_ref_of_another_document_is_refused_although_upstream_has_its_number_again() {
    let mut bench = Bench::showing(FORM);
    bench.tree();
    bench.load("two", FORM);
    assert_eq!(bench.click("e1"), Err(Refusal::Elsewhere));
    assert!(bench.tree().ends_with("[ref=e4]'"));
    assert_eq!(bench.click("e1"), Err(Refusal::Elsewhere));
    assert_eq!(bench.click("e3"), Ok("f2e7".into()));
}

#[test]
fn a_tab_has_its_refs_again_when_it_is_selected() {
    let mut bench = Bench::showing(FORM);
    bench.browser.borrow_mut().status.tabs.push(Tab::default());
    let first = bench.tree();
    bench.load("two", FORM);
    bench.tree();
    bench.load("one", FORM);
    assert_eq!(bench.tree(), first);
    assert_eq!(bench.click("e3"), Err(Refusal::Elsewhere));
}

#[test]
fn no_ref_is_given_out_again_after_a_restart() {
    let mut bench = Bench::showing(FORM);
    bench.tree();
    let crash = Event::BrowserReplaced { reason: Replacement::Crash, cause: String::new() };
    bench.plugin.on_event(crash).unwrap();
    bench.browser.borrow_mut().is_running = false;
    assert_eq!(bench.click("e1"), Err(Refusal::Elsewhere));

    let mut restarted = Bench::showing("- button [ref=e1]");
    assert_eq!(restarted.tree(), "- button [ref=e3]");
    assert_eq!(restarted.click("e1"), Err(Refusal::Elsewhere));
}

#[test]
fn a_damaged_counter_does_not_start_again_at_one() {
    kv::set(Scope::Session, "next-ref@1", "[redacted]").unwrap();
    testing::set_now(5_000_000);
    assert_eq!(Bench::showing("- button [ref=e1]").tree(), "- button [ref=e50001]");
}

#[test]
fn refs_outlive_a_reload_of_the_plugin() {
    let tree = Bench::showing(FORM).tree();
    let mut reloaded = Bench::showing(FORM);
    assert_eq!(reloaded.tree(), tree);
    assert_eq!(reloaded.click("e2"), Ok("f2e9".into()));
}

#[test]
fn a_ref_of_another_session_is_refused_with_that_sessions_id() {
    Bench::showing(FORM).tree();
    testing::enter_session(1);
    let mut other = Bench::showing(FORM);
    assert!(other.tree().ends_with("[ref=e4]'"));
    assert_eq!(other.click("e1"), Err(Refusal::Invalid));
    let text = other.call("browser_click", json!({ "target": "e1" })).text();
    assert!(text.ends_with("another session. To use it, add session_id=\"ffffffff\"."), "{text}");
}

#[test]
fn a_hidden_node_is_stale_and_has_its_ref_again_when_it_comes_back() {
    let mut bench = Bench::showing(FORM);
    let open = bench.tree();
    bench.load("one", "- text: closed");
    bench.tree();
    assert_eq!(bench.click("e1"), Err(Refusal::Stale));
    bench.load("one", FORM);
    assert_eq!(bench.tree(), open);
}

#[test]
fn upstreams_refs_cannot_be_smuggled_in() {
    let mut bench = Bench::showing(FORM);
    bench.tree();
    let targets = [
        "f2e7",
        "e0",
        "e01",
        "e3",
        "e99999999999999999999999",
        "aria-ref=f2e7",
        "body >> aria-ref = e1",
        "getByRef('e1')",
        "get_by_ref(\"e1\")",
        r"locator('aria\x2dref=e1')",
        r"locator('aria-\u{72}ef=e1')",
    ];
    for target in targets {
        assert_eq!(bench.click(target), Err(Refusal::Invalid), "{target}");
    }
    let code = json!({ "code": "page => page.locator('aria-ref=e1').click()" });
    assert!(bench.call("browser_run_code_unsafe", code).is_error());
    assert_eq!(bench.click("aria-ref=e1"), Ok("f2e7".into()));
}

#[test]
fn only_upstreams_own_error_says_that_a_ref_is_stale() {
    let mut bench = Bench::showing(FORM);
    bench.tree();
    let missing =
        "Error: Ref f2e9 not found in the current page snapshot. Try capturing new snapshot.";
    let target = json!({ "target": "e2" });
    let reply = bench.answered("browser_click", target.clone(), &format!("### Error\n{missing}"));
    assert_eq!(reply.get(), Some(Refused { pointer: "/target".into(), reason: Refusal::Stale }));
    assert!(reply.text().starts_with("Nothing was done.\nRef e2 is no longer"));
    let thrown = bench.answered(
        "browser_evaluate",
        target,
        &format!("### Error\nlocator.evaluate: {missing}"),
    );
    assert_eq!(thrown.get::<Refused>(), None);
}

#[test]
fn targets_can_be_resolved_without_running_anything() {
    let mut bench = Bench::showing(FORM);
    bench.tree();
    let call = testing::call("browser_snapshot", json!({}));
    call.set_hint(hints::RESOLVE_TARGETS, r##"["e1", "#a", "e8", "a >> aria-ref=e1"]"##);
    let targets = vec![Some("f2e7".into()), Some("#a".into()), None, None];
    assert_eq!(bench.send(call).get(), Some(Resolved { targets }));
    assert_eq!((bench.calls.len(), bench.browser.borrow().snapshots), (0, 1));
}
