use std::cell::RefCell;

use pwproxy_sdk::parts::{Freshness, Page, TREE, Typed};
use pwproxy_sdk::{history, testing};

use super::*;

thread_local! {
    /// The page as it is. It is its own token too.
    static PAGE: RefCell<(Page, String)> = RefCell::default();
}

fn show(tree: &str) {
    PAGE.with_borrow_mut(|it| it.1 = tree.into());
}

fn rows(rows: &[(&str, &str)]) -> String {
    let row = |(name, it): &(&str, &str)| {
        format!("- row:\n  - cell \"{name}\"\n  - button \"Delete\" [ref={it}]\n")
    };
    rows.iter().map(row).collect()
}

fn with_page(reply: Reply) -> Reply {
    PAGE.with_borrow(|(page, tree)| {
        reply.put(page).unwrap();
        reply.put(&Freshness { token: format!("{page:?}{tree}"), reused: false }).unwrap();
        reply.set_part(TREE, tree);
    });
    reply
}

/// `heal`, having shown the agent a tree.
struct Bench {
    heal: Heal,
    snapshots: u32,
    /// The arguments of the actions that got through.
    actions: Vec<Value>,
}

impl Bench {
    fn seeing(tree: &str) -> Self {
        testing::set_browser(|_, _| {
            Ok(Some(PAGE.with_borrow(|(page, tree)| format!("{page:?}{tree}")).into()))
        });
        show(tree);
        let mut bench = Self { heal: Heal::default(), snapshots: 0, actions: Vec::new() };
        bench.call("browser_snapshot", json!({}));
        bench
    }

    fn call_with(
        &mut self,
        tool: &str,
        arguments: Value,
        mut act: impl FnMut(usize) -> Reply,
    ) -> Reply {
        let mut next = |call: &Call| {
            if call.tool() == "browser_snapshot" {
                self.snapshots += 1;
                return with_page(Reply::new(""));
            }
            self.actions.push(call.arguments().clone());
            with_page(act(self.actions.len()))
        };
        self.heal.handle(testing::call(tool, arguments), &mut next).unwrap()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        self.call_with(tool, arguments, |_| Reply::new("Done."))
    }

    /// The target that a click got through with, or why it did not.
    fn click(&mut self, target: &str) -> std::result::Result<String, Refusal> {
        self.actions.clear();
        let refused = self.call("browser_click", json!({ "target": target })).get::<Refused>();
        assert_eq!(self.actions.len(), usize::from(refused.is_none()));
        refused.map_or_else(
            || Ok(self.actions[0]["target"].as_str().unwrap().into()),
            |it| Err(it.reason),
        )
    }
}

fn stale(pointer: &str) -> Reply {
    let reply = Reply::error("Ref e1 is no longer on the page.");
    reply.put(&Refused { pointer: pointer.into(), reason: Refusal::Stale }).unwrap();
    reply
}

