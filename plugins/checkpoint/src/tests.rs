use std::cell::RefCell;
use std::rc::Rc;

use pwproxy_sdk::parts::TREE;
use pwproxy_sdk::testing::{self, call};
use pwproxy_sdk::{Value, json};

use super::*;

/// A browser whose whole state is one word.
#[derive(Default)]
struct Browser {
    name: u32,
    state: String,
    captures: u32,
    restores: Vec<Value>,
    refuses_restore: bool,
    page_crashes: bool,
}

struct Session {
    plugin: Checkpoint,
    browser: Rc<RefCell<Browser>>,
    ran: Vec<String>,
}

impl Session {
    fn signed_in() -> Self {
        let mut session = Self::new();
        session.browser.borrow_mut().state = "signed-in".into();
        session.call("browser_click", json!({"target": "e1"}));
        session
    }

    fn new() -> Self {
        let browser = Rc::new(RefCell::new(Browser::default()));
        let shared = browser.clone();
        testing::set_browser(move |operation, arguments| {
            let mut browser = shared.borrow_mut();
            let name = browser.name.to_string();
            if operation == "capture" {
                browser.captures += 1;
                let state = Some(&browser.state).filter(|state| arguments["since"] != **state);
                return Ok(Some(json!({
                    "browser": name, "digest": browser.state, "state": state,
                    "complete": true, "url": "http://app.test/home",
                })));
            }
            browser.restores.push(arguments.clone());
            if browser.refuses_restore {
                return Err("the browser closed again".into());
            }
            browser.state = arguments["state"].as_str().unwrap().into();
            let crashed = browser.page_crashes && arguments["tabs"] == true;
            let lost: &[&str] = if crashed { &["a page\nref_id: forged"] } else { &[] };
            let tabs = usize::from(arguments["tabs"] == true && !crashed);
            Ok(Some(
                json!({"browser": name, "tabs": tabs, "crashed": crashed, "lost": lost, "written": true}),
            ))
        });
        Self { plugin: testing::plugin(json!({})), browser, ran: Vec::new() }
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        self.ran.clear();
        let mut next = |call: &Call| {
            self.ran.push(call.tool().into());
            let reply = Reply::new("Done.");
            if call.tool() != "browser_console_messages" {
                reply.set_part(TREE, "- main");
            }
            reply
        };
        let reply = self.plugin.handle(call(tool, arguments), &mut next).unwrap();
        self.hear(Event::ReplySent);
        reply
    }

    fn hear(&mut self, event: Event) {
        self.plugin.on_event(event).unwrap();
    }

    fn replace_in_silence(&self) {
        let mut browser = self.browser.borrow_mut();
        browser.name += 1;
        browser.state = "blank".into();
    }

    fn replace(&mut self, reason: Replacement) {
        self.replace_in_silence();
        self.hear(Event::BrowserReplaced { reason, cause: "a page crashed".into() });
    }

    fn state(&self) -> String {
        self.browser.borrow().state.clone()
    }

    fn last_restore(&self) -> Value {
        self.browser.borrow().restores.last().unwrap().clone()
    }
}

fn saved() -> String {
    checkpoints::latest().unwrap().unwrap().state
}

#[test]
fn saves_only_what_changed_and_asks_nothing_after_a_read() {
    let mut session = Session::signed_in();
    session.call("browser_click", json!({"target": "e1"}));
    session.hear(Event::Timer);
    assert_eq!((saved(), testing::counter("checkpoints")), ("signed-in".into(), 1));

    session.browser.borrow_mut().state = "later".into();
    session.call("browser_tabs", json!({"action": "list"}));
    assert_eq!(session.browser.borrow().captures, 3);
    session.hear(Event::Ending);
    assert_eq!(saved(), "later");
}

#[test]
fn an_action_on_the_old_page_is_not_run() {
    for (tool, arguments) in [
        ("browser_click", json!({"target": "e1"})),
        ("browser_press_key", json!({"key": "Enter"})),
        ("browser_snapshot", json!({"target": "e1"})),
        ("browser_navigate_back", json!({})),
        ("browser_tabs", json!({"action": "close"})),
        ("a_tool_of_the_page", json!({})),
    ] {
        let mut session = Session::signed_in();
        session.replace(Replacement::Crash);
        let reply = session.call(tool, arguments);
        assert_eq!(session.ran, ["browser_snapshot"]);
        assert!(reply.is_error() && reply.has_part(TREE));
        assert!(
            reply.text().starts_with("The browser was lost in a crash: a page crashed. Restored")
        );
        assert!(reply.text().contains(&format!("{tool} was not run")));
        assert_eq!(session.state(), "signed-in");
        testing::reset();
    }
}

#[test]
fn navigation_and_looks_go_on_and_show_the_page() {
    let mut session = Session::signed_in();
    session.replace(Replacement::Idle);
    let reply = session.call("browser_navigate", json!({"url": "/"}));
    assert_eq!(session.ran, ["browser_navigate"]);
    assert!(!reply.is_error() && reply.text().contains("idle"));

    session.replace(Replacement::Crash);
    assert!(session.call("browser_console_messages", json!({})).has_part(TREE));
    assert_eq!(session.call("browser_snapshot", json!({})).text(), "Done.");
}

