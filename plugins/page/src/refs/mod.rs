//! The session's refs. Each is given out once, and stands for one thing in one document.

mod document;
mod saved;
mod upstream_ref;

use element_identity::Acted;
use pwproxy_sdk::parts::Refusal;

use self::document::Document;
pub use self::upstream_ref::UpstreamRef;

/// Refs are kept for this many tabs. Going back to an older one gives its elements new refs.
const MAX_DOCUMENTS: usize = 6;

#[derive(Default)]
pub struct Refs {
    /// The number of the next ref. It is unknown until the store has been read.
    next: Option<u64>,
    /// The latest last.
    documents: Vec<Document>,
    acted: Acted,
}

impl Refs {
    fn next(&mut self) -> u64 {
        *self.next.get_or_insert_with(|| {
            self.documents.extend(saved::load_document());
            saved::load_next()
        })
    }

    /// Takes in a new snapshot, and gives it back with our refs in place of upstream's.
    pub fn adopt(&mut self, name: &str, snapshot: &str, tabs: usize) -> &str {
        let first = self.next();
        let place = self.documents.iter().position(|it| it.name == name);
        let is_latest = place.is_some_and(|it| it + 1 == self.documents.len());
        let mut document =
            place.map_or_else(|| Document::new(name), |it| self.documents.remove(it));

        let mut next = first;
        if document.adopt(snapshot, &std::mem::take(&mut self.acted), &mut next) || !is_latest {
            saved::save_document(&document);
        }
        if next != first {
            self.next = Some(next);
            saved::save_next(next);
        }
        let others = if tabs > 1 { MAX_DOCUMENTS - 1 } else { 0 };
        self.documents.drain(..self.documents.len().saturating_sub(others));
        self.documents.push(document);
        self.tree(name).unwrap_or_default()
    }

    /// The latest tree, if it is of this document.
    pub fn tree(&self, name: &str) -> Option<&str> {
        self.documents.last().filter(|it| it.name == name)?.tree.as_deref()
    }

    /// Upstream's ref for one of ours, while the current tab shows the document of this name.
    pub fn upstream(
        &mut self,
        name: Option<&str>,
        reference: &str,
    ) -> Result<UpstreamRef, Refusal> {
        let next = self.next();
        let number =
            number(reference).filter(|it| (1..next).contains(it)).ok_or(Refusal::Invalid)?;
        let document = self.documents.iter().find(|it| Some(&*it.name) == name);
        let document = document.filter(|it| it.has_issued(number)).ok_or(Refusal::Elsewhere)?;
        document.upstream(number).ok_or(Refusal::Stale)
    }

    /// Our ref for one of upstream's in the latest snapshot.
    pub fn ours(&self, upstream: UpstreamRef) -> Option<String> {
        Some(format!("e{}", self.documents.last()?.live.get(&upstream)?))
    }

    /// Notes an action, so that its effect on its own row is not taken for another row.
    pub fn note_action(&mut self, tool: &str, references: impl Iterator<Item = String>) {
        self.acted.on.extend(references);
        self.acted.on_focus |= matches!(
            tool.trim_start_matches("browser_"),
            "press_key"
                | "press_sequentially"
                | "keydown"
                | "keyup"
                | "handle_dialog"
                | "file_upload"
        );
    }

    pub fn forget_documents(&mut self) {
        self.next();
        self.documents.clear();
        saved::forget_document();
    }
}

fn number(reference: &str) -> Option<u64> {
    reference.strip_prefix('e').filter(|it| !it.starts_with('0'))?.parse().ok()
}
