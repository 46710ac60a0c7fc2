//! Finds what `get_content` is to read.

use page_tree::Listing;
use pwproxy_sdk::history::{self, Entry};
use pwproxy_sdk::parts::{Look, Part, TREE};
use pwproxy_sdk::{Reply, Value};
use reply_budget::{Budget, readable};

use super::request::Request;
use crate::Snapshot;

#[allow(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Content {
    Page(Snapshot),
    /// Any other reply: its text, and its images and audio.
    Reply {
        text: String,
        media: Vec<Value>,
    },
}

pub struct Source {
    /// There is none if the page is known only from memory, because nothing stores it.
    pub entry: Option<Entry>,
    pub content: Content,
}

impl Source {
    /// `latest` is the last page that passed through this instance.
    pub fn find(
        request: &Request,
        budget: Budget,
        latest: Option<&Snapshot>,
    ) -> Result<Self, String> {
        if let Some(ref_id) = &request.ref_id {
            return Self::stored(
                history::get(ref_id.trim_start_matches("ref_id:").trim())?,
                request,
                budget,
            );
        }
        match (latest_stored(), latest) {
            // If they differ, history has stopped, as it does on a full disk.
            (Some((stored, entry)), _) if latest.is_none_or(|latest| latest.page.document == stored.page.document) => {
                Ok(Self { entry: Some(entry), content: Content::Page(stored) })
            }
            (_, Some(latest)) => Ok(Self { entry: None, content: Content::Page(latest.clone()) }),
            (_, None) => match newest(None) {
                Some(entry) => Self::stored(entry, request, budget),
                None => Err("There is nothing to read yet. Open a page or call a tool first, or give a ref_id.".into()),
            },
        }
    }

    /// A call can have both a result and a page. Its `ref_id` means the page, unless the result is
    /// so long that it may have been cut.
    fn stored(entry: Entry, request: &Request, budget: Budget) -> Result<Self, String> {
        let reply = entry.reply()?;
        let wants_page =
            request.target.is_some() || request.view.is_some_and(|view| view != Listing::Full);
        let page = Snapshot::on(&reply);
        let content = match page {
            Some(page) if wants_page || !has_long_result(&reply, budget) => Content::Page(page),
            _ => Content::Reply { text: readable(&reply), media: media(&reply) },
        };
        Ok(Self { entry: Some(entry), content })
    }

    pub fn has_long_result(&self, budget: Budget) -> bool {
        let reply = self
            .entry
            .as_ref()
            .filter(|_| matches!(self.content, Content::Page(_)))
            .and_then(|entry| entry.reply().ok());
        reply.is_some_and(|reply| has_long_result(&reply, budget))
    }

    pub fn ref_id(&self) -> Option<String> {
        self.entry.as_ref().map(Entry::ref_id)
    }
}

/// This session's latest page in history.
pub fn latest_stored() -> Option<(Snapshot, Entry)> {
    newest(Some(TREE)).and_then(|entry| Some((snapshot(&entry).ok()??, entry)))
}

fn newest(part: Option<&str>) -> Option<Entry> {
    history::recent(part, 1).ok()?.pop()
}

pub fn snapshot(entry: &Entry) -> Result<Option<Snapshot>, String> {
    let screen = entry.get()?;
    Ok(entry.get()?.zip(entry.part(TREE)?).map(|(page, tree)| Snapshot { page, tree, screen }))
}

fn has_long_result(reply: &Reply, budget: Budget) -> bool {
    let is_short = reply.blocks().iter().all(|block| block.kind == "text")
        && budget.half().holds(&reply.text());
    !is_short && !reply.has_part(Look::NAME)
}

fn media(reply: &Reply) -> Vec<Value> {
    let blocks = (0..)
        .zip(reply.blocks())
        .filter(|(_, block)| matches!(block.kind.as_str(), "image" | "audio"));
    blocks.filter_map(|(index, _)| reply.block(index)).collect()
}
