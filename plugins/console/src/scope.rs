//! Which stored entries a read is about.

use pwproxy_sdk::history::{self, ConsoleEntry, Entry};
use pwproxy_sdk::parts::{Page, Part};
use pwproxy_sdk::session;

/// On a reply without a [`Page`]: the name of the document that was current, or nothing if none was.
pub const DOCUMENT_PART: &str = "console-document@1";

pub struct Scope {
    session: String,
    /// Without one, every page of the session.
    document: Option<String>,
    /// The id and time of the last call that counts.
    end: Option<(String, u64)>,
}

impl Scope {
    pub fn whole_session() -> Self {
        Self { session: session::id(), document: None, end: None }
    }

    /// The page that is open, or else the last one that was.
    pub fn latest(open: Option<String>) -> Result<Self, String> {
        let document = match open {
            Some(document) => Some(document),
            None => history::recent(Some(Page::NAME), 1)?.first().map_or(Ok(None), document_of)?,
        };
        Ok(Self { document, ..Self::whole_session() })
    }

    /// The page of a stored call, as it was when the call ended.
    pub fn up_to(call: &Entry) -> Result<Self, String> {
        let end = Some((call.id(), call.time()));
        Ok(Self { session: call.session(), document: document_of(call)?, end })
    }

    pub fn has_document(&self, document: &str) -> bool {
        self.document.as_deref().is_none_or(|own| own == document)
    }

    pub fn entries(&self) -> Result<Vec<ConsoleEntry>, String> {
        let mut entries = history::console(&self.session, self.document.as_deref())?;
        if let Some((id, time)) = &self.end {
            entries.retain(|entry| entry.call == *id || entry.time <= *time);
        }
        Ok(entries)
    }
}

fn document_of(call: &Entry) -> Result<Option<String>, String> {
    match call.get::<Page>()? {
        Some(page) => Ok(Some(page.document)),
        None => Ok(call.part(DOCUMENT_PART)?.filter(|document| !document.is_empty())),
    }
}
