//! Which values are masked, and for how long. The set stays small however long the proxy runs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Weak};

use aho_corasick::{AhoCorasick, MatchKind};

use super::forms::encoded_forms;
use super::{MASK, Patterns};

const LONGEST_VALUE: usize = 16 << 10;
const MOST_LEARNED_BYTES: usize = 128 << 10;

/// Keeps values masked. Once it is dropped, they go when the next value is added.
#[derive(Default)]
#[must_use]
pub struct Masking(Arc<()>);

#[derive(Clone)]
pub enum Retention {
    /// From the user's settings.
    Configured,
    /// From a page or a plugin.
    Learned,
    /// For as long as a [`Masking`] lives.
    Held(Weak<()>),
}

#[derive(Clone, Default)]
pub struct Known {
    values: Vec<(String, Retention)>,
    matcher: Option<AhoCorasick>,
    /// By the plugin that set them.
    pub patterns: BTreeMap<Arc<str>, Patterns>,
}

impl Masking {
    pub(super) fn retention(&self) -> Retention {
        Retention::Held(Arc::downgrade(&self.0))
    }
}

impl Known {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn find_in(&self, text: &str) -> Vec<Range<usize>> {
        let values =
            self.matcher.iter().flat_map(|it| it.find_iter(text)).map(|found| found.range());
        values.chain(self.patterns.values().flat_map(|patterns| patterns.find_in(text))).collect()
    }

    pub fn add(&mut self, value: &str, retention: Retention) -> Result<(), String> {
        let covers = |(known, kept): &(String, Retention)| {
            known == value
                && matches!(
                    (kept, &retention),
                    (Retention::Configured, _) | (Retention::Learned, Retention::Learned)
                )
        };
        if MASK.contains(value) || self.values.iter().any(covers) {
            return Ok(());
        }
        if value.len() > LONGEST_VALUE {
            return Err("a secret is at most 16 KiB".into());
        }
        self.values.push((value.into(), retention));
        self.make_room();
        let forms: BTreeSet<_> =
            self.values.iter().flat_map(|(value, _)| encoded_forms(value)).collect();
        let built = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(forms);
        self.matcher = Some(built.map_err(|error| error.to_string())?);
        Ok(())
    }

    /// A page can offer passwords without end. Real ones are short, so the longest go first.
    fn make_room(&mut self) {
        self.values.sort_by_key(|(value, _)| value.len());
        let mut learned_bytes = 0;
        self.values.retain(|(value, retention)| match retention {
            Retention::Configured => true,
            Retention::Held(masking) => masking.strong_count() > 0,
            Retention::Learned => {
                learned_bytes += value.len();
                learned_bytes <= MOST_LEARNED_BYTES
            }
        });
    }
}
