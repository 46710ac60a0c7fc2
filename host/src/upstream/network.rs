//! The network rules' line to the entry, which enforces them in `side-channel/network`.

use std::sync::OnceLock;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::side_channel::notification;
use crate::chain::Verdict;
use crate::framing::LineWriter;

type Listener = Box<dyn Fn(Caught, Release) + Send + Sync>;

#[derive(Default)]
pub struct NetworkLine {
    state: Mutex<State>,
    listener: OnceLock<Listener>,
}

#[derive(Default)]
struct State {
    /// Each as `{owner, rules}`. They outlive every browser and entry of the session.
    lists: Vec<Value>,
    entry: Option<LineWriter>,
    expects_rules: bool,
}

/// A request that a rule has caught. With the verdict `allow`, it is one whose server cannot be reached.
#[derive(Deserialize)]
pub struct Caught {
    pub verdict: Verdict,
    pub owner: String,
    pub reason: String,
    pub method: String,
    pub url: String,
    /// For one that is held: its number, the page that sent it, the start of its body, and a digest of it all.
    #[serde(default)]
    id: u64,
    #[serde(default)]
    pub page: String,
    #[serde(default)]
    pub body: String,
    #[serde(default)]
    pub digest: String,
}

/// Ends a hold.
pub struct Release {
    id: u64,
    entry: LineWriter,
}

impl Release {
    pub fn send(self, is_allowed: bool) {
        let _ = self
            .entry
            .send(&notification("release", json!({ "id": self.id, "allow": is_allowed })));
    }
}

impl NetworkLine {
    pub fn listen(&self, listener: impl Fn(Caught, Release) + Send + Sync + 'static) {
        self.listener.get_or_init(|| Box::new(listener));
    }

    pub fn set_rules(&self, lists: Vec<Value>) {
        let state = &mut *self.state.lock();
        if state.lists != lists {
            state.lists = lists;
            state.send();
        }
    }

    /// A plugin may set some at the first call.
    pub fn expect_rules(&self) {
        self.state.lock().expects_rules = true;
    }

    /// Whether a browser that is started now would likely be of the wrong kind.
    pub(super) fn awaits_rules(&self) -> bool {
        let state = self.state.lock();
        state.expects_rules && state.lists.is_empty()
    }

    pub(super) fn has_rules(&self) -> bool {
        !self.state.lock().lists.is_empty()
    }

    /// Must come before all else that is sent on a new connection.
    pub(super) fn attach(&self, entry: &LineWriter) {
        let state = &mut *self.state.lock();
        state.entry = Some(entry.clone());
        state.send();
    }

    pub(super) fn detach(&self) {
        self.state.lock().entry = None;
    }

    pub(super) fn receive(&self, item: &str, entry: &LineWriter) {
        match (serde_json::from_str::<Caught>(item), self.listener.get()) {
            (Ok(caught), Some(listener)) => {
                let release = Release { id: caught.id, entry: entry.clone() };
                listener(caught, release);
            }
            _ => tracing::warn!("the side channel reported a request that cannot be read"),
        }
    }
}

impl State {
    fn send(&self) {
        if let Some(entry) = &self.entry {
            let _ = entry.send(&notification("rules", json!({ "lists": self.lists })));
        }
    }
}
