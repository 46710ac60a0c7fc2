//! Recent snapshots, which say what a ref stood for.

use std::collections::VecDeque;
use std::rc::Rc;

use page_tree::ref_span;
use pwproxy_sdk::parts::{Freshness, Page, TREE};
use pwproxy_sdk::{Reply, browser, history};

/// Older trees than fit in these limits are read from history.
const MAX_KEPT: usize = 64;
const MAX_KEPT_BYTES: usize = 3 << 20;
const MAX_FROM_HISTORY: u32 = 50;
const MAX_SEARCHED_BYTES: usize = 16 << 20;

#[derive(PartialEq)]
pub struct Sighting {
    pub page: Page,
    pub tree: String,
}

#[derive(Default)]
pub struct Sightings {
    /// The latest first.
    kept: VecDeque<Rc<Sighting>>,
    /// The latest holds while the browser gives this token.
    token: Option<String>,
}

impl Sighting {
    /// The line of each place where the tree has this text.
    pub fn lines_with<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a str> {
        self.tree.match_indices(text).filter_map(|(at, _)| {
            let start = self.tree[..at].rfind('\n').map_or(0, |it| it + 1);
            self.tree[start..].lines().next()
        })
    }

    fn shows(&self, reference: &str) -> bool {
        self.lines_with(&format!("[ref={reference}]"))
            .any(|line| ref_span(line).is_some_and(|span| line[span] == *reference))
    }
}

impl Sightings {
    /// Keeps the page on a reply, if it has one.
    pub fn note(&mut self, reply: &Reply) -> Option<Rc<Sighting>> {
        self.token = None;
        let sighting = Sighting { page: reply.get()?, tree: reply.part(TREE)? };
        self.token = reply.get::<Freshness>().map(|it| it.token);
        if self.kept.front().is_none_or(|latest| **latest != sighting) {
            self.kept.push_front(Rc::new(sighting));
            let mut bytes = 0;
            let fitting = self.kept.iter().take(MAX_KEPT).take_while(|it| {
                bytes += it.tree.len();
                bytes <= MAX_KEPT_BYTES
            });
            // The one before the latest is what the agent saw, however large it is.
            self.kept.truncate(fitting.count().max(2));
        }
        self.kept.front().cloned()
    }

    pub fn if_unchanged(&self) -> Option<Rc<Sighting>> {
        let token = self.token.as_ref()?;
        self.kept
            .front()
            .cloned()
            .filter(|_| browser::changes().is_ok_and(|now| now.as_ref() == Some(token)))
    }

    /// Makes the next look a real one.
    pub fn doubt(&mut self) {
        self.token = None;
    }

    /// The last snapshot that had this ref, and those since. History is searched only within the
    /// current document.
    pub fn since(
        &self,
        reference: &str,
        document: &str,
    ) -> Option<(Rc<Sighting>, Vec<Rc<Sighting>>)> {
        let entries = std::iter::once_with(|| history::recent(Some(TREE), MAX_FROM_HISTORY));
        let stored = entries.flatten().flatten().filter_map(|entry| {
            let page = entry.get::<Page>().ok()?.filter(|it| it.document == document)?;
            Some(Rc::new(Sighting { page, tree: entry.part(TREE).ok()?? }))
        });
        let mut later: Vec<Rc<Sighting>> = Vec::new();
        let mut bytes = 0;
        for sighting in self.kept.iter().skip(1).cloned().chain(stored) {
            if sighting.shows(reference) {
                return Some((sighting, later));
            }
            if sighting.page.document == document && !later.contains(&sighting) {
                bytes += sighting.tree.len();
                later.push(sighting);
            }
            if bytes > MAX_SEARCHED_BYTES {
                break;
            }
        }
        None
    }
}
