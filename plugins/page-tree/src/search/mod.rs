//! Searches a page or a text, and answers with a capped page of matches.

mod page;
mod query;
mod text;

use reply_budget::{Budget, Size, no_such_page};

pub use query::Query;

use crate::count;

const MAX_MATCHES: usize = 20;

/// What a page of matches leaves free for its first line, and for a long last one.
const HEADER: Size = Size { bytes: 120, lines: 1 };

pub struct Search {
    pub query: Query,
    /// Lines to show around each match. Without either, a match on a page comes with its row or section.
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// The most matches on a page of results.
    pub limit: Option<usize>,
    /// From 1.
    pub page: usize,
}

/// One page of matches.
pub struct Matches {
    pub text: String,
    /// How many matches follow those of this page.
    pub rest: usize,
}

impl Search {
    pub fn new(query: Query) -> Self {
        Self { query, before: None, after: None, limit: None, page: 1 }
    }

    fn has_context(&self) -> bool {
        self.before.is_some() || self.after.is_some()
    }

    /// A plain search gets the room of a preview; one that asks for more gets that of a page.
    fn room(&self, budget: Budget) -> Size {
        let room = budget.page().minus(HEADER);
        let asks_for_more = self.has_context() || self.limit.is_some();
        if asks_for_more || budget.preview_bytes == 0 {
            room
        } else {
            room.at_most(budget.preview_bytes)
        }
    }

    /// Fills pages with the blocks of `total` matches, and returns the one that was asked for.
    ///
    /// `block` writes a match. It is told when a page starts, since it may leave out what the page has.
    fn paginate(
        &self,
        total: usize,
        room: Size,
        mut block: impl FnMut(usize, bool) -> String,
    ) -> Result<Matches, String> {
        let query = self.query.quoted();
        if total == 0 {
            return Ok(Matches { text: format!("No matches for {query}."), rest: 0 });
        }
        let (mut next, mut pages) = (0, 0);
        while next < total {
            let mut text = format!("{} for {query}:", count(total, "match"));
            let (start, mut left) = (next, room);
            while next < total && next - start < self.limit.unwrap_or(MAX_MATCHES).max(1) {
                let lines = block(next, next == start);
                let fitting = if left.holds(&lines) || lines.is_empty() {
                    &lines
                } else if next == start {
                    left.start_of(&lines)
                } else {
                    break;
                };
                text.extend(["\n", fitting].into_iter().filter(|_| !fitting.is_empty()));
                left = left.minus(Size::of(fitting));
                next += 1;
            }
            pages += 1;
            if pages == self.page {
                return Ok(Matches { text, rest: total - next });
            }
        }
        Err(no_such_page(self.page, pages))
    }
}
