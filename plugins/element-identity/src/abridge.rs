//! Two snapshots without the long runs of rows in which nothing happened, so that comparing a large
//! table costs about as much as its change.
//!
//! A row is left out only if both snapshots have it to the letter, refs included, between the same
//! two such rows, and no other row looks like it. It is then the same row, unless a title above it
//! has changed, and in that case the first row of its run, which stays, is displaced too.

use std::ops::Range;

use page_tree::ref_span;
use page_tree::scan::{is_same_text, split_at_first, whole_lines};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const SHORTEST_RUN: usize = 50;
/// A larger row is a layout, and the rows inside it are the records.
const MAX_ROW_BYTES: usize = 4_096;

pub struct Abridged<'a> {
    pub before: String,
    pub after: String,
    /// The first row of each run, and the rows that were left out after it.
    runs: Vec<(&'a str, &'a str)>,
}

struct Row {
    span: Range<usize>,
    /// Whether it comes right after the row before it, as its sibling.
    follows: bool,
    hash: u64,
}

impl<'a> Abridged<'a> {
    pub fn new(before: &str, after: &'a str) -> Self {
        Self::with_runs_from(SHORTEST_RUN, before, after)
    }

    pub(crate) fn with_runs_from(shortest: usize, before: &str, after: &'a str) -> Self {
        let (old, new) = (rows(before), rows(after));
        let places = steady_places((before, &old), (after, &new));
        let continues = |&one: &usize, &next: &usize| match (places[one], places[next]) {
            (Some(was), Some(then)) => then == was + 1 && old[then].follows && new[next].follows,
            _ => false,
        };
        let indexes: Vec<usize> = (0..new.len()).collect();
        let (mut old_cuts, mut new_cuts, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        for run in indexes.chunk_by(continues).filter(|run| run.len() >= shortest) {
            let (first, last) = (run[0], run[run.len() - 1]);
            let (Some(old_first), Some(old_last)) = (places[first], places[last]) else { continue };
            let cut = new[first].span.end..new[last].span.start;
            old_cuts.push(old[old_first].span.end..old[old_last].span.start);
            runs.push((&after[new[first].span.clone()], &after[cut.clone()]));
            new_cuts.push(cut);
        }
        old_cuts.sort_unstable_by_key(|cut| cut.start);
        Self { before: without(before, &old_cuts), after: without(after, &new_cuts), runs }
    }

    /// The refs of the rows that were left out, and that share the fate of a displaced one.
    pub fn also_displaced(&self, is_displaced: impl Fn(&str) -> bool) -> Vec<&'a str> {
        let refs = |text: &'a str| text.lines().filter_map(|line| Some(&line[ref_span(line)?]));
        let runs = self.runs.iter().filter(|(first, _)| refs(first).any(&is_displaced));
        runs.flat_map(|(_, left_out)| refs(left_out)).collect()
    }
}

/// For each new row that is unchanged and has no double in either snapshot, its index in the old.
fn steady_places(
    (before, old): (&str, &[Row]),
    (after, new): (&str, &[Row]),
) -> Vec<Option<usize>> {
    let mut by_hash: Vec<(u64, usize)> = old.iter().map(|row| row.hash).zip(0..).collect();
    by_hash.sort_unstable();
    let mut is_kept = vec![false; old.len()];
    let place = |row: &Row| {
        let at = by_hash[by_hash.binary_search_by_key(&row.hash, |it| it.0).ok()?].1;
        is_kept[at] = is_same_text(&before[old[at].span.clone()], &after[row.span.clone()]);
        is_kept[at].then_some(at)
    };
    let places: Vec<_> = new.iter().map(place).collect();

    let looks: Vec<u64> = new.iter().map(|row| look(&after[row.span.clone()])).collect();
    let gone = old.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept);
    let mut all: Vec<u64> = gone.map(|(row, _)| look(&before[row.span.clone()])).collect();
    all.extend(&looks);
    all.sort_unstable();
    let is_single = |look: u64| all.get(all.partition_point(|&it| it < look) + 1) != Some(&look);
    places.into_iter().zip(looks).map(|(place, look)| place.filter(|_| is_single(look))).collect()
}

/// A hash of a row's text without its refs and other attributes.
fn look(row: &str) -> u64 {
    let (mut hash, mut rest) = (0, row);
    while !rest.is_empty() {
        let piece;
        (piece, rest) = split_at_first(rest, b'[').unwrap_or((rest, ""));
        let outside = split_at_first(piece, b']').map_or(piece, |it| it.1);
        if !matches!(outside.as_bytes(), [b' ']) {
            hash = xxh3_64_with_seed(outside.as_bytes(), hash);
        }
    }
    hash
}

/// The outermost small rows that have a ref.
fn rows(text: &str) -> Vec<Row> {
    let indent = |line: &str| line.bytes().take_while(|&byte| byte == b' ').count();
    let (mut rows, mut start, mut last_indent) = (Vec::<Row>::new(), 0, 0);
    while let Some(line) = whole_lines(&text[start..]).next() {
        let (depth, mut end) = (indent(line), start + line.len());
        let role = line[depth..].trim_start_matches(['-', ' ', '\'']);
        if (role.starts_with("row ") || role.starts_with("listitem "))
            && ref_span(line.trim_end()).is_some()
        {
            let mut inside = whole_lines(&text[end..]).take_while(|it| indent(it) > depth);
            let grow =
                |size: usize, it: &str| Some(size + it.len()).filter(|&size| size <= MAX_ROW_BYTES);
            if let Some(size) = inside.try_fold(0, grow) {
                end += size;
                let follows =
                    depth == last_indent && rows.last().is_some_and(|it| it.span.end == start);
                rows.push(Row {
                    span: start..end,
                    follows,
                    hash: xxh3_64(&text.as_bytes()[start..end]),
                });
                last_indent = depth;
            }
        }
        start = end;
    }
    rows
}

fn without(text: &str, cuts: &[Range<usize>]) -> String {
    let starts = std::iter::once(0).chain(cuts.iter().map(|cut| cut.end));
    let ends = cuts.iter().map(|cut| cut.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| &text[start.min(end)..end]).collect()
}
