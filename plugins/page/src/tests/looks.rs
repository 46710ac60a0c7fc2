use pwproxy_sdk::browser::Modal;
use pwproxy_sdk::parts::{Look, TREE};
use pwproxy_sdk::{json, testing};

use super::upstream::Bench;

const PAGE: &str =
    "- main [ref=e2]:\n  - list [ref=e4]:\n    - listitem [ref=e5]: a\n    - listitem [ref=e6]: b";

fn inline(tree: &str) -> String {
    format!("### Page\n- Page URL: http://app.test/\n### Snapshot\n```yaml\n{tree}\n```")
}

#[test]
fn a_scoped_look_is_a_whole_snapshot() {
    let mut bench = Bench::showing(PAGE);
    let tree = bench.tree();
    let reply = bench.call("browser_snapshot", json!({ "target": "[ref=e2]", "depth": 2.0 }));
    assert_eq!(
        reply.get(),
        Some(Look { target: Some("e2".into()), depth: Some(2), ..Look::default() })
    );
    assert_eq!((reply.part(TREE), bench.calls.len()), (Some(tree), 0));
}

#[test]
fn a_selector_becomes_the_ref_around_what_it_selects() {
    let mut bench = Bench::showing(PAGE);
    let scoped = inline("- generic [ref=e9]:\n  - listitem [ref=e5]: a\n  - listitem [ref=e6]: b");
    let reply = bench.answered("browser_snapshot", json!({ "target": "#list" }), &scoped);
    assert_eq!(reply.get::<Look>().unwrap().target.unwrap(), "e2");
    assert_eq!(bench.click("e1"), Ok("e2".into()));
}

#[test]
fn a_look_starts_the_browser() {
    let mut bench = Bench::without_channel();
    let reply = bench.answered("browser_find", json!({ "text": "a" }), &inline(PAGE));
    assert_eq!(bench.calls, [("browser_snapshot".into(), json!({}))]);
    assert!(reply.has_part(TREE));
}

#[test]
fn a_snapshot_to_a_file_is_followed_by_a_whole_one() {
    let mut bench = Bench::showing(PAGE);
    let saved = "### Page\n- Page URL: http://app.test/\n### Snapshot\n- [Snapshot](./a.yml)";
    let reply =
        bench.answered("browser_snapshot", json!({ "filename": "a.yml", "depth": 1 }), saved);
    assert!(reply.text().starts_with("Saved the snapshot to ./a.yml\n"));
    assert_eq!(bench.browser.borrow().snapshots, 1);
}

#[test]
fn searches_keep_upstreams_meaning() {
    let mut bench = Bench::showing(PAGE);
    let cases = [
        (json!({ "text": "a.b" }), "a.b"),
        (json!({ "text": "/a.b/" }), r"//a\.b//"),
        (json!({ "regex": "a.b" }), "/(?-i)a.b/"),
        (json!({ "regex": "/a.b/gi" }), "/a.b/"),
        (json!({ "regex": "/api/orders" }), "/(?-i)/api/orders/"),
    ];
    for (arguments, search) in cases {
        assert_eq!(
            bench.call("browser_find", arguments).get::<Look>().unwrap().search.unwrap(),
            search
        );
    }
    for bad in [
        json!({}),
        json!({ "text": "a", "regex": "b" }),
        json!({ "text": 1 }),
        json!({ "text": "a", "maxResults": 0 }),
    ] {
        assert!(bench.call("browser_find", bad).is_error());
    }
}

#[test]
fn the_text_holds_the_page_if_no_plugin_will_show_it() {
    let mut bench = Bench::showing(PAGE);
    let reply = bench.send(testing::call("browser_snapshot", json!({ "depth": 1 })));
    assert_eq!(reply.text(), "\"\" http://app.test/\n- main [ref=e1]:\n  - list [ref=e2]:");
}

#[test]
fn a_look_under_a_dialog_says_how_to_clear_it() {
    let mut bench = Bench::showing(PAGE);
    let chooser = Modal {
        kind: "file-chooser".into(),
        tool: "browser_file_upload".into(),
        ..Modal::default()
    };
    bench.browser.borrow_mut().status.modals.push(chooser);
    let reply = bench.call("browser_snapshot", json!({}));
    assert!(reply.is_error() && reply.text().ends_with("Clear it with browser_file_upload."));
}
