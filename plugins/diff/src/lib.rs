//! Answers an action with what it changed on the page, and offers `get_content`.

mod content;
mod effect;
mod glimpses;

#[cfg(test)]
mod tests;

use page_tree::{Layout, Tree};
use pwproxy_sdk::parts::{CHANGE, Look, Page, Screen, TREE};
use pwproxy_sdk::{Call, Next, NoConfig, Plugin, Reply, Result, hints, session};
use reply_budget::Budget;

use effect::Action;

/// A page at one moment.
#[derive(Clone)]
struct Snapshot {
    page: Page,
    tree: String,
    /// There is none for a snapshot of upstream's.
    screen: Option<Screen>,
}

impl Snapshot {
    fn on(reply: &Reply) -> Option<Self> {
        Some(Self { page: reply.get()?, tree: reply.part(TREE)?, screen: reply.get() })
    }

    /// With what is on the screen and what is not.
    fn parse(&self) -> Tree<'_> {
        let layout = self.screen.as_ref().map(|it| Layout {
            in_view: &it.in_view,
            covered: &it.covered,
            is_modal: it.is_modal,
        });
        Tree::parse(&self.tree).with_layout(layout)
    }

    /// Its tree or a part of that, for a change or a listing, in which the screen has no say.
    fn parse_whole<'a>(&self, text: &'a str) -> Tree<'a> {
        Tree::parse(text).with_layout(self.screen.as_ref().map(|_| Layout::default()))
    }
}

/// The snapshots are only a cache. Without `shown`, the next action is answered with a first view.
#[derive(Default)]
struct Diff {
    /// Whether history was asked for the page that an earlier instance showed.
    has_recalled: bool,
    /// The page as the agent last saw it.
    shown: Option<Snapshot>,
    /// A later one, of which the agent saw only a part.
    glimpsed: Option<Snapshot>,
    /// The page as it was before the dialog that is open now.
    beneath: Option<Snapshot>,
}

impl Plugin for Diff {
    type Config = NoConfig;

    fn new(_: NoConfig) -> Result<Self> {
        Ok(Self::default())
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        if call.tool() == "get_content" {
            let latest = self.glimpsed.as_ref().or(self.shown.as_ref());
            return Ok(content::read(&call, latest).unwrap_or_else(Reply::error));
        }
        if !std::mem::replace(&mut self.has_recalled, true) {
            self.shown = content::latest_stored().map(|(snapshot, _)| snapshot);
        }
        let reply = next.run(&call);
        let Some(now) = Snapshot::on(&reply) else { return Ok(reply) };
        if has_timed_out(&call) {
            // The agent got an error in place of this reply, so the next action gets a first view.
            (self.shown, self.glimpsed) = (None, Some(now));
            return Ok(reply);
        }
        let look = reply.get::<Look>();
        if look.as_ref().is_some_and(|look| *look != Look::default()) {
            self.glimpsed = Some(now);
            return Ok(reply);
        }
        if let Some(before) = self.shown.as_ref().filter(|_| look.is_none()) {
            let budget = Budget::of(&call);
            let room = if reply.text_size() > budget.reply.bytes as u64 {
                budget.half()
            } else {
                budget.beside(&reply.text())
            };
            let has_view = call.hint(hints::RENDERS_PAGE).is_some();
            let room = room.at_most(budget.preview_bytes);
            let action = Action {
                tool: call.tool(),
                failed: reply.is_error(),
                before,
                after: &now,
                room,
                has_view,
            };
            match action.effect(&mut self.beneath) {
                Some(change) if has_view => reply.set_part(CHANGE, &change),
                Some(change) => reply.append_text(&change),
                None => {}
            }
        }
        (self.shown, self.glimpsed) = (Some(now), None);
        Ok(reply)
    }
}

fn has_timed_out(call: &Call) -> bool {
    let deadline = call.deadline();
    deadline.is_some_and(|deadline: u64| deadline <= session::now())
}

pwproxy_sdk::export!(Diff);
