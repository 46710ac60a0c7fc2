//! Recent trees, which say what a ref stood for.

use std::collections::VecDeque;
use std::rc::Rc;

use page_tree::line_with_ref;
use pwproxy_sdk::parts::{Page, Part, Screen, TREE};
use pwproxy_sdk::{Reply, history};

/// Older trees than fit in these limits are read from history.
const MAX_KEPT: usize = 64;
const MAX_KEPT_BYTES: usize = 3 << 20;
const MAX_FROM_HISTORY: u32 = 20;

pub struct SeenPage {
    pub page: Page,
    pub tree: String,
    /// Otherwise it is upstream's snapshot.
    pub is_by_reader: bool,
    /// Whether the agent was told of it, or knows of it as the effect of its own call.
    pub is_told: bool,
}

#[derive(Default)]
pub struct SeenPages {
    /// The latest first.
    kept: VecDeque<Rc<SeenPage>>,
    /// Whether an action has run that no tree has followed yet.
    has_acted_blind: bool,
}

impl SeenPage {
    /// The line of each place where the tree has this text.
    pub fn lines_with<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a str> {
        self.tree.match_indices(text).filter_map(|(at, _)| {
            let start = self.tree[..at].rfind('\n').map_or(0, |it| it + 1);
            self.tree[start..].lines().next()
        })
    }

    pub fn shows(&self, reference: &str) -> bool {
        line_with_ref(&self.tree, reference).is_some()
    }
}

impl SeenPages {
    pub fn latest(&self) -> Option<Rc<SeenPage>> {
        self.kept.front().cloned()
    }

    /// Keeps the page on a reply, if it has one.
    pub fn note(&mut self, reply: &Reply, is_told: bool) -> Option<Rc<SeenPage>> {
        let page = reply.get::<Page>()?;
        let Some(tree) = reply.part(TREE) else {
            self.has_acted_blind = true;
            return None;
        };
        let mut is_told = std::mem::take(&mut self.has_acted_blind) || is_told;
        if let Some(same) =
            self.kept.pop_front_if(|latest| latest.page == page && latest.tree == tree)
        {
            is_told |= same.is_told;
        }
        self.kept.push_front(Rc::new(SeenPage {
            page,
            tree,
            is_by_reader: reply.has_part(Screen::NAME),
            is_told,
        }));
        let mut bytes = 0;
        let fitting = self.kept.iter().take(MAX_KEPT).take_while(|it| {
            bytes += it.tree.len();
            bytes <= MAX_KEPT_BYTES
        });
        // The one before the latest is what the agent saw, however large it is.
        self.kept.truncate(fitting.count().max(2));
        self.latest()
    }

    /// The last tree that the agent was told of with this ref, or failing that any. History is searched
    /// only within the current document.
    pub fn last_with(&self, reference: &str, document: &str) -> Option<Rc<SeenPage>> {
        let entries = std::iter::once_with(|| history::recent(Some(TREE), MAX_FROM_HISTORY));
        let stored = entries.flatten().flatten().filter_map(|entry| {
            let page = entry.get::<Page>().ok()?.filter(|it| it.document == document)?;
            Some(Rc::new(SeenPage {
                page,
                tree: entry.part(TREE).ok()??,
                is_by_reader: false,
                is_told: true,
            }))
        });
        let kept =
            |is_told: bool| self.kept.iter().filter(move |it| it.is_told == is_told).cloned();
        kept(true).chain(stored).chain(kept(false)).find(|it| it.shows(reference))
    }
}
