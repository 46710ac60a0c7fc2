//! Writes a change: `-` for what is gone, `+` for what is new, and unsigned lines to place them.

use reply_budget::Size;

use super::Change;
use crate::outline::{Kind, Style, Zone};
use crate::view::{Gone, Mark, Plan};
use crate::{Outline, View, count};

/// When rows go and no more than this many stay, those are shown: they are what a filter found.
const MAX_SURVIVORS: usize = 5;

/// With more new refs than this, only those of the content's main controls are shown.
const MAX_RENEWED: usize = 15;

const MAX_REPEATED_MESSAGES: usize = 4;

impl Change<'_, '_> {
    /// As much of the change as fits. What is gone gets at most `gone_bytes` of the room.
    pub fn view(&self, room: Size, gone_bytes: usize) -> View {
        let (old, new) = (self.old, self.new);
        let old_headings = old.section_headings();
        let mut room_for_gone =
            Size { bytes: gone_bytes.min(room.bytes / 2), lines: room.lines / 3 };
        let (mut gone, mut pinned) = (Vec::<Gone>::new(), Vec::new());
        let mut unlisted = 0;
        let mut last_parent = None;
        for (index, before) in self.gone_lines() {
            let line = old.items[index].line(Style { clip: 160, ..Style::CONTENT });
            let size = Size { bytes: line.len() + 4, lines: 1 };
            if unlisted > 0 || size.bytes > room_for_gone.bytes || room_for_gone.lines == 0 {
                unlisted += 1;
                continue;
            }
            room_for_gone = room_for_gone.minus(size);
            let owner = old.ancestors(index).find_map(|outer| self.successor(outer));
            pinned.extend(owner.filter(|&owner| !new.items[owner].is_vague()));
            let place = place(old, &old_headings, index, |line| self.kept[line].is_some());
            pinned.extend(
                place
                    .filter(|_| self.same_element[index].is_none())
                    .and_then(|line| self.kept[line]),
            );
            if old.items[index].kind == Kind::Row
                && last_parent.replace(old.items[index].parent) != Some(old.items[index].parent)
            {
                pinned.extend(self.survivors(index));
            }
            gone.push(Gone { line, before, owner });
        }
        if let Some(last) = gone.last().filter(|_| unlisted > 0) {
            gone.push(Gone { line: format!("… {}", count(unlisted, "more line")), ..*last });
        }

        if self.same_element.iter().all(Option::is_none) {
            // On a page that loaded again, a message that reads as before has been given again.
            pinned.extend(
                new.lines()
                    .filter(|&line| new.items[line].zone == Zone::Urgent)
                    .take(MAX_REPEATED_MESSAGES),
            );
        }

        let plan = Plan {
            outline: new,
            marks: self.marks.clone(),
            folded: self.renewed_asides(),
            pinned,
            placed_by: self.places(),
            gone: Some(gone),
        };
        let (mut view, _) = plan.fit(room);
        view.left_out += unlisted;
        view
    }

    /// What an old item has become, changed or not.
    fn successor(&self, index: usize) -> Option<usize> {
        self.kept[index].or(self.same_element[index])
    }

    /// The old lines worth naming, each with the new item that it stood before.
    fn gone_lines(&self) -> Vec<(usize, usize)> {
        let (old, new) = (self.old, self.new);
        let mut lines = Vec::new();
        let (mut before, mut resume) = (0, 0);
        for index in old.lines() {
            let item = &old.items[index];
            if let Some(after) = self.kept[index] {
                before = after + 1;
                continue;
            }
            let twin = self.same_element[index];
            if index < resume || item.is_minor || !self.is_gone(index) {
                continue;
            }
            // A line that says what it is stands for all that was in it.
            if twin.is_none() && !(item.name.is_empty() && item.value.is_empty()) {
                resume = item.end;
            }
            // A control that only gained a state or a value is told by its new line alone.
            let has_grown = twin.filter(|_| item.kind == Kind::Control).is_some_and(|twin| {
                let [old, new] = [item, &new.items[twin]].map(|item| item.line(Style::CONTENT));
                let old = old.split(" [placeholder=").next().unwrap_or_default();
                new.len() > old.len() && new.starts_with(old)
            });
            // Within a run of changed lines, an element's old line goes next to its new one.
            let is_next = |&twin: &usize| {
                twin >= before
                    && new
                        .lines_in(before..twin)
                        .take(8)
                        .all(|line| self.marks[line] == Mark::Added)
            };
            before = twin
                .filter(|twin| twin.saturating_sub(before) <= 8)
                .filter(is_next)
                .unwrap_or(before);
            if !has_grown {
                lines.push((index, before));
            }
        }
        // A moved element can have pulled `before` past a line that was kept.
        lines.sort_unstable_by_key(|&(index, before)| (before, index));
        lines
    }

