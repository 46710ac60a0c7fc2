//! Finds the lines that tell where another line is.

use super::{Item, Kind, PageLines};

/// A wrapper with more lines than this is too large for its first line to name all of it.
const MAX_CARD_LINES: usize = 12;

impl PageLines<'_> {
    /// The line that names the small wrapper around an item: a card's title, or a field's label.
    pub(crate) fn card_title(&self, index: usize) -> Option<usize> {
        let is_card = |&outer: &usize| {
            self.items[outer].kind == Kind::Group && self.size(outer) <= MAX_CARD_LINES
        };
        self.ancestors(index).take_while(is_card).find_map(|card| {
            self.lines_in(self.subtree(card))
                .find(|&line| {
                    let item = &self.items[line];
                    let is_words = matches!(item.kind, Kind::Heading | Kind::Text)
                        || item.node.role() == "link";
                    is_words && !item.is_minor
                })
                .filter(|&title| title != index && !self.items[title].is_page_title())
        })
    }

    /// For each item, the heading of its section. That of a heading is the one above it in rank.
    pub(crate) fn section_headings(&self) -> Vec<Option<usize>> {
        // Each heading that still applies, and the item at which its container ends.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut headings = Vec::with_capacity(self.items.len());
        for (index, item) in self.items.iter().enumerate() {
            let is_heading = item.kind == Kind::Heading;
            let bounds = |outer: &&Item| outer.has_line() || outer.node.is_row();
            let container = || self.ancestors(index).map(|outer| &self.items[outer]).find(bounds);
            let end = if is_heading {
                container().map_or(self.items.len(), |outer| outer.end)
            } else {
                0
            };
            let is_over = |(heading, until): &mut (usize, usize)| {
                *until <= index
                    || *until == end && self.items[*heading].heading_level() >= item.heading_level()
            };
            while open.pop_if(is_over).is_some() {}
            headings.push(open.last().map(|&(heading, _)| heading));
            if is_heading {
                open.push((index, end));
            }
        }
        headings
    }

    /// The nearest row around an item.
    pub(crate) fn row(&self, index: usize) -> Option<usize> {
        self.ancestors(index).find(|&outer| self.items[outer].kind == Kind::Row)
    }
}
