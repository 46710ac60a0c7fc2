//! A snapshot without the middles of its long runs of rows, so that work on a large page costs about
//! as much as the part that matters. It goes by lines and indents, and parses nothing.

use std::collections::HashMap;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::scan::{contains, is_same_text, whole_lines};

/// A larger subtree is a part of the page, and the rows are inside it.
const MAX_ROW_BYTES: usize = 4096;
const SHORTEST_RUN: usize = 50;
/// So many stay at each end of a run, as the neighbours of what matters.
const MARGIN: usize = 6;

/// An outermost subtree that is small.
struct Row {
    span: Range<usize>,
    indent: usize,
}

fn rows(text: &str) -> Vec<Row> {
    let (mut rows, mut open) = (Vec::<Row>::new(), Vec::<Row>::new());
    let mut start = 0;
    for line in whole_lines(text).chain([""]) {
        let indent = line.bytes().take_while(|&byte| byte == b' ').count();
        while let Some(mut row) = open.pop_if(|row| row.indent >= indent) {
            row.span.end = start;
            if row.span.len() <= MAX_ROW_BYTES {
                while rows.pop_if(|inner| inner.span.start > row.span.start).is_some() {}
                rows.push(row);
            }
        }
        open.push(Row { span: start..start, indent });
        start += line.len();
    }
    rows
}

/// Whether the row at an index comes right after the one before it, as its sibling.
fn follows(rows: &[Row], index: usize) -> bool {
    index > 0
        && rows[index - 1].span.end == rows[index].span.start
        && rows[index - 1].indent == rows[index].indent
}

/// A heading places what follows it, so it is never left out.
fn is_heading(row: &str) -> bool {
    row.trim_start_matches([' ', '-', '\'']).starts_with("heading")
}

/// The first and last index of what can go from each run of rows that are `idle` and `continue` one another.
fn middles(
    count: usize,
    is_idle: impl Fn(usize) -> bool,
    continues: impl Fn(usize) -> bool,
) -> Vec<(usize, usize)> {
    let idle: Vec<usize> = (0..count).filter(|&index| is_idle(index)).collect();
    let runs = idle.chunk_by(|&one, &next| next == one + 1 && continues(next));
    let long = runs.filter(|run| run.len() >= SHORTEST_RUN);
    long.map(|run| (run[MARGIN], run[run.len() - 1 - MARGIN])).collect()
}

fn without(text: &str, mut cuts: Vec<Range<usize>>) -> String {
    cuts.sort_unstable_by_key(|cut| cut.start);
    let starts = std::iter::once(0).chain(cuts.iter().map(|cut| cut.end));
    let ends = cuts.iter().map(|cut| cut.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| &text[start.min(end)..end]).collect()
}

/// Keeps every row that has one of these texts.
pub fn abridge(text: &str, wanted: &[&str]) -> String {
    let rows = rows(text);
    let is_idle = |index: usize| {
        let row = &text[rows[index].span.clone()];
        !is_heading(row) && !wanted.iter().any(|part| contains(row, part))
    };
    let cuts = middles(rows.len(), is_idle, |index| follows(&rows, index));
    without(
        text,
        cuts.into_iter().map(|(first, last)| rows[first].span.start..rows[last].span.end).collect(),
    )
}

/// Two snapshots, without rows that both have to the letter and in the same order.
pub struct Abridged {
    pub before: String,
    pub after: String,
    /// How many rows each has lost.
    pub left_out: usize,
}

impl Abridged {
    pub fn new(before: &str, after: &str) -> Self {
        let (old, new) = (rows(before), rows(after));
        let hash = |text: &str, row: &Row| xxh3_64(&text.as_bytes()[row.span.clone()]);
        let by_hash: HashMap<u64, usize, rustc_hash::FxBuildHasher> =
            old.iter().map(|row| hash(before, row)).zip(0..).collect();
        let mut next = 0;
        let place = |row: &Row| {
            let text = &after[row.span.clone()];
            let is_it = |&at: &usize| {
                old.get(at).is_some_and(|it| is_same_text(&before[it.span.clone()], text))
            };
            let at = Some(next)
                .filter(is_it)
                .or_else(|| by_hash.get(&hash(after, row)).copied().filter(is_it));
            // What has moved up is a change, and no row may be cut twice.
            let at = at.filter(|&at| at >= next);
            next = at.map_or(next, |at| at + 1);
            at.filter(|_| !is_heading(text))
        };
        let places: Vec<Option<usize>> = new.iter().map(place).collect();
        let continues = |index: usize| {
            let at = places[index].unwrap_or_default();
            follows(&new, index) && follows(&old, at) && places[index - 1] == Some(at - 1)
        };
        let cuts = middles(new.len(), |index| places[index].is_some(), continues);
        let spans = |rows: &[Row], place: &dyn Fn(usize) -> usize| {
            cuts.iter()
                .map(|&(first, last)| rows[place(first)].span.start..rows[place(last)].span.end)
                .collect()
        };
        Self {
            before: without(before, spans(&old, &|index| places[index].unwrap_or_default())),
            after: without(after, spans(&new, &|index| index)),
            left_out: cuts.iter().map(|(first, last)| last + 1 - first).sum(),
        }
    }
}