    fn survivors(&self, row: usize) -> Vec<usize> {
        let old = self.old;
        let siblings = old
            .children(old.items[row].parent)
            .filter(|&sibling| old.items[sibling].kind == Kind::Row);
        let survivors: Vec<_> =
            siblings.filter_map(|sibling| self.kept[sibling]).take(MAX_SURVIVORS + 1).collect();
        let is_removal = self.same_element[row].is_none() && self.added() < self.removed();
        if is_removal && survivors.len() <= MAX_SURVIVORS { survivors } else { Vec::new() }
    }

    /// For each new item, the known line that tells where it is.
    fn places(&self) -> Vec<Option<usize>> {
        let new = self.new;
        let headings = new.section_headings();
        let mut was = vec![None; new.items.len()];
        (0..)
            .zip(&self.same_element)
            .filter_map(|(old, twin)| Some((old, (*twin)?)))
            .for_each(|(old, twin): (usize, usize)| was[twin] = Some(old));
        let place = |index: usize| {
            let item = &new.items[index];
            let is_known = |line: usize| self.marks[line] != Mark::Added;
            match (self.marks[index], was[index].map(|old| &self.old.items[old])) {
                (Mark::Renewed, _) => new.card_title(index).filter(|_| new.row(index).is_none()),
                (Mark::Added, Some(old))
                    if old.line(Style::CONTENT) == item.line(Style::CONTENT) =>
                {
                    // It has moved, so its neighbour is the news.
                    let is_sibling = |&line: &usize| new.items[line].level == item.level;
                    new.lines_in(0..index)
                        .rev()
                        .take(20)
                        .find(is_sibling)
                        .filter(|&line| is_known(line))
                }
                (Mark::Added, Some(_)) if item.kind == Kind::Control && !item.name.is_empty() => {
                    None
                }
                (Mark::Added, _)
                    if new.lines_in(0..index).next_back().is_some_and(|line| !is_known(line)) =>
                {
                    None
                }
                (Mark::Added, _) => place(new, &headings, index, is_known),
                _ => None,
            }
        };
        (0..new.items.len()).map(place).collect()
    }

    /// After a reload every link of the site's navigation has a new ref, which is not news.
    fn renewed_asides(&self) -> Vec<bool> {
        let new = self.new;
        let mut folded = vec![false; new.items.len()];
        if self.renewed() > MAX_RENEWED {
            for (index, item) in new.items.iter().enumerate() {
                let is_aside = item.is_minor
                    || matches!(item.zone, Zone::Outside | Zone::Frame | Zone::Footer);
                folded[index] = is_aside && self.marks[index] == Mark::Renewed;
            }
        }
        folded
    }
}

/// The title of an item's card, or else its heading. A row or a message needs neither.
fn place(
    outline: &Outline,
    headings: &[Option<usize>],
    index: usize,
    is_known: impl Fn(usize) -> bool,
) -> Option<usize> {
    if outline.row(index).is_some() || outline.items[index].zone == Zone::Urgent {
        return None;
    }
    let heading = headings[index].filter(|&heading| !outline.items[heading].is_page_title());
    outline.card_title(index).or(heading).filter(|&line| is_known(line))
}
