//! Searches a page's lines. Headings and controls come first, each match with its row or section.

use std::collections::BTreeSet;
use std::ops::Range;

use reply_budget::Budget;

use super::query::excerpt;
use super::{Matches, Search};
use crate::page_lines::{Item, Kind, Style, TextRefs, Zone};
use crate::{PageLines, clip, inert};

/// This many of the best matches come with their neighbours; the rest only with their place.
const RICH_MATCHES: usize = 3;

/// A row or card of at most this many lines is shown whole around a match.
const MAX_CARD_LINES: usize = 8;

struct Hit {
    index: usize,
    /// Where the match is in the item's value, if it is there.
    in_value: Option<Range<usize>>,
    /// The snapshot's line, if the match is in something that the page's lines leave out, such as a URL.
    hidden: Option<String>,
    /// By kind, by how much of the text matches, then the content before what surrounds it.
    rank: (u8, u8, bool),
}

impl Search {
    pub fn in_page(&self, page_lines: &PageLines, budget: Budget) -> Result<Matches, String> {
        let mut hits = self.hits(page_lines);
        if hits.is_empty() {
            hits = self.hidden_hits(page_lines);
        }
        hits.sort_unstable_by_key(|hit| {
            (page_lines.items[hit.index].node.is_unseen(), hit.rank, hit.index)
        });
        let headings = page_lines.section_headings();
        let room = self.room(budget);
        let width = 400.min(room.bytes / 3);
        let (mut written, mut had_context) = (BTreeSet::new(), false);
        self.paginate(hits.len(), room, |place, starts_page| {
            if starts_page {
                written.clear();
            }
            let hit = &hits[place];
            let is_cut = hit.in_value.as_ref().is_some_and(|found| found.end > width / 2);
            if written.contains(&hit.index) && !is_cut && hit.hidden.is_none() {
                return String::new();
            }
            let mut lines =
                self.around(page_lines, hit.index, place < RICH_MATCHES, room.lines / 3);
            lines.retain(|line| !written.contains(line));
            let row = page_lines.row(hit.index);
            let item = &page_lines.items[hit.index];
            let section = headings[hit.index]
                .filter(|_| item.kind != Kind::Heading && !item.node.is_unseen());
            let region = page_lines.ancestors(hit.index).find(|&outer| {
                page_lines.items[outer].kind == Kind::Region && !page_lines.items[outer].is_vague()
            });
            lines.extend(row.into_iter().chain(section.max(region).filter(|&line| {
                !written.contains(&line) && !page_lines.items[line].is_page_title()
            })));
            lines.insert(hit.index);
            let mut block = write(page_lines, hit, &lines, width);
            if !room.holds(&block) {
                lines = BTreeSet::from([hit.index]);
                block = write(page_lines, hit, &lines, width);
            }
            // Blank lines keep a match's context apart from its neighbours.
            let has_context = lines.len() > 1;
            if std::mem::replace(&mut had_context, has_context) | has_context && !starts_page {
                block.insert(0, '\n');
            }
            written.append(&mut lines);
            block
        })
    }

    fn hits(&self, page_lines: &PageLines) -> Vec<Hit> {
        let mut hits: Vec<Hit> = Vec::new();
        for index in page_lines.lines() {
            let item = &page_lines.items[index];
            let find = |text: &str| (!text.is_empty()).then(|| self.query.find(text)).flatten();
            let (in_name, in_value) = (find(&item.name), find(&item.value));
            let fit = looseness(&item.name, &in_name).min(looseness(&item.value, &in_value));
            if in_name.is_none() && in_value.is_none() && !self.matches_line(item) {
                continue;
            }
            let rank = (kind_rank(item), fit, !matches!(item.zone, Zone::Main | Zone::Urgent));
            // A row or a sentence holds the words of its links, and is one match with them.
            let holder = hits.last_mut().filter(|last| {
                Some(last.index) == page_lines.owner(index) && item.kind == Kind::Control
            });
            match holder {
                Some(holder)
                    if page_lines.items[holder.index].kind != Kind::Region
                        && (page_lines.size(holder.index) <= MAX_CARD_LINES || item.is_detail) =>
                {
                    holder.rank = holder.rank.min(rank);
                }
                _ => hits.push(Hit { index, in_value, hidden: None, rank }),
            }
        }
        hits
    }

    /// Whether the query describes the element, as `button "Save"` and `/^checkbox.*checked/` do.
    fn matches_line(&self, item: &Item) -> bool {
        let Some(reference) = item.reference().filter(|_| item.kind != Kind::Text) else {
            return false;
        };
        let line = item.line(Style { clip: 400, ..Style::WHOLE });
        self.query.find(&line).is_some_and(|found| {
            let is_role = found.start == 0 && found.end >= item.node.role().len();
            is_role
                || line[found.clone()].starts_with('[') && found.len() > 2
                || &line[found] == reference
        })
    }

