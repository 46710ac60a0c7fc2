//! The first call after a person had the browser. It was written for a page that may be gone.

use std::sync::Arc;

use serde_json::json;

use super::Worker;
use crate::chain::{Call, Chain, JsonObject, Reply, Turn};
use crate::session::ask_person;
use crate::text;

/// These name nothing on the old page, and show the new one.
const SAFE_TOOLS: [&str; 3] = ["browser_snapshot", "browser_navigate", "browser_wait_for"];

/// In seconds.
const PAUSE: f64 = 0.001;

impl Worker {
    /// An agent that goes on acting no longer waits for anybody.
    pub(super) fn withdraw_wish(&self, call: &Call) {
        let only_waits = ["browser_snapshot", "browser_wait_for"].contains(&&*call.tool);
        if !only_waits && !ask_person::is_called_by(call) {
            self.end.holding.set_wish(None);
        }
    }

    /// Runs the call, unless a person has used the browser since the agent last saw it.
    pub(super) async fn run_or_show(&self, chain: &Chain, call: Call, turn: &Arc<Turn>) -> Reply {
        let holding = &self.end.holding;
        let reply = match holding.news().is_none() || SAFE_TOOLS.contains(&&*call.tool) {
            true => self.run_to_end(chain, call, turn).await,
            false => self.show_changes(chain, call, turn).await,
        };
        // News that came during the call was its reply, unless the plugins never got the browser back.
        if holding.is_working() && !turn.is_abandoned() {
            holding.clear_news();
        }
        reply
    }

    async fn show_changes(&self, chain: &Chain, call: Call, turn: &Arc<Turn>) -> Reply {
        let look = async |tool, arguments| {
            let look = Call { hints: call.hints.clone(), ..call.derive(tool, arguments) };
            self.run_to_end(chain, look, turn).await
        };
        // A pause is answered with what has changed, and none of that counts as the agent's doing.
        let pause = JsonObject::from_iter([("time".into(), json!(PAUSE))]);
        let mut reply = look("browser_wait_for", pause).await;
        if reply.is_error {
            reply = look("browser_snapshot", JsonObject::new()).await;
        }
        reply.set_text(&reply.text().replacen(&format!("Waited for {PAUSE} seconds\n"), "", 1));
        reply.is_error |= !ask_person::is_called_by(&call);
        reply
    }

    /// What to say in front of that reply.
    pub(super) fn news_of_person(&self, call: &Call) -> Option<String> {
        let news = self.end.holding.news()?;
        if SAFE_TOOLS.contains(&&*call.tool) || ask_person::is_called_by(call) {
            return Some(news.into());
        }
        let tool = text::clip(&call.tool, 60);
        Some(format!("{news} {tool} did not run. Call it again if it still fits the page."))
    }
}
