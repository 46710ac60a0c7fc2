//! What a Grid's `/status` says of its nodes.

use serde_json::Value;

pub struct Nodes(pub Vec<Value>);

/// Whether a Grid can start one kind of browser now.
pub enum Room {
    Free,
    /// With the number of sessions that it can have at once.
    Full(usize),
    /// No node that takes new sessions has that browser.
    NoNode,
}

fn slots(node: &Value) -> impl Iterator<Item = &Value> {
    node["slots"].as_array().into_iter().flatten()
}

impl Nodes {
    pub fn room_for(&self, browser: &Value) -> Room {
        let (mut total, is_free) = (0, |slot: &&Value| slot["session"].is_null());
        // A draining node finishes its sessions and takes no more.
        for node in self.0.iter().filter(|node| node["availability"] == "UP") {
            let fitting = || slots(node).filter(|it| it["stereotype"]["browserName"] == *browser);
            // A node with several browsers has more slots than it may use at once.
            let most = node["maxSessions"].as_u64().map_or(usize::MAX, |most| most as usize);
            let in_use = slots(node).filter(|slot| !is_free(slot)).count();
            if in_use < most && fitting().any(|slot| is_free(&slot)) {
                return Room::Free;
            }
            total += fitting().count().min(most);
        }
        if total == 0 { Room::NoNode } else { Room::Full(total) }
    }

    /// The ids of the sessions that have this `se:name`.
    pub fn sessions_named(&self, name: &str) -> Vec<&str> {
        let reachable = self.0.iter().filter(|node| node["availability"] != "DOWN");
        let sessions = reachable.flat_map(slots).map(|slot| &slot["session"]);
        let named = sessions.filter(|session| session["capabilities"]["se:name"] == name);
        named.filter_map(|session| session["sessionId"].as_str()).collect()
    }
}
