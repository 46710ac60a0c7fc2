//! Gathers entries that say the same, or the same but for numbers and ids.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pwproxy_sdk::history::ConsoleEntry;

use crate::level::Level;

/// Up to this many similar entries are each shown: among a few, the numbers are the news.
const MAX_UNFOLDED: usize = 5;

pub struct Group<'a> {
    pub first: &'a ConsoleEntry,
    /// The last that differs from the first, if the group is of similar entries.
    pub last: Option<&'a ConsoleEntry>,
    pub count: usize,
}

/// Identical entries together; the most severe first, and otherwise in the order of logging.
pub fn repeats<'a>(entries: impl Iterator<Item = &'a ConsoleEntry>) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut places = BTreeMap::new();
    for entry in entries {
        let key = (&entry.text, &entry.level, &entry.location, &entry.stack);
        let place = *places.entry(key).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.count += 1,
            None => groups.push(Group { first: entry, last: None, count: 1 }),
        }
    }
    groups.sort_by_key(|group| Reverse(Level::of(group.first)));
    groups
}

/// [`repeats`], with each long run of similar entries folded into its first.
pub fn near_repeats<'a>(entries: impl Iterator<Item = &'a ConsoleEntry>) -> Vec<Group<'a>> {
    let mut groups = repeats(entries);
    let mut similar: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (place, Group { first, .. }) in groups.iter().enumerate() {
        let key = (shape(&first.text), shape(&first.location), Level::of(first));
        similar.entry(key).or_default().push(place);
    }
    for places in similar.values().filter(|places| places.len() > MAX_UNFOLDED) {
        for &place in &places[1..] {
            groups[places[0]].count += std::mem::take(&mut groups[place].count);
            groups[places[0]].last = Some(groups[place].first);
        }
    }
    groups.retain(|group| group.count > 0);
    groups
}

/// The text with `#` for every word that holds a digit or could be part of a hexadecimal id.
fn shape(text: &str) -> String {
    let mut shape = String::with_capacity(text.len());
    for piece in text.split_inclusive(|it: char| !it.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|it: char| !it.is_ascii_alphanumeric());
        let varies = word.bytes().any(|byte| byte.is_ascii_digit())
            || (word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit()));
        shape.push_str(if varies { "#" } else { word });
        shape.push_str(&piece[word.len()..]);
    }
    shape
}

impl Group<'_> {
    /// How a line starts: `[error]`, `[error x3]` or `[info x900 similar]`. It stands before any
    /// text of the page, so that the page can claim neither a level nor a count.
    pub fn label(&self) -> String {
        let level = Level::of(self.first).name();
        match (self.count, self.last) {
            (1, _) => format!("[{level}]"),
            (count, None) => format!("[{level} x{count}]"),
            (count, Some(_)) => format!("[{level} x{count} similar]"),
        }
    }
}