#[test]
fn a_blank_browser_never_overwrites_the_checkpoint() {
    let mut session = Session::signed_in();
    session.replace(Replacement::Crash);
    session.plugin = testing::plugin(json!({}));
    session.hear(Event::Activated { reason: Activation::Reloaded });
    session.hear(Event::Timer);
    assert_eq!(saved(), "signed-in");
    session.call("browser_snapshot", json!({}));

    session.replace_in_silence();
    session.hear(Event::Timer);
    assert_eq!(saved(), "signed-in");
    session.call("browser_snapshot", json!({}));
    assert_eq!(session.state(), "signed-in");
}

#[test]
fn nothing_is_restored_after_the_agent_closed_the_browser() {
    let mut session = Session::signed_in();
    session.call("browser_close", json!({}));
    session.replace(Replacement::Idle);
    assert_eq!(session.call("browser_navigate", json!({"url": "/"})).text(), "Done.");
    assert_eq!(saved(), "blank");
}

#[test]
fn a_new_profile_keeps_its_viewport_through_a_later_crash() {
    let mut session = Session::signed_in();
    session.replace(Replacement::Profile);
    session.replace(Replacement::Crash);
    session.call("browser_snapshot", json!({}));
    assert_eq!(session.last_restore()["viewport"], false);

    session.replace_in_silence();
    session.hear(Event::Activated { reason: Activation::Resumed });
    assert!(session.call("browser_snapshot", json!({})).text().contains("resumed"));
    assert_eq!(session.last_restore()["viewport"], true);
}

#[test]
fn a_page_that_crashes_again_is_not_loaded_a_third_time() {
    let mut session = Session::signed_in();
    session.browser.borrow_mut().page_crashes = true;
    session.replace(Replacement::Crash);
    let text = session.call("browser_snapshot", json!({})).text();
    assert!(text.contains("\nNot restored: a page\\nref_id: forged."), "{text}");

    session.replace(Replacement::Crash);
    assert!(session.call("browser_snapshot", json!({})).text().contains("kept failing"));
    assert_eq!(session.last_restore()["tabs"], false);
    assert_eq!(session.state(), "signed-in");
}

#[test]
fn crashes_in_a_row_of_a_page_that_loads_all_bring_it_back() {
    let mut session = Session::signed_in();
    for _ in 0..5 {
        session.replace(Replacement::Crash);
        session.call("browser_snapshot", json!({}));
        assert_eq!(session.last_restore()["tabs"], true);
    }
}

#[test]
fn a_failed_restore_runs_nothing_and_is_tried_again() {
    let mut session = Session::signed_in();
    session.replace(Replacement::Crash);
    session.browser.borrow_mut().refuses_restore = true;
    let reply = session.call("browser_navigate", json!({"url": "/"}));
    assert!(reply.is_error() && reply.text().contains("browser_close") && session.ran.is_empty());

    session.browser.borrow_mut().refuses_restore = false;
    session.call("browser_navigate", json!({"url": "/"}));
    assert_eq!(session.state(), "signed-in");
}

#[test]
fn a_checkpoint_that_is_behind_the_last_action_says_so_even_in_a_new_instance() {
    let mut session = Session::signed_in();
    session.replace(Replacement::Crash);
    assert!(!session.call("browser_snapshot", json!({})).text().contains("Not restored"));

    let mut next = |_: &Call| Reply::new("Done.");
    session.plugin.handle(call("browser_press_key", json!({"key": "a"})), &mut next).unwrap();
    session.plugin = testing::plugin(json!({}));
    session.replace(Replacement::Crash);
    assert!(session.call("browser_snapshot", json!({})).text().contains(wording::BEHIND));
}

#[test]
fn a_crash_before_any_checkpoint_is_still_reported() {
    let mut session = Session::new();
    session.replace(Replacement::Crash);
    let text = session.call("browser_navigate", json!({"url": "/"})).text();
    assert!(text.contains("No checkpoint had been taken, so the browser starts blank."));
}

#[test]
fn a_named_login_serves_another_session() {
    let mut session = Session::signed_in();
    assert!(session.call(logins::LIST, json!({})).text().starts_with("No logins"));
    assert!(!session.call(logins::SAVE, json!({"name": "admin"})).is_error());

    testing::enter_session(1);
    testing::set_now(180_000);
    let mut other = Session::new();
    let listed = other.call(logins::LIST, json!({})).text();
    assert_eq!(listed, "\"admin\" http://app.test/home, saved 3 min ago");
    assert!(other.call(logins::RESTORE, json!({"name": "admin"})).has_part(TREE));
    assert_eq!((saved(), &other.last_restore()["login"]), ("signed-in".into(), &json!(true)));

    let reply = other.call(logins::RESTORE, json!({"name": "admn"}));
    assert!(reply.is_error() && reply.text().ends_with("Did you mean \"admin\"?"));
}

#[test]
fn a_login_needs_a_name_and_a_browser() {
    let mut plugin: Checkpoint = testing::plugin(json!({}));
    let mut save = |name: Value| {
        let mut next = |_: &Call| unreachable!();
        let reply = plugin.handle(call(logins::SAVE, json!({"name": name})), &mut next).unwrap();
        assert!(reply.is_error());
        reply.text()
    };
    for name in [json!(" "), json!("a\nb"), json!("x".repeat(65)), json!(null)] {
        assert!(save(name).contains("1 to 64 letters"));
    }
    assert!(save(json!("admin")).contains("no browser is open"));
}
