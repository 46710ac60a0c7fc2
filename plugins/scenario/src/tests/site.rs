//! A small site behind a stand-in for the rest of the chain, with `storage` in front.

use element_identity::{Description, Elements};
use page_tree::Tree;
use pwproxy_sdk::parts::{Look, Page, Refusal, Refused, TREE, Target, Targets, Typed};
use pwproxy_sdk::{Call, Next, Plugin, Reply, Value, hints, history, json, session, testing};
use tool_arguments::{targets, typed_values, withhold};

use crate::{Scenarios, address};

pub const ORIGIN: &str = "http://localhost:8000";

const LOGIN: &str = r#"- textbox "User" [ref=e1]
- textbox "Password" [ref=e2]
- textbox "Code" [ref=e3]
- button "Log in" [ref=e4]"#;

const USERS: &str = r#"- paragraph [ref=e9]:
  - text: Welcome,
  - strong [ref=e16]: Ada
- textbox "Search" [ref=e17]: typed only
- checkbox "Active" [checked] [ref=e18]
- row [ref=e10]:
  - cell "Alice" [ref=e11]
  - button "Delete" [ref=e12]
- row [ref=e13]:
  - cell "Bob" [ref=e14]
  - button "Delete" [ref=e15]"#;

/// A call that reached the site.
pub struct Seen {
    pub tool: String,
    pub arguments: Value,
    pub took_snapshot: bool,
}

#[derive(Default)]
pub struct Site {
    pub seen: Vec<Seen>,
    /// The page is blank until this many pauses have passed.
    pub late_by: u32,
    /// Every call after this many is answered as the host answers a cancelled one.
    pub cancel_after: Option<usize>,
    /// How far a click moves the clock. A wait moves it by its `time`.
    pub click_ms: u64,
    url: String,
    loads: u32,
    password: String,
}

impl Site {
    pub fn new() -> Self {
        let text = json!({ "type": "string" });
        let tool = |name: &str, required: &[&str], properties: Value| {
            let schema = json!({
                "type": "object",
                "additionalProperties": false,
                "required": required,
                "properties": properties,
            });
            serde_json::from_value(json!({ "name": name, "inputSchema": schema })).unwrap()
        };
        testing::set_tools(vec![
            tool("browser_navigate", &["url"], json!({ "url": text })),
            tool("browser_click", &["target"], json!({ "target": text })),
            tool("browser_type", &["target", "text"], json!({ "target": text, "text": text })),
            tool("browser_evaluate", &["function"], json!({ "function": text })),
            tool("browser_wait_for", &[], json!({ "time": { "type": "number" }, "text": text })),
            tool("browser_snapshot", &[], json!({})),
            tool("browser_take_screenshot", &[], json!({})),
            tool("browser_close", &[], json!({})),
        ]);
        Self::default()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        self.send(&testing::call(tool, arguments))
    }

    pub fn send(&mut self, call: &Call) -> Reply {
        call.set_hint(hints::RENDERS_PAGE, "1");
        let reply =
            testing::plugin::<Scenarios>(json!({})).handle(testing::pass(call), self).unwrap();
        let public = reply.get::<Typed>().unwrap_or_default().public;
        history::store(call, &withhold(call.tool(), call.arguments(), &public), &reply).unwrap();
        reply
    }

    pub fn count(&self, tool: &str) -> usize {
        self.seen.iter().filter(|seen| seen.tool == tool).count()
    }

