//! What refs need in order to outlive the plugin: the counter, and the last document's table.
//!
//! A store that fails costs refs, and never the call.

use pwproxy_sdk::kv::{self, Scope};
use pwproxy_sdk::{log, session};
use serde::Serialize;

use super::Document;

const NEXT: &str = "next-ref@1";
const DOCUMENT: &str = "document@2";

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
    kv::load(Scope::Session, DOCUMENT).ok()?
}

pub fn save_document(document: &Document) {
    if !save(DOCUMENT, document) {
        // An older table would give the newer nodes a second ref each.
        forget_document();
    }
}

pub fn forget_document() {
    _ = kv::delete(Scope::Session, DOCUMENT);
}

fn save(key: &str, value: &impl Serialize) -> bool {
    kv::save(Scope::Session, key, value)
        .inspect_err(|reason| log::warn(format!("{key} is not saved: {reason}")))
        .is_ok()
}

/// Upstream's refs and ours mostly count up side by side, so they are stored as runs.
pub mod runs {
    use rustc_hash::FxHashMap;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::refs::UpstreamRef;

    type Numbers = FxHashMap<UpstreamRef, u64>;

    /// Upstream's frame and first element, our first number, and the length.
    type Run = (Option<u32>, u32, u64, u32);

    pub fn serialize<S: Serializer>(numbers: &Numbers, out: S) -> Result<S::Ok, S::Error> {
        let mut runs: Vec<Run> = Vec::new();
        let mut all: Vec<_> = numbers.iter().map(|(&it, &number)| (it, number)).collect();
        all.sort_unstable();
        for (UpstreamRef { frame, element }, number) in all {
            match runs.last_mut() {
                Some(run)
                    if (run.0, run.1 + run.3, run.2 + u64::from(run.3))
                        == (frame, element, number) =>
                {
                    run.3 += 1
                }
                _ => runs.push((frame, element, number, 1)),
            }
        }
        runs.serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Numbers, D::Error> {
        let spread = |(frame, first, number, length): Run| {
            (first..first.saturating_add(length))
                .map(move |element| UpstreamRef { frame, element })
                .zip(number..)
        };
        Ok(Vec::<Run>::deserialize(from)?.into_iter().flat_map(spread).collect())
    }
}
