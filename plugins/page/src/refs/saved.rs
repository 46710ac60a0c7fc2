//! What refs need in order to outlive the plugin: the counter, and the last document's table.
//!
//! No page text is stored here. A store that fails costs refs, and never the call.

use pwproxy_sdk::kv::{self, Scope};
use pwproxy_sdk::parts::{Page, TREE};
use pwproxy_sdk::{history, log, session};
use serde::{Deserialize, Serialize};

use super::UpstreamRef;
use super::document::Document;
use super::upstream_ref::Frame;

const NEXT: &str = "next-ref@1";
const DOCUMENT: &str = "document@1";

#[derive(Serialize, Deserialize)]
struct Table {
    name: String,
    issued: Vec<(u64, u64)>,
    /// Refs mostly count up side by side, so they are stored as runs.
    runs: Vec<Run>,
}

/// Upstream's frame and first element, our first number, and the length.
#[derive(Serialize, Deserialize)]
struct Run(Frame, u32, u64, u32);

pub fn load_next() -> u64 {
    kv::load(Scope::Session, NEXT).map_or_else(
        |reason| {
            log::warn(format!("the ref counter cannot be read: {reason}"));
            // The clock is ahead of any number that a session can have reached.
            session::now() / 100 + 1
        },
        |next| next.unwrap_or(1),
    )
}

pub fn save_next(next: u64) {
    save(NEXT, &next);
}

pub fn load_document() -> Option<Document> {
    let table: Table = kv::load(Scope::Session, DOCUMENT).ok()??;
    let mut document = Document::new(&table.name);
    document.issued = table.issued.into_iter().map(|(start, end)| start..end).collect();
    for Run(frame, element, number, length) in table.runs {
        let refs =
            (element..element.checked_add(length)?).map(|element| UpstreamRef { frame, element });
        document.live.extend(refs.zip(number..));
    }
    Some(document)
}

pub fn save_document(document: &Document) {
    let mut runs: Vec<Run> = Vec::new();
    let mut live: Vec<_> = document.live.iter().map(|(&it, &number)| (it, number)).collect();
    live.sort_unstable_by_key(|it| it.0);
    for (UpstreamRef { frame, element }, number) in live {
        match runs.last_mut() {
            Some(run)
                if (run.0, run.1 + run.3, run.2 + u64::from(run.3)) == (frame, element, number) =>
            {
                run.3 += 1
            }
            _ => runs.push(Run(frame, element, number, 1)),
        }
    }
    let issued = document.issued.iter().map(|it| (it.start, it.end)).collect();
    if !save(DOCUMENT, &Table { name: document.name.clone(), issued, runs }) {
        // An older table would bring retired refs back.
        forget_document();
    }
}

pub fn forget_document() {
    _ = kv::delete(Scope::Session, DOCUMENT);
}

/// The last tree in history, if it is of this document.
pub fn last_tree(name: &str) -> Option<String> {
    let entry = history::recent(Some(TREE), 1).ok()?.pop()?;
    entry.get::<Page>().ok()?.filter(|page| page.document == name)?;
    entry.part(TREE).ok()?
}

fn save(key: &str, value: &impl Serialize) -> bool {
    kv::save(Scope::Session, key, value)
        .inspect_err(|reason| log::warn(format!("{key} is not saved: {reason}")))
        .is_ok()
}
