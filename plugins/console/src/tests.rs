mod fuzzed;
mod hostile;
mod notices;
mod reading;

use std::cell::RefCell;
use std::rc::Rc;

use pwproxy_sdk::browser::{Arrivals, ConsoleMessage};
use pwproxy_sdk::{Value, json, testing};

use super::*;

#[derive(Default)]
struct Tab {
    document: String,
    unread: Vec<ConsoleMessage>,
    dropped: u64,
}

/// The plugin between a stand-in for `storage` and one for `page` and the browser.
struct Rig {
    console: Console,
    tab: Rc<RefCell<Tab>>,
    /// The id of the last call.
    ref_id: String,
}

impl Rig {
    fn new(config: Value) -> Self {
        testing::reset();
        let tab = Rc::new(RefCell::new(Tab { document: "first".into(), ..Tab::default() }));
        let browser = Rc::clone(&tab);
        testing::set_browser(move |operation, _| {
            let Tab { document, unread, dropped } = &mut *browser.borrow_mut();
            Ok(Some(match operation {
                "status" => json!({ "document": document }),
                _ => json!(Arrivals {
                    items: std::mem::take(unread),
                    dropped: std::mem::take(dropped)
                }),
            }))
        });
        Self { console: testing::plugin(config), tab, ref_id: String::new() }
    }

    fn log(&self, level: &str, text: &str) {
        self.log_from(level, text, "", "");
    }

    fn log_from(&self, level: &str, text: &str, location: &str, stack: &str) {
        let tab = &mut *self.tab.borrow_mut();
        tab.unread.push(ConsoleMessage {
            document: tab.document.clone(),
            level: level.into(),
            text: text.into(),
            location: location.into(),
            stack: stack.into(),
            time: session::now(),
        });
    }

    fn load(&self, document: &str) {
        self.tab.borrow_mut().document = document.into();
    }

    fn send(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let document = self.tab.borrow().document.clone();
        let mut inner = |call: &Call| {
            let reply = Reply::new("Done.");
            if matches!(call.tool(), "browser_click" | "browser_snapshot") {
                let url = "http://app.test/list".into();
                reply.put(&Page { document: document.clone(), url, ..Page::default() }).unwrap();
            }
            reply
        };
        let call = testing::call(tool, arguments);
        let reply = self.console.handle(testing::pass(&call), &mut inner).unwrap();
        self.ref_id = history::store(&call, call.arguments(), &reply).unwrap();
        testing::set_now(session::now() + 1);
        if reply.is_error() { Err(reply.text()) } else { Ok(reply.text()) }
    }

    fn click(&mut self) -> String {
        self.send("browser_click", json!({})).unwrap()
    }

    fn read(&mut self, arguments: Value) -> String {
        self.send("get_console_content", arguments).unwrap()
    }

    /// Every page of a read, without its footer. Each is checked against the budget.
    fn read_pages(&mut self, mut arguments: Value) -> Vec<String> {
        let mut pages = Vec::new();
        loop {
            arguments["page"] = (pages.len() + 1).into();
            let text = self.read(arguments.clone());
            assert!(Budget::default().reply.holds(&format!("ref_id: {}\n{text}", self.ref_id)));
            let (page, footer) = text.rsplit_once("\nPage ").unwrap_or((&text, ""));
            pages.push(page.into());
            if !footer.contains("Next: ") {
                return pages;
            }
        }
    }
}
