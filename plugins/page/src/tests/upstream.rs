//! The plugin in front of a scripted upstream and side channel, where the reader cannot run.

use std::cell::RefCell;
use std::rc::Rc;

use pwproxy_sdk::browser::{PageEvent, Status, Tab};
use pwproxy_sdk::parts::{Refusal, Refused, TREE};
use pwproxy_sdk::{Call, Plugin, Reply, Value, hints, json, testing};

use crate::PagePlugin;

pub const CLICKED: &str = "### Ran Playwright code\n```js\nawait page.click();\n```\n### Page\n- Page URL: http://app.test/";

#[derive(Default)]
pub struct Browser {
    pub is_running: bool,
    pub status: Status,
    pub tree: String,
    pub events: Vec<PageEvent>,
    pub snapshots: u32,
    pub statuses: u32,
}

pub struct Bench {
    pub plugin: PagePlugin,
    pub browser: Rc<RefCell<Browser>>,
    /// The calls that reached upstream.
    pub calls: Vec<(String, Value)>,
    /// Upstream's next replies. After them it says [`CLICKED`].
    pub replies: Vec<String>,
}

impl Bench {
    pub fn without_channel() -> Self {
        Self {
            plugin: testing::plugin(json!({})),
            browser: Rc::default(),
            calls: Vec::new(),
            replies: Vec::new(),
        }
    }

    pub fn showing(tree: &str) -> Self {
        let bench = Self::without_channel();
        let shared = bench.browser.clone();
        testing::set_browser(move |operation, _| {
            let browser = &mut *shared.borrow_mut();
            let is_blocked = !browser.status.modals.is_empty();
            browser.statuses += u32::from(operation == "status");
            browser.snapshots += u32::from(operation == "snapshot");
            Ok(browser.is_running.then(|| match operation {
                "status" => json!(browser.status),
                "snapshot" => json!({ "status": browser.status, "tree": (!is_blocked).then_some(&browser.tree) }),
                "events" => json!({ "items": std::mem::take(&mut browser.events), "dropped": 0 }),
                _ => json!("token"),
            }))
        });
        bench.load("one", tree);
        bench
    }

    pub fn load(&self, document: &str, tree: &str) {
        let browser = &mut *self.browser.borrow_mut();
        (browser.is_running, browser.tree) = (true, tree.into());
        browser.status.document = document.into();
        browser.status.url = "http://app.test/".into();
        browser.status.tabs.resize(browser.status.tabs.len().max(1), Tab::default());
    }

    pub fn send(&mut self, call: Call) -> Reply {
        let mut upstream = |call: &Call| {
            self.calls.push((call.tool().into(), call.arguments().clone()));
            let text =
                if self.replies.is_empty() { CLICKED.into() } else { self.replies.remove(0) };
            if text.starts_with("### Error") { Reply::error(text) } else { Reply::new(text) }
        };
        self.plugin.handle(call, &mut upstream).unwrap()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let call = testing::call(tool, arguments);
        call.set_hint(hints::RENDERS_PAGE, "");
        self.send(call)
    }

    pub fn answered(&mut self, tool: &str, arguments: Value, upstream: &str) -> Reply {
        self.replies.push(upstream.into());
        self.call(tool, arguments)
    }

    pub fn tree(&mut self) -> String {
        self.call("browser_snapshot", json!({})).part(TREE).unwrap()
    }

    /// The target that upstream gets for a click, or why it gets none.
    pub fn click(&mut self, target: &str) -> Result<String, Refusal> {
        self.calls.clear();
        match self.call("browser_click", json!({ "target": target })).get::<Refused>() {
            Some(refused) => {
                assert_eq!(self.calls, []);
                Err(refused.reason)
            }
            None => Ok(self.calls[0].1["target"].as_str().unwrap().into()),
        }
    }
}