#[test]
fn a_live_ref_on_an_unchanged_page_costs_no_snapshot_and_is_described() {
    let mut bench = Bench::seeing(&rows(&[("Alice", "e1")]));
    let reply = bench.call("browser_click", json!({ "target": "[ref=e1]" }));
    let description = Some(r#"button "Delete" in row "Alice""#.into());
    let targets = vec![Target { pointer: "/target".into(), reference: "e1".into(), description }];
    assert_eq!(
        (reply.get(), reply.text(), bench.snapshots),
        (Some(Targets { targets }), "Done.".into(), 1)
    );
}

#[test]
fn reordered_rows_are_healed_and_the_reply_says_so() {
    let mut bench = Bench::seeing(&rows(&[("Alice", "e1"), ("Bob", "e2")]));
    show(&rows(&[("Bob", "e3"), ("Alice", "e4")]));
    let reply = bench.call("browser_drag", json!({ "startTarget": "e1", "endTarget": "e2" }));
    assert_eq!(bench.actions, [json!({ "startTarget": "e4", "endTarget": "e3" })]);
    assert!(
        reply.text().starts_with(
            "Healed stale ref e1: used button \"Delete\" [ref=e4] in row \"Alice\".\n"
        )
    );
}

#[test]
fn another_persons_row_is_refused_with_candidates() {
    let mut bench = Bench::seeing(&rows(&[("Alice", "e1")]));
    show(&rows(&[("Bob", "e2")]));
    let reply = bench.call("browser_click", json!({ "target": "e1" }));
    let expected = "Nothing was done.\n\
        Ref e1 was button \"Delete\" in row \"Alice\", which is gone or has changed. Candidates now:\n\
        button \"Delete\" [ref=e2] in row \"Bob\"";
    assert_eq!((reply.text(), bench.actions.len()), (expected.into(), 0));
    assert!(reply.is_error() && reply.has_part(TREE));
}

#[test]
fn a_twin_that_came_and_stayed_is_not_the_element() {
    let mut bench = Bench::seeing(&rows(&[("milk", "e1")]));
    show(&rows(&[("milk", "e2"), ("milk", "e3")]));
    assert_eq!(bench.click("e1"), Err(Refusal::Ambiguous));
    show(&rows(&[("milk", "e4")]));
    assert_eq!(bench.click("e1"), Err(Refusal::Ambiguous));
}

#[test]
fn nothing_is_healed_across_a_navigation() {
    let mut bench = Bench::seeing(&rows(&[("Alice", "e1")]));
    show(&rows(&[("Alice", "e2")]));
    PAGE.with_borrow_mut(|it| it.0.url = "/team/2".into());
    assert_eq!(bench.click("e1"), Err(Refusal::Elsewhere));
    show(&rows(&[("Alice", "e3")]));
    PAGE.with_borrow_mut(|it| it.0.document = "two".into());
    assert_eq!(bench.click("e2"), Err(Refusal::Elsewhere));
}

#[test]
fn history_says_what_a_ref_was_after_a_reload() {
    show(&rows(&[("Alice", "e1")]));
    let look = testing::call("browser_snapshot", json!({}));
    history::store(&look, &json!({}), &with_page(Reply::new(""))).unwrap();
    assert_eq!(Bench::seeing(&rows(&[("Alice", "e2")])).click("e1"), Ok("e2".into()));
}

#[test]
fn a_timeout_is_never_retried_and_a_lost_race_only_a_few_times() {
    let mut bench = Bench::seeing(&rows(&[("Alice", "e1")]));
    bench.call_with("browser_click", json!({ "target": "e1" }), |_| Reply::error("Timeout"));
    assert_eq!(bench.actions.len(), 1);
    let reply = bench.call_with("browser_click", json!({ "target": "e1" }), |_| stale("/target"));
    assert_eq!((bench.actions.len(), reply.is_error()), (2 + MAX_RETRIES, true));
}

#[test]
fn a_form_goes_on_from_the_field_that_was_replaced() {
    let mut bench = Bench::seeing("- textbox \"City\" [ref=e1]\n- textbox \"Street\" [ref=e2]");
    let fields = json!({ "fields": [{ "target": "e1" }, { "target": "e2" }] });
    let reply = bench.call_with("browser_fill_form", fields, |attempt| {
        show("- textbox \"City\" [ref=e3]: Oslo\n- textbox \"Street\" [ref=e4]");
        let reply = if attempt == 1 { stale("/fields/1/target") } else { Reply::new("Done.") };
        reply.put(&Typed { public: vec!["/fields/0/value".into()] }).unwrap();
        reply
    });
    assert_eq!(bench.actions[1..], [json!({ "fields": [{ "target": "e4" }] })]);
    assert_eq!(reply.get::<Typed>().unwrap().public, ["/fields/0/value", "/fields/1/value"]);
    assert_eq!(reply.get::<Targets>().unwrap().targets.len(), 2);
}

#[test]
fn each_field_of_a_row_is_checked_just_before_its_turn() {
    let list = |items: [(&str, &str); 2]| {
        items
            .map(|(text, it)| format!("- listitem:\n  - checkbox [ref={it}]\n  - text: {text}\n"))
            .concat()
    };
    let mut bench = Bench::seeing(&list([("milk", "e1"), ("rent", "e2")]));
    let fields = json!({ "fields": [{ "target": "e1" }, { "target": "e2" }] });
    let reply = bench.call_with("browser_fill_form", fields, |_| {
        show(&list([("rent", "e3"), ("milk", "e4")]));
        Reply::new("Done.")
    });
    assert_eq!(bench.actions, ["e1", "e3"].map(|it| json!({ "fields": [{ "target": it }] })));
    assert_eq!(reply.text().lines().count(), 2);

    let fields = json!({ "fields": [{ "target": "e3" }, { "target": "e4" }] });
    let reply = bench.call_with("browser_fill_form", fields, |_| {
        show(&list([("rent", "e3"), ("eggs", "e5")]));
        Reply::new("Done.")
    });
    assert!(reply.text().starts_with("The first field was filled.\nRef e4 was checkbox"));
}

#[test]
fn descriptions_need_a_unique_match_and_selectors_pass() {
    let search = "- textbox \"Search\" [ref=e3]\n- button \"Search\" [ref=e4]";
    let mut bench = Bench::seeing(&(rows(&[("Alice", "e1"), ("Bob", "e2")]) + search));
    assert_eq!(bench.click("button \"Delete\" in row \"Bob\""), Ok("e2".into()));
    assert_eq!(bench.click("Delete"), Err(Refusal::Ambiguous));
    assert_eq!(bench.click("Menu"), Err(Refusal::NoMatch));
    assert_eq!(bench.click(&"a".repeat(5000)), Err(Refusal::Invalid));
    for selector in ["#save", "my-widget", "getByText('Delete')"] {
        assert_eq!(bench.click(selector), Ok(selector.into()));
    }
    bench.call("browser_type", json!({ "target": "Search" }));
    assert_eq!(bench.actions[1]["target"], "e3");
}

#[test]
fn a_remembered_description_is_checked_before_use() {
    let mut bench = Bench::seeing("- button \"Save\" [ref=e1]");
    bench.click("Save").unwrap();
    show("- button \"Save\" [ref=e2]");
    assert_eq!((bench.click("Save"), testing::counter("description hits")), (Ok("e2".into()), 1));
    bench.call("clear_cache", json!({}));
    assert_eq!((bench.click("Save"), testing::counter("description hits")), (Ok("e2".into()), 1));
    show("- button \"Save\" [ref=e2]\n- button \"Save\" [ref=e3]");
    assert_eq!(bench.click("Save"), Err(Refusal::Ambiguous));
    show("- button \"Save all\" [ref=e4]");
    assert_eq!(bench.click("Save"), Err(Refusal::NoMatch));
}

#[test]
fn a_page_that_cannot_be_checked_is_not_acted_on_but_a_chain_without_page_works() {
    let click = || testing::call("browser_click", json!({ "target": "e1" }));
    let blocked = Heal::default().handle(click(), &mut |call: &Call| Reply::error(call.tool()));
    assert_eq!(blocked.unwrap().text(), "Nothing was done.\nbrowser_snapshot");
    let raw = Heal::default().handle(click(), &mut |call: &Call| Reply::new(call.tool()));
    assert_eq!(raw.unwrap().text(), "browser_click");
}

#[test]
fn a_look_without_a_tree_leaves_only_its_own_call_unchecked() {
    let click = || testing::call("browser_click", json!({ "target": "e1" }));
    let mut bench = Bench::seeing(&rows(&[("Alice", "e1")]));
    show(&rows(&[("Alice", "e2")]));
    let reply = bench.heal.handle(click(), &mut |call: &Call| Reply::new(call.tool())).unwrap();
    assert_eq!(reply.text(), format!("{UNCHECKED}\nbrowser_click"));
    assert_eq!(bench.click("e1"), Ok("e2".into()));
}

#[test]
fn a_chain_without_page_is_looked_at_only_once() {
    let (mut heal, mut tools) = (Heal::default(), Vec::new());
    for _ in 0..2 {
        let click = testing::call("browser_click", json!({ "target": "e1" }));
        let mut next = |call: &Call| {
            tools.push(call.tool().to_owned());
            Reply::new("")
        };
        heal.handle(click, &mut next).unwrap();
    }
    assert_eq!(tools, ["browser_snapshot", "browser_click", "browser_click"]);
}