    fn hidden_hits(&self, page_lines: &PageLines) -> Vec<Hit> {
        let hit = |index: usize| {
            let node = page_lines.items[index].node;
            let details = [
                ("url", node.property("url")),
                ("placeholder", node.property("placeholder")),
                ("name", Some(node.name())),
            ];
            let hidden = details.into_iter().find_map(|(label, text)| {
                let text = text.filter(|text| !text.is_empty())?;
                Some(format!("{label}: {}", inert(&excerpt(&text, &self.query.find(&text)?, 160))))
            });
            hidden.is_some().then_some(Hit { index, in_value: None, hidden, rank: (0, 0, false) })
        };
        (0..page_lines.items.len()).filter_map(hit).collect()
    }

    /// The lines that come with a match.
    fn around(
        &self,
        page_lines: &PageLines,
        index: usize,
        is_rich: bool,
        most: usize,
    ) -> BTreeSet<usize> {
        let item = &page_lines.items[index];
        let is_major = |line: &usize| !page_lines.items[*line].is_minor;
        let earlier = page_lines.lines_in(0..index).rev();
        let later = page_lines.lines_in(index + 1..page_lines.items.len());
        if self.has_context() {
            let [before, after] =
                [self.before, self.after].map(|lines| lines.unwrap_or(0).min(most));
            return earlier
                .filter(is_major)
                .take(before)
                .chain(later.filter(is_major).take(after))
                .collect();
        }
        let is_match = |line: &usize| {
            let inner = &page_lines.items[*line];
            (item.kind == Kind::Text || inner.is_detail) && self.query.find(&inner.name).is_some()
        };
        let own = page_lines
            .lines_in(page_lines.subtree(index))
            .filter(|line| is_major(line) || is_match(line));
        let mut lines: BTreeSet<_> = own.take(MAX_CARD_LINES).collect();
        let is_card = |&outer: &usize| {
            page_lines.size(outer) <= MAX_CARD_LINES && page_lines.items[outer].kind != Kind::Region
        };
        let card = page_lines.ancestors(index).take_while(is_card).last();
        if let Some(card) = card.filter(|_| is_rich || page_lines.row(index).is_some()) {
            lines.extend(page_lines.lines_in(page_lines.subtree(card)).filter(is_major));
        } else {
            lines.extend(page_lines.card_title(index).filter(|_| item.kind == Kind::Control));
        }
        if is_rich && item.kind == Kind::Heading {
            // What a wrapper holds before its heading, such as a date or a version, is about it.
            let lead = page_lines
                .lines_in(item.parent.unwrap_or(index)..index)
                .filter(is_major)
                .take(4)
                .collect::<Vec<_>>();
            let is_lead = lead.len() < 4
                && lead.iter().all(|&line| page_lines.items[line].kind != Kind::Heading);
            lines.extend(
                lead.into_iter()
                    .filter(|&line| is_lead && page_lines.items[line].kind == Kind::Text),
            );
            let section = page_lines
                .lines_in(item.end..page_lines.items.len())
                .take_while(|&line| page_lines.items[line].kind != Kind::Heading);
            lines.extend(section.filter(is_major).take(3));
        }
        lines
    }
}

fn kind_rank(item: &Item) -> u8 {
    match item.kind {
        Kind::Heading => 0,
        Kind::Control if !item.is_minor => 1,
        Kind::Region => 2,
        _ => 3,
    }
}

/// The whole text matches best, then whole words.
fn looseness(text: &str, found: &Option<Range<usize>>) -> u8 {
    let Some(found) = found else { return 3 };
    let in_word = text[..found.start].ends_with(char::is_alphanumeric)
        || text[found.end..].starts_with(char::is_alphanumeric);
    u8::from(found.len() < text.len()) + u8::from(in_word)
}

fn write(page_lines: &PageLines, hit: &Hit, lines: &BTreeSet<usize>, width: usize) -> String {
    let mut block = Vec::new();
    for &index in lines {
        let item = &page_lines.items[index];
        let indent =
            "  ".repeat(page_lines.ancestors(index).filter(|outer| lines.contains(outer)).count());
        let is_hit = index == hit.index;
        let style =
            Style { clip: width, refs: Some(if is_hit { TextRefs::All } else { TextRefs::Cut }) };
        let value = match hit.in_value.as_ref().filter(|_| is_hit) {
            Some(found) => excerpt(&item.value, found, width),
            None => clip(&item.value, width * 2 / 3).into(),
        };
        block.push(format!("{indent}{}", item.line_with(&value, style)));
        block.extend(
            hit.hidden.as_ref().filter(|_| is_hit).map(|hidden| format!("{indent}  {hidden}")),
        );
    }
    block.join("\n")
}
