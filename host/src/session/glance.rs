//! What a running session shows to the people who watch it. All text in it is masked.

use std::sync::Arc;

use serde_json::{Value, json};

use super::Session;
use super::activity::Running;
use super::holder::{Holder, Presence};
use crate::secrets::{self, MASK};
use crate::text;
use crate::upstream::Live;

/// No plugin has said yet which arguments of a running call are passwords. These never are.
const PLAIN_ARGUMENTS: [&str; 9] =
    ["url", "target", "element", "ref", "startTarget", "endTarget", "action", "name", "reason"];
const MOST_ARGUMENTS: usize = 20;
const MAX_ARGUMENT_BYTES: usize = 300;
const MAX_ENTRY_BYTES: usize = 4_000;

/// The browser sends its screen until the last of these is dropped.
pub struct Viewing(Arc<Session>);

impl Drop for Viewing {
    fn drop(&mut self) {
        self.0.supervisor.side_channel().count_viewers(-1);
    }
}

impl Session {
    pub fn live(&self) -> &Arc<Live> {
        &self.end.live
    }

    pub fn view(self: &Arc<Self>) -> Viewing {
        self.supervisor.side_channel().count_viewers(1);
        Viewing(self.clone())
    }

    pub fn presence(&self) -> Presence {
        self.end.holding.presence()
    }

    /// Nothing for a session that was made ahead of need.
    pub fn glance(&self) -> Option<Value> {
        let (revision, running) = (self.live().revision(), self.end.activity.running());
        if revision == 0 && running.is_none() {
            return None;
        }
        let has_browser = self.supervisor.side_channel().browser_is_open();
        let tab = if has_browser { self.live().tab.lock().clone() } else { Default::default() };
        let mut glance = json!({
            "url": tab.url,
            "dialog": tab.dialog,
            "wants_person": self.end.holding.wish(),
        });
        self.secrets().scrub_json(&mut glance);
        glance["session_id"] = json!(self.id);
        glance["revision"] = json!(revision);
        glance["has_browser"] = json!(has_browser);
        glance["taken_over"] = json!(self.end.holding.holder() == Holder::Person);
        glance["running"] = json!(running.map(|running| self.describe(&running)));
        glance.as_object_mut()?.retain(|_, value| !value.is_null());
        Some(glance)
    }

    fn describe(&self, running: &Running) -> Value {
        let call = &running.progress.call;
        let shown = |text: &str| {
            let plain = secrets::without_url_passwords(text);
            text::clip(&self.secrets().scrub(&plain), MAX_ARGUMENT_BYTES).into_owned()
        };
        let arguments = call.arguments.iter().take(MOST_ARGUMENTS).map(|(name, value)| {
            let value = match value {
                Value::String(text) if PLAIN_ARGUMENTS.contains(&name.as_str()) => {
                    json!(shown(text))
                }
                Value::Number(_) if ["time", "timeout", "index"].contains(&name.as_str()) => {
                    value.clone()
                }
                Value::Bool(_) | Value::Null => value.clone(),
                _ => json!(MASK),
            };
            (shown(name), value)
        });
        json!({
            "id": call.id.to_string(),
            "tool": shown(&call.tool),
            "arguments": Value::Object(arguments.collect()).to_string(),
            "since": running.since,
        })
    }

    /// The newest console entries that no plugin has taken yet.
    pub fn unread_console(&self) -> Vec<Value> {
        let items = self.supervisor.side_channel().unread_console();
        let entry = |item: Value| {
            let shown = |name: &str| {
                let text = self.secrets().scrub(item[name].as_str().unwrap_or_default());
                text::clip(&text, MAX_ENTRY_BYTES).into_owned()
            };
            json!({
                "level": item["level"],
                "text": shown("text"),
                "location": shown("location"),
                "stack": shown("stack"),
                "at": item["time"],
            })
        };
        items.iter().filter_map(|item| serde_json::from_str(item).ok()).map(entry).collect()
    }
}
