use std::cell::{Cell, RefCell};

use pwproxy_sdk::parts::{Page, Screen, TREE};
use pwproxy_sdk::{history, testing};

use super::*;

thread_local! {
    /// The page as it is.
    static PAGE: RefCell<(Page, String)> = RefCell::default();
    /// Whether the reader reads it, and not upstream.
    static HAS_READER: Cell<bool> = Cell::default();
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
        reply.set_part(TREE, tree);
    });
    if HAS_READER.get() {
        reply.put(&Screen::default()).unwrap();
    }
    reply
}

/// `heal`, having shown the agent a tree.
struct Bench {
    heal: Heal,
    /// For each snapshot, whether it said that the agent would be told of it.
    snapshots: Vec<bool>,
    /// The arguments of the actions that got through.
    actions: Vec<Value>,
}

impl Bench {
    fn seeing(tree: &str) -> Self {
        show(tree);
        let mut bench = Self { heal: Heal::default(), snapshots: Vec::new(), actions: Vec::new() };
        bench.call("browser_snapshot", json!({}));
        bench
    }

    fn reading(tree: &str) -> Self {
        HAS_READER.set(true);
        Self::seeing(tree)
    }

    fn call_with(&mut self, tool: &str, arguments: Value, mut act: impl FnMut() -> Reply) -> Reply {
        let mut next = |call: &Call| {
            if call.tool() == "browser_snapshot" {
                self.snapshots.push(call.hint(hints::FRESH_TARGETS).is_some());
                return with_page(Reply::new(""));
            }
            self.actions.push(call.arguments().clone());
            with_page(act())
        };
        self.heal.handle(testing::call(tool, arguments), &mut next).unwrap()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        self.call_with(tool, arguments, || Reply::new("Done."))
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
fn a_ref_of_the_readers_costs_no_snapshot_and_is_described() {
    let mut bench = Bench::reading(&rows(&[("Alice", "e1")]));
    let reply = bench.call("browser_click", json!({ "target": "[ref=e1]" }));
    let description = Some(r#"button "Delete" in row "Alice""#.into());
    let targets = vec![Target { pointer: "/target".into(), reference: "e1".into(), description }];
    assert_eq!(
        (reply.get(), reply.text(), bench.snapshots.len()),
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
fn twins_are_not_healed_but_work_on_the_page_that_the_agent_was_shown() {
    let mut bench = Bench::seeing(&rows(&[("milk", "e1")]));
    show(&rows(&[("milk", "e2"), ("milk", "e3")]));
    assert_eq!(bench.click("e1"), Err(Refusal::Ambiguous));
    assert_eq!(bench.click("e3"), Ok("e3".into()));
    show(&rows(&[("milk", "e3")]));
    assert_eq!(bench.click("e2"), Err(Refusal::Ambiguous));
}

#[test]
fn without_the_reader_a_reused_node_is_refused_once_or_its_record_followed() {
    let mut bench = Bench::seeing(&rows(&[("Alice", "e1"), ("Bob", "e2")]));
    show(&rows(&[("Bob", "e1"), ("Alice", "e2")]));
    assert_eq!(bench.click("e1"), Ok("e2".into()));
    show(&rows(&[("Carol", "e1"), ("Alice", "e2")]));
    assert_eq!(bench.click("e1"), Err(Refusal::Changed));
    assert_eq!(bench.click("e1"), Ok("e1".into()));
}

#[test]
fn a_ref_that_the_reader_refuses_is_explained_and_not_healed_by_its_text() {
    let mut bench = Bench::reading(&rows(&[("Alice", "e1")]));
    show(&rows(&[("Alice", "e2")]));
    let reply = bench.call_with("browser_click", json!({ "target": "e1" }), || stale("/target"));
    let expected = "Ref e1 was button \"Delete\" in row \"Alice\", which is gone or has changed. Candidates now:\n\
        button \"Delete\" [ref=e2] in row \"Alice\"";
    assert_eq!((reply.text(), bench.actions), (expected.into(), vec![json!({ "target": "e1" })]));
}

#[test]
fn the_reader_learns_that_the_agent_is_told_only_if_a_description_is_refused() {
    let mut bench = Bench::reading(&rows(&[("Alice", "e1")]));
    bench.snapshots.clear();
    assert_eq!(bench.click("Delete"), Ok("e1".into()));
    assert_eq!(bench.snapshots, [false]);
    assert_eq!(bench.click("Menu"), Err(Refusal::NoMatch));
    assert_eq!(bench.snapshots, [false, false, true]);
}

#[test]
fn nothing_is_healed_across_a_navigation() {
    let mut bench = Bench::seeing(&rows(&[("Alice", "e1")]));
    show(&rows(&[("Alice", "e2")]));
    PAGE.with_borrow_mut(|it| it.0.url = "/team/2".into());
    assert_eq!(bench.click("e1"), Err(Refusal::Stale));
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
fn neither_a_timeout_nor_a_refusal_is_retried() {
    let mut bench = Bench::seeing(&rows(&[("Alice", "e1")]));
    bench.call_with("browser_click", json!({ "target": "e1" }), || Reply::error("Timeout"));
    assert_eq!(bench.actions.len(), 1);
    let reply = bench.call_with("browser_click", json!({ "target": "e1" }), || stale("/target"));
    assert_eq!((bench.actions.len(), reply.is_error()), (2, true));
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
