//! Searches an outline. Headings and controls come first, each match with its row or section.

use std::collections::BTreeSet;
use std::ops::Range;

use reply_budget::Budget;

use super::query::excerpt;
use super::{Matches, Search};
use crate::outline::{Item, Kind, Style, TextRefs, Zone};
use crate::{Outline, clip, inert};

/// This many of the best matches come with their neighbours; the rest only with their place.
const RICH_MATCHES: usize = 3;

/// A row or card of at most this many lines is shown whole around a match.
const MAX_CARD_LINES: usize = 8;

struct Hit {
    index: usize,
    /// Where the match is in the item's value, if it is there.
    in_value: Option<Range<usize>>,
    /// The snapshot's line, if the match is in something that the outline leaves out, such as a URL.
    hidden: Option<String>,
    /// By kind, by how much of the text matches, then the content before what surrounds it.
    rank: (u8, u8, bool),
}

impl Search {
    pub fn in_page(&self, outline: &Outline, budget: Budget) -> Result<Matches, String> {
        let mut hits = self.hits(outline);
        if hits.is_empty() {
            hits = self.hidden_hits(outline);
        }
        hits.sort_unstable_by_key(|hit| {
            (outline.items[hit.index].node.is_unseen(), hit.rank, hit.index)
        });
        let headings = outline.section_headings();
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
            let mut lines = self.around(outline, hit.index, place < RICH_MATCHES, room.lines / 3);
            lines.retain(|line| !written.contains(line));
            let row = outline.row(hit.index);
            let item = &outline.items[hit.index];
            let section = headings[hit.index]
                .filter(|_| item.kind != Kind::Heading && !item.node.is_unseen());
            let region = outline.ancestors(hit.index).find(|&outer| {
                outline.items[outer].kind == Kind::Region && !outline.items[outer].is_vague()
            });
            lines.extend(row.into_iter().chain(
                section.max(region).filter(|&line| {
                    !written.contains(&line) && !outline.items[line].is_page_title()
                }),
            ));
            lines.insert(hit.index);
            let mut block = write(outline, hit, &lines, width);
            if !room.holds(&block) {
                lines = BTreeSet::from([hit.index]);
                block = write(outline, hit, &lines, width);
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

    fn hits(&self, outline: &Outline) -> Vec<Hit> {
        let mut hits: Vec<Hit> = Vec::new();
        for index in outline.lines() {
            let item = &outline.items[index];
            let find = |text: &str| (!text.is_empty()).then(|| self.query.find(text)).flatten();
            let (in_name, in_value) = (find(&item.name), find(&item.value));
            let fit = looseness(&item.name, &in_name).min(looseness(&item.value, &in_value));
            if in_name.is_none() && in_value.is_none() && !self.matches_line(item) {
                continue;
            }
            let rank = (kind_rank(item), fit, !matches!(item.zone, Zone::Main | Zone::Urgent));
            // A row or a sentence holds the words of its links, and is one match with them.
            let holder = hits.last_mut().filter(|last| {
                Some(last.index) == outline.owner(index) && item.kind == Kind::Control
            });
            match holder {
                Some(holder)
                    if outline.items[holder.index].kind != Kind::Region
                        && (outline.size(holder.index) <= MAX_CARD_LINES || item.is_detail) =>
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

    fn hidden_hits(&self, outline: &Outline) -> Vec<Hit> {
        let hit = |index: usize| {
            let node = outline.items[index].node;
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
        (0..outline.items.len()).filter_map(hit).collect()
    }

    /// The lines that come with a match.
    fn around(
        &self,
        outline: &Outline,
        index: usize,
        is_rich: bool,
        most: usize,
    ) -> BTreeSet<usize> {
        let item = &outline.items[index];
        let is_major = |line: &usize| !outline.items[*line].is_minor;
        let earlier = outline.lines_in(0..index).rev();
        let later = outline.lines_in(index + 1..outline.items.len());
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
            let inner = &outline.items[*line];
            (item.kind == Kind::Text || inner.is_detail) && self.query.find(&inner.name).is_some()
        };
        let own = outline
            .lines_in(outline.subtree(index))
            .filter(|line| is_major(line) || is_match(line));
        let mut lines: BTreeSet<_> = own.take(MAX_CARD_LINES).collect();
        let is_card = |&outer: &usize| {
            outline.size(outer) <= MAX_CARD_LINES && outline.items[outer].kind != Kind::Region
        };
        let card = outline.ancestors(index).take_while(is_card).last();
        if let Some(card) = card.filter(|_| is_rich || outline.row(index).is_some()) {
            lines.extend(outline.lines_in(outline.subtree(card)).filter(is_major));
        } else {
            lines.extend(outline.card_title(index).filter(|_| item.kind == Kind::Control));
        }
        if is_rich && item.kind == Kind::Heading {
            // What a wrapper holds before its heading, such as a date or a version, is about it.
            let lead = outline
                .lines_in(item.parent.unwrap_or(index)..index)
                .filter(is_major)
                .take(4)
                .collect::<Vec<_>>();
            let is_lead = lead.len() < 4
                && lead.iter().all(|&line| outline.items[line].kind != Kind::Heading);
            lines.extend(
                lead.into_iter().filter(|&line| is_lead && outline.items[line].kind == Kind::Text),
            );
            let section = outline
                .lines_in(item.end..outline.items.len())
                .take_while(|&line| outline.items[line].kind != Kind::Heading);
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

fn write(outline: &Outline, hit: &Hit, lines: &BTreeSet<usize>, width: usize) -> String {
    let mut block = Vec::new();
    for &index in lines {
        let item = &outline.items[index];
        let indent =
            "  ".repeat(outline.ancestors(index).filter(|outer| lines.contains(outer)).count());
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
