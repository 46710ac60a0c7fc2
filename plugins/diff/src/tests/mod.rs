mod actions;
mod reading;
mod screens;

use pwproxy_sdk::{Value, history, json, testing};

use super::*;

/// The plugin, with storage inside it and a budget outside.
struct Rig {
    diff: Diff,
    budget: Budget,
}

fn page(document: &str, url: &str, tree: &str) -> Reply {
    testing::with_page(Reply::new(""), document, url, tree)
}

fn list(items: usize, word: &str, first_ref: usize) -> String {
    (0..items)
        .map(|item| format!("- button \"{word} {item}\" [ref=e{}]\n", first_ref + item))
        .collect()
}

impl Rig {
    fn new() -> Self {
        Self { diff: Diff::default(), budget: Budget::default() }
    }

    /// The `ref_id`, and the change if there is one in place of a first view.
    fn act(&mut self, tool: &str, reply: &Reply) -> (String, Option<String>) {
        testing::set_now(pwproxy_sdk::session::now() + 1);
        let call = testing::call(tool, json!({}));
        call.set_hint(hints::RENDERS_PAGE, "");
        self.budget.announce(&call);
        let mut ref_id = String::new();
        let mut storage = |call: &Call| {
            ref_id = history::store(call, &json!({}), reply).unwrap();
            reply.clone()
        };
        let change = self.diff.handle(call, &mut storage).unwrap().part(CHANGE);
        (ref_id, change)
    }

    fn click(&mut self, document: &str, url: &str, tree: &str) -> Option<String> {
        self.act("browser_click", &page(document, url, tree)).1
    }

    fn get(&mut self, arguments: Value) -> Reply {
        let call = testing::call("get_content", arguments);
        self.budget.announce(&call);
        self.diff
            .handle(call, &mut |_: &Call| unreachable!("get_content is answered from history"))
            .unwrap()
    }

    fn read(&mut self, arguments: Value) -> String {
        let reply = self.get(arguments);
        assert!(!reply.is_error(), "{}", reply.text());
        reply.text()
    }

    fn refusal(&mut self, arguments: Value) -> String {
        let reply = self.get(arguments);
        assert!(reply.is_error(), "{}", reply.text());
        reply.text()
    }
}
