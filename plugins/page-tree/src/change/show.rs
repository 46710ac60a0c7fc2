//! Writes a change: `-` for what is gone, `+` for what is new, and unsigned lines to place them.

use std::collections::BTreeMap;

use reply_budget::Size;

use super::{Change, excerpts};
use crate::page_lines::{Kind, Style, Zone};
use crate::view::{Gone, Mark, Plan};
use crate::{PageLines, View, clip, count, quote};

/// When rows go and no more than this many stay, those are shown: they are what a filter found.
const MAX_SURVIVORS: usize = 5;

/// With more new refs than this, only those of the content's main controls are shown.
const MAX_RENEWED: usize = 15;

const MAX_REPEATED_MESSAGES: usize = 4;

/// A block with more lines than this is told to be gone by its first.
const MAX_GONE_BLOCK_LINES: usize = 3;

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
        let mut excerpts = BTreeMap::new();
        for (index, before) in self.gone_lines() {
            let style = Style { clip: 160, ..Style::CONTENT };
            let edit = self.rewritten(index, before).filter(|after| !excerpts.contains_key(after));
            let edit = edit.and_then(|after| {
                Some((after, excerpts::of(&old.items[index].value, &new.items[after].value)?))
            });
            let line = match edit {
                None => self.gone_line(index, style),
                Some((after, (taken, put))) => {
                    excerpts.insert(after, put);
                    let Some(taken) = taken else { continue };
                    old.items[index].line_with(&clip(&taken, style.clip), style)
                }
            };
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
            page_lines: new,
            marks: self.marks.clone(),
            folded: self.renewed_asides(),
            pinned,
            placed_by: self.places(),
            gone: Some(gone),
            excerpts,
        };
        let moves = self.moves.iter().map(|&(item, to)| self.move_sentence(item, to) + "\n");
        let moves = moves.collect::<String>();
        let moves = if moves.len() * 2 < room.bytes && self.moves.len() * 2 < room.lines {
            moves
        } else {
            String::new()
        };
        let (mut view, _) = plan.fit(room.minus(Size::of(&moves)));
        view.text.insert_str(0, &moves);
        view.left_out += unlisted;
        view
    }

    fn move_sentence(&self, item: usize, to: crate::Node) -> String {
        let moved = &self.new.items[item];
        let what = quote(&clip(if moved.name.is_empty() { &moved.value } else { &moved.name }, 60));
        let heading = self.new.section_headings()[item].filter(|_| to.name().is_empty());
        let under =
            heading.map(|it| format!(" under {}", quote(&clip(&self.new.items[it].name, 60))));
        format!("{what} moved to {to}{}.", under.unwrap_or_default())
    }

    /// The new item that an old one may have been edited into.
    fn rewritten(&self, index: usize, before: usize) -> Option<usize> {
        let is_alike = |&after: &usize| {
            self.marks[after] == Mark::Added
                && self.new.items[after].kind == self.old.items[index].kind
        };
        let next = || self.new.lines_in(before..self.new.items.len()).next();
        self.same_element[index].or_else(next).filter(is_alike)
    }

    /// Whether nothing is left of an item that says nothing itself, so that one line can stand for it.
    fn is_gone_block(&self, index: usize) -> bool {
        let (old, item) = (self.old, &self.old.items[index]);
        let is_blank = item.name.is_empty() && item.value.is_empty();
        let lines = if item.kind == Kind::Group { MAX_GONE_BLOCK_LINES } else { 1 };
        is_blank
            && old.size(index) > lines
            && old
                .lines_in(old.subtree(index))
                .all(|line| self.kept[line].is_none() && self.same_element[line].is_none())
    }

    fn gone_line(&self, index: usize, style: Style) -> String {
        let old = self.old;
        if !self.is_gone_block(index) {
            return old.items[index].line(style);
        }
        let says =
            |&line: &usize| !(old.items[line].name.is_empty() && old.items[line].value.is_empty());
        let first =
            old.lines_in(old.subtree(index)).find(says).map(|line| old.items[line].line(style));
        let own =
            Some(&old.items[index]).filter(|item| item.has_line()).map(|item| item.line(style));
        let rest = old.size(index) - usize::from(first.is_some()) - usize::from(own.is_some());
        let said: Vec<String> = own.into_iter().chain(first).collect();
        let rest = (rest > 0).then(|| format!(" … and {}", count(rest, "more line")));
        said.join(": ") + &rest.unwrap_or_default()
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
        for (index, item) in old.items.iter().enumerate() {
            if index >= resume && self.is_gone(index) && self.is_gone_block(index) {
                lines.push((index, before));
                resume = item.end;
            }
            if !item.has_line() {
                continue;
            }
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
                new.len() > old.len() && new.starts_with(old) && old.len() < 200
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
            let has_moved = twin.is_some_and(|twin| self.moves.iter().any(|it| it.0 == twin));
            if !has_grown && !has_moved {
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
    page_lines: &PageLines,
    headings: &[Option<usize>],
    index: usize,
    is_known: impl Fn(usize) -> bool,
) -> Option<usize> {
    if page_lines.row(index).is_some() || page_lines.items[index].zone == Zone::Urgent {
        return None;
    }
    let heading = headings[index].filter(|&heading| !page_lines.items[heading].is_page_title());
    page_lines.card_title(index).or(heading).filter(|&line| is_known(line))
}
