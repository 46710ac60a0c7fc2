//! The session's refs. Each is given out once, and stands for one thing in one document.

mod document;
mod frame;
mod saved;
mod upstream_ref;

use pwproxy_sdk::numbers;
use pwproxy_sdk::parts::Refusal;

pub use self::document::{Document, upstream_refs};
pub use self::frame::{Child, Edit, Frame};
pub use self::upstream_ref::UpstreamRef;

/// Refs are kept for this many tabs. Going back to an older one gives its elements new refs.
const MAX_DOCUMENTS: usize = 6;

/// One of the reader's nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub frame: u32,
    pub instance: String,
    pub id: u64,
}

/// What a ref stands for on the browser's side.
#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    Reader(Node),
    Upstream(UpstreamRef),
}

#[derive(Default)]
pub struct Refs {
    /// The least number of the next ref. It is unknown until the store has been read.
    next: Option<u64>,
    /// The latest last.
    documents: Vec<Document>,
    is_unsaved: bool,
}

impl Refs {
    fn next(&mut self) -> u64 {
        *self.next.get_or_insert_with(|| {
            self.documents.extend(saved::load_document());
            saved::load_next()
        })
    }

    pub fn latest(&mut self) -> Option<&Document> {
        self.next();
        self.documents.last()
    }

    /// Makes the document of this name the latest.
    pub fn enter(&mut self, name: &str, tabs: usize) {
        if self.latest().is_some_and(|it| it.name == name) {
            return;
        }
        let place = self.documents.iter().position(|it| it.name == name);
        let document = place.map_or_else(|| Document::new(name), |it| self.documents.remove(it));
        let others = if tabs > 1 { MAX_DOCUMENTS - 1 } else { 0 };
        self.documents.drain(..self.documents.len().saturating_sub(others));
        self.documents.push(document);
        self.is_unsaved = true;
    }

    fn entered(&mut self) -> &mut Document {
        self.documents.last_mut().expect("a document has been entered")
    }

    /// The first of so many new numbers.
    fn take(&mut self, count: u64) -> u64 {
        let first = numbers::take(count as u32, self.next());
        self.next = Some(first + count);
        saved::save_next(first + count);
        self.entered().issue(first..first + count);
        self.is_unsaved = true;
        first
    }

    /// A frame of the latest document, with numbers for all the ids that its reader has given out.
    pub fn frame(&mut self, number: u32, instance: &str, highest_id: u64) -> &mut Frame {
        let known = self.entered().frames.remove(&number).filter(|it| it.instance == instance);
        let mut frame = known.unwrap_or_else(|| Frame::new(instance));
        if let Some(count @ 1..) = highest_id.checked_sub(frame.highest_id()) {
            frame.extend(self.take(count), count);
        }
        self.entered().frames.entry(number).or_insert(frame)
    }

    /// Ends a look through the reader.
    pub fn assemble(&mut self, has_answered: impl Fn(u32) -> bool) -> &Document {
        self.entered().assemble(has_answered);
        self.save()
    }

    /// Takes in a snapshot of upstream's.
    pub fn adopt(&mut self, name: &str, snapshot: &str, tabs: usize) {
        self.enter(name, tabs);
        let unknown = self.entered().unknown_in(snapshot);
        if !unknown.is_empty() {
            let first = self.take(unknown.len() as u64);
            self.entered().upstreams.extend(unknown.into_iter().zip(first..));
        }
        self.entered().adopt(snapshot);
        self.save();
    }

    fn save(&mut self) -> &Document {
        if std::mem::take(&mut self.is_unsaved) {
            saved::save_document(self.entered());
        }
        self.entered()
    }

    /// The tree of the latest document.
    pub fn tree(&self) -> &str {
        self.documents.last().map_or("", Document::tree)
    }

    /// The document that a ref was given out for, and what it stands for there.
    pub fn find(&mut self, reference: &str) -> Result<(&str, Element), Refusal> {
        let next = self.next();
        let number =
            number(reference).filter(|it| (1..next).contains(it)).ok_or(Refusal::Invalid)?;
        let document =
            self.documents.iter().find(|it| it.has_issued(number)).ok_or(Refusal::Elsewhere)?;
        let of_reader = document.frames.iter().find_map(|(&frame, it)| {
            Some(Element::Reader(Node { frame, id: it.id(number)?, instance: it.instance.clone() }))
        });
        let of_upstream =
            || Some(Element::Upstream(*document.upstreams.iter().find(|it| *it.1 == number)?.0));
        Ok((&document.name, of_reader.or_else(of_upstream).ok_or(Refusal::Stale)?))
    }

    /// Our ref for an element of the latest document.
    pub fn ours(&self, element: &Element) -> Option<String> {
        let document = self.documents.last()?;
        let number = match element {
            Element::Upstream(upstream) => *document.upstreams.get(upstream)?,
            Element::Reader(Node { frame, instance, id }) => {
                document.frames.get(frame).filter(|it| it.instance == *instance)?.number(*id)?
            }
        };
        Some(format!("e{number}"))
    }

    pub fn forget_documents(&mut self) {
        self.next();
        self.documents.clear();
        saved::forget_document();
    }
}

pub fn number(reference: &str) -> Option<u64> {
    reference.strip_prefix('e').filter(|it| !it.starts_with('0'))?.parse().ok()
}
