//! Recent snapshots, which say what a ref stood for.

use std::collections::VecDeque;
use std::rc::Rc;

use page_tree::ref_span;
use pwproxy_sdk::parts::{Freshness, Page, TREE, Targets};
use pwproxy_sdk::{Reply, browser, history};

/// Older trees than fit in these limits are read from history.
const MAX_KEPT: usize = 64;
const MAX_KEPT_BYTES: usize = 3 << 20;
const MAX_FROM_HISTORY: u32 = 50;
const MAX_SEARCHED_BYTES: usize = 16 << 20;

pub struct Sighting {
    pub page: Page,
    pub tree: String,
    /// The refs named by the action that led to it.
    pub acted_on: Vec<String>,
}

#[derive(Default)]
pub struct Sightings {
    /// The latest first.
    kept: VecDeque<Rc<Sighting>>,
    /// The latest holds while the browser gives this token.
    token: Option<String>,
    /// The refs named by actions that no snapshot has followed yet.
    acted_on: Vec<String>,
}

impl PartialEq for Sighting {
    fn eq(&self, other: &Self) -> bool {
        self.page == other.page && self.tree == other.tree
    }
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
    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Keeps the page on a reply, if it has one.
    pub fn note(&mut self, reply: &Reply, acted_on: Vec<String>) -> Option<Rc<Sighting>> {
        self.token = None;
        self.acted_on.extend(acted_on);
        let (page, tree) = (reply.get()?, reply.part(TREE)?);
        let sighting = Sighting { page, tree, acted_on: std::mem::take(&mut self.acted_on) };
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

    /// The latest, if the page has not changed since. Otherwise its token now, if it was asked.
    pub fn if_unchanged(&self) -> Result<Rc<Sighting>, Option<String>> {
        let (known, latest) = self.token.as_ref().zip(self.kept.front()).ok_or(None)?;
        let now = browser::changes().ok().flatten();
        if now.as_ref() == Some(known) { Ok(latest.clone()) } else { Err(now) }
    }

    /// Makes the next look a real one.
    pub fn doubt(&mut self) {
        self.token = None;
    }

    /// The last snapshot that had this ref, and those since, the latest first, but for the current
    /// one. History is searched only within the current document.
    pub fn since(
        &self,
        reference: &str,
        document: &str,
    ) -> Option<(Rc<Sighting>, Vec<Rc<Sighting>>)> {
        let entries = std::iter::once_with(|| history::recent(Some(TREE), MAX_FROM_HISTORY));
        let stored = entries.flatten().flatten().filter_map(|entry| {
            let page = entry.get::<Page>().ok()?.filter(|it| it.document == document)?;
            let targets = entry.get::<Targets>().ok()?.unwrap_or_default().targets;
            let acted_on = targets.into_iter().map(|it| it.reference).collect();
            Some(Rc::new(Sighting { page, tree: entry.part(TREE).ok()??, acted_on }))
        });
        let mut later: Vec<Rc<Sighting>> = Vec::new();
        let mut bytes = 0;
        for sighting in self.kept.iter().skip(1).cloned().chain(stored) {
            if sighting.shows(reference) {
                return Some((sighting, later));
            }
            let is_known = later.contains(&sighting) || self.kept.front() == Some(&sighting);
            if sighting.page.document == document && !is_known {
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
