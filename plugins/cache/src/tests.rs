use std::cell::Cell;
use std::rc::Rc;

use pwproxy_sdk::{Replacement, json, testing};

use super::*;

/// The cache in front of a stand-in for `page`, on a page whose version the test sets.
struct Bench {
    cache: Cache,
    version: Rc<Cell<u32>>,
    snapshots: u32,
    actions: u32,
}

impl Bench {
    fn new() -> Self {
        let version = Rc::new(Cell::new(0));
        let seen = version.clone();
        testing::set_browser(move |_, _| Ok(Some(seen.get().to_string().into())));
        Self { cache: testing::plugin(json!({})), version, snapshots: 0, actions: 0 }
    }

    /// Runs a tool, and gives the number of snapshots so far. `browser_resize` takes none.
    fn run(&mut self, tool: &str) -> u32 {
        let mut page = |call: &Call| {
            let reply = Reply::new("ok");
            let reads = tool_arguments::only_reads(tool, call.arguments());
            self.actions += u32::from(!reads);
            if !matches!(tool, "browser_resize" | "browser_network_requests") {
                let reused = call.hint(hints::UNCHANGED).is_some();
                self.snapshots += u32::from(!reused);
                reply.put(&Freshness { token: self.version.get().to_string(), reused }).unwrap();
            }
            reply
        };
        self.cache.handle(testing::call(tool, json!({})), &mut page).unwrap();
        self.snapshots
    }
}

#[test]
fn a_repeat_look_takes_no_snapshot_and_is_counted() {
    let mut bench = Bench::new();
    assert_eq!(bench.run("browser_click"), 1);
    assert_eq!(bench.run("browser_snapshot"), 1);
    assert_eq!(bench.run("browser_network_requests"), 1);
    assert_eq!(bench.run("browser_find"), 1);
    assert_eq!((testing::counter("snapshot hits"), testing::counter("snapshot misses")), (2, 0));
}

#[test]
fn a_changed_page_is_looked_at_again() {
    let mut bench = Bench::new();
    bench.run("browser_snapshot");
    bench.version.set(1);
    assert_eq!(bench.run("browser_snapshot"), 2);
    assert_eq!(bench.run("browser_snapshot"), 2);
}

#[test]
fn an_action_always_runs() {
    let mut bench = Bench::new();
    bench.run("browser_click");
    assert_eq!((bench.run("browser_click"), bench.actions), (2, 2));
}

#[test]
fn an_action_without_a_snapshot_ends_the_last_one() {
    let mut bench = Bench::new();
    bench.run("browser_snapshot");
    bench.run("browser_resize");
    assert_eq!(bench.run("browser_snapshot"), 2);
}

#[test]
fn hits_do_not_make_a_snapshot_younger() {
    let mut bench = Bench::new();
    bench.run("browser_snapshot");
    testing::set_now(29_000);
    assert_eq!(bench.run("browser_snapshot"), 1);
    testing::set_now(30_000);
    assert_eq!(bench.run("browser_snapshot"), 2);
}

#[test]
fn clearing_and_a_new_browser_empty_it() {
    let mut bench = Bench::new();
    bench.run("browser_snapshot");
    assert_eq!(bench.run("clear_cache"), 1);
    assert_eq!(bench.run("browser_snapshot"), 2);
    let replaced = Event::BrowserReplaced { reason: Replacement::Crash, cause: String::new() };
    bench.cache.on_event(replaced).unwrap();
    assert_eq!(bench.run("browser_snapshot"), 3);
}

#[test]
fn a_page_that_cannot_be_asked_counts_as_changed() {
    let mut bench = Bench::new();
    bench.run("browser_snapshot");
    testing::set_browser(|_, _| Err("no answer".into()));
    assert_eq!(bench.run("browser_snapshot"), 2);
    testing::set_browser(|_, _| Ok(None));
    assert_eq!(bench.run("browser_snapshot"), 3);
}
