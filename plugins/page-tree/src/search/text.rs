//! Searches plain text, line by line.

use std::ops::Range;

use reply_budget::Budget;

use super::query::excerpt;
use super::{Matches, Search};
use crate::clip;

const EXCERPT_BYTES: usize = 300;

impl Search {
    /// Matches are numbered as `grep -n` does: `12:` for a match and `13-` for a line around one.
    pub fn in_text(&self, text: &str, budget: Budget) -> Result<Matches, String> {
        let lines: Vec<_> = text.lines().collect();
        let in_line = |(number, line): (usize, &&str)| {
            self.in_line(line).into_iter().map(move |found| (number, found))
        };
        let hits: Vec<_> = lines.iter().enumerate().flat_map(in_line).collect();
        let room = self.room(budget);
        let width = EXCERPT_BYTES.min(room.bytes / 2);
        let [before, after] =
            [self.before, self.after].map(|lines| lines.unwrap_or(0).min(room.lines / 2));
        let mut written = 0;
        self.paginate(hits.len(), room, |place, starts_page| {
            let (number, found) = &hits[place];
            let around = |range: Range<usize>| {
                range.map(|other| format!("{}- {}", other + 1, clip(lines[other], width)))
            };
            let from = number.saturating_sub(before).max(if starts_page { 0 } else { written });
            let next_hit = hits.get(place + 1).map_or(lines.len(), |&(next, _)| next);
            written = (number + after + 1).min(next_hit).max(number + 1);
            let hit = format!("{}: {}", number + 1, excerpt(lines[*number], found, width));
            let mut block: Vec<_> = around(from..*number).collect();
            while !block.is_empty()
                && block.iter().map(|line| line.len() + 1).sum::<usize>() + hit.len() > room.bytes
            {
                block.remove(0);
            }
            block
                .into_iter()
                .chain([hit])
                .chain(around(number + 1..written))
                .collect::<Vec<_>>()
                .join("\n")
        })
    }

    /// The matches of a line that are too far apart to share an excerpt.
    ///
    /// A long line is searched a window at a time, so that no match costs a pass over all of it.
    fn in_line(&self, line: &str) -> Vec<Range<usize>> {
        if line.len() <= EXCERPT_BYTES {
            return self.query.find(line).into_iter().collect();
        }
        let mut found = Vec::new();
        let mut at = 0;
        let stride = self.query.reach();
        while at < line.len() {
            // A match that starts in the second half of the window is found again in the next one.
            let window = &line[..line.ceil_char_boundary(at + 2 * stride)];
            let hit = self.query.find_from(window, at).filter(|hit| hit.start < at + stride);
            let step =
                hit.as_ref().map_or(at + stride, |hit| hit.end.max(hit.start + EXCERPT_BYTES / 2));
            at = line.ceil_char_boundary(step);
            found.extend(hit);
        }
        found
    }
}