    fn tree(&self) -> &'static str {
        match address::split_origin(&self.url).1 {
            _ if self.late_by > 0 => "",
            path if path.ends_with("/login") => LOGIN,
            path if path.contains("/users/") => USERS,
            _ => "- heading \"Not found\" [ref=e20]",
        }
    }

    fn open(&mut self, url: &str) {
        self.url = url.into();
        self.loads += 1;
    }

    fn find(&self, target: &str) -> Result<Target, Refusal> {
        let tree = Tree::parse(self.tree());
        let elements = Elements::new(&tree);
        let found = Description::parse(target)
            .map_or_else(|| Vec::from_iter(tree.find(target)), |it| it.find(&elements));
        match found[..] {
            [] => Err(Refusal::NoMatch),
            [node] => Ok(Target {
                pointer: "/target".into(),
                reference: node.reference().unwrap().into(),
                description: Description::of(&elements, node).map(|it| it.to_string()),
            }),
            _ => Err(Refusal::Ambiguous),
        }
    }

    fn act(&mut self, call: &Call, reply: &Reply) -> Result<(), Refusal> {
        let arguments = call.arguments();
        let text = |name: &str| arguments[name].as_str().unwrap();
        let found = targets(arguments).first().map(|_| self.find(text("target"))).transpose()?;
        let reference = found.as_ref().map_or("", |target| &target.reference);
        match (call.tool(), reference) {
            ("browser_navigate", _) => self.open(text("url")),
            ("browser_type", "e2") => self.password = text("text").into(),
            ("browser_click", "e4") if self.password == "hunter2" => {
                self.open(&self.url.replace("/login", &format!("/users/{}", 40 + self.loads)));
            }
            ("browser_evaluate", _) => reply.set_text(text("function")),
            ("browser_snapshot", _) => reply.put(&Look::default()).unwrap(),
            ("browser_wait_for", _) => self.late_by = self.late_by.saturating_sub(1),
            _ => {}
        }
        let mut public = typed_values(call.tool(), arguments);
        public.retain(|_| !["e2", "e3"].contains(&reference));
        reply.put(&Typed { public }).unwrap();
        reply.put(&Targets { targets: Vec::from_iter(found) }).unwrap();
        Ok(())
    }
}

impl Next for Site {
    fn run(&mut self, call: &Call) -> Reply {
        if self.cancel_after.is_some_and(|most| self.seen.len() >= most) {
            return Reply::error("Cancelled.");
        }
        let took_snapshot = call.hint(hints::NO_SNAPSHOT).is_none();
        let arguments = call.arguments().clone();
        self.seen.push(Seen { tool: call.tool().into(), arguments, took_snapshot });
        let waited = call.arguments()["time"].as_f64().unwrap_or_default() * 1000.0;
        let clicked = if call.tool() == "browser_click" { self.click_ms } else { 0 };
        testing::set_now(session::now() + waited as u64 + clicked);
        let mut reply = Reply::new(if took_snapshot { "" } else { "Done." });
        if call.tool() == "browser_take_screenshot" {
            reply
                .add_block(&json!({ "type": "image", "data": "AA==", "mimeType": "image/png" }))
                .unwrap();
        }
        if matches!(call.tool(), "browser_take_screenshot" | "browser_close") {
            return reply;
        }
        if let Err(reason) = self.act(call, &reply) {
            reply = Reply::error(format!("Nothing was done.\nRefused: {reason:?}"));
            reply.put(&Refused { pointer: "/target".into(), reason }).unwrap();
        }
        let page = Page {
            document: self.loads.to_string(),
            url: self.url.clone(),
            title: "Staff".into(),
            http_status: Some(if self.tree().contains("Not found") { 404 } else { 200 }),
        };
        reply.put(&page).unwrap();
        if took_snapshot {
            reply.set_part(TREE, self.tree());
        }
        reply
    }
}

pub fn step(tool: &str, arguments: Value) -> Value {
    json!({ "tool": format!("browser_{tool}"), "arguments": arguments })
}

pub fn login_steps(password: &str) -> Vec<Value> {
    vec![
        step("navigate", json!({ "url": format!("{ORIGIN}/login") })),
        step("type", json!({ "target": "textbox \"User\"", "text": "ada" })),
        step("type", json!({ "target": "textbox \"Password\"", "text": password })),
        step("click", json!({ "target": "button \"Log in\"" })),
    ]
}

#[track_caller]
pub fn assert_says(reply: &Reply, is_error: bool, wanted: &str) {
    let text = reply.text();
    assert!(text.contains(wanted) && reply.is_error() == is_error, "wanted {wanted:?} in:\n{text}");
}
