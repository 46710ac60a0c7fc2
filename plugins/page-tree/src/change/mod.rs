//! What differs between the lines of a page at two moments.

mod excerpts;
mod matching;
mod show;

use std::collections::BTreeMap;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::page_lines::{Item, Kind, Style, Zone};
use crate::view::Mark;
use crate::{Node, PageLines, flags};

const MAX_MOVES: usize = 5;

/// The lines that are new, gone, or the same but for their ref.
pub struct Change<'o, 't> {
    old: &'o PageLines<'t>,
    new: &'o PageLines<'t>,
    /// For each old item, the new one with the same line.
    pub(crate) kept: Vec<Option<usize>>,
    /// For each old item, the new one with the same ref.
    same_element: Vec<Option<usize>>,
    pub(crate) marks: Vec<Mark>,
    /// The new items that have gone from one list to another, each with where it is now.
    moves: Vec<(usize, Node<'t>)>,
    /// Something modal has opened. What seems to be gone has only lost its name.
    is_newly_covered: bool,
}

impl<'o, 't> Change<'o, 't> {
    pub fn between(old: &'o PageLines<'t>, new: &'o PageLines<'t>) -> Self {
        let by_ref: BTreeMap<_, _> = new
            .lines()
            .filter_map(|index| Some((xxh3_64(new.items[index].reference()?.as_bytes()), index)))
            .collect();
        let find = |reference: &str| by_ref.get(&xxh3_64(reference.as_bytes())).copied();
        let same_element: Vec<_> = old.items.iter().map(|item| find(item.reference()?)).collect();
        let mut old_twins = vec![None; new.items.len()];
        same_element.iter().flatten().for_each(|&twin| old_twins[twin] = Some(twin));

        let (old_lines, new_lines): (Vec<_>, Vec<_>) =
            (old.lines().collect(), new.lines().collect());
        let moves = moves(old, new, &same_element);
        let mut new_keys = keys(new, &old_twins);
        for &(item, _) in &moves {
            // In its new place it matches nothing, even if it has the same neighbours.
            new_lines.binary_search(&item).into_iter().for_each(|line| new_keys[line] ^= 1);
        }
        let pairs = matching::pairs(&keys(old, &same_element), &new_keys);
        let has_loaded_again = same_element.iter().all(Option::is_none);
        let mut kept = vec![None; old.items.len()];
        let mut marks = vec![Mark::Known; new.items.len()];
        new_lines.iter().for_each(|&index| marks[index] = Mark::Added);
        for (before, after) in pairs.into_iter().map(|(old, new)| (old_lines[old], new_lines[new]))
        {
            let item = &new.items[after];
            let has_new_ref =
                item.reference().is_some() && item.reference() != old.items[before].reference();
            marks[after] = match has_new_ref && item.kind == Kind::Control && !item.is_minor {
                true if has_loaded_again => Mark::Renewed,
                // It is another control, however it reads, and the old ref does not reach it.
                true => Mark::Added,
                false => Mark::Known,
            };
            kept[before] = Some(after).filter(|_| marks[after] != Mark::Added);
        }
        for (item, mark) in new.items.iter().zip(&mut marks) {
            *mark = if is_news(item) { *mark } else { Mark::Known };
        }
        let is_newly_covered = new.is_covered() && !old.is_covered();
        Self { old, new, kept, same_element, marks, moves, is_newly_covered }
    }

    /// How many lines are new or changed.
    pub fn added(&self) -> usize {
        self.marks.iter().filter(|&&mark| mark == Mark::Added).count()
    }

    /// How many lines are gone or changed.
    pub fn removed(&self) -> usize {
        self.old.lines().filter(|&index| self.is_gone(index)).count()
    }

    fn is_gone(&self, index: usize) -> bool {
        self.kept[index].is_none() && !self.is_newly_covered && is_news(&self.old.items[index])
    }

    /// How many controls read as before but have a new ref.
    pub fn renewed(&self) -> usize {
        self.marks.iter().filter(|&&mark| mark == Mark::Renewed).count()
    }
}

/// Whether its coming or going is told. A box that merely listens is no news, unlike what is in it.
pub(crate) fn is_news(item: &Item) -> bool {
    let is_box = item.is_minor && item.node.role() == "generic" && item.node.subtree().len() > 1;
    item.zone != Zone::Covered && !item.is_detail && !is_box
}

/// Where an item lies, if that is a list or a place to drop things.
fn holder<'t>(item: &Item<'t>) -> Option<Node<'t>> {
    let holds = |node: &Node| {
        matches!(node.role(), "list" | "listbox" | "rowgroup") || node.has(flags::PLACE)
    };
    item.node.ancestors().take(3).find(holds)
}

fn moves<'t>(
    old: &PageLines<'t>,
    new: &PageLines<'t>,
    same_element: &[Option<usize>],
) -> Vec<(usize, Node<'t>)> {
    let moved = |(was, twin): (&Item<'t>, &Option<usize>)| {
        let (twin, from, to) = ((*twin)?, holder(was)?, holder(&new.items[(*twin)?])?);
        let has = |page_lines: &Item, other: Node| {
            other
                .reference()
                .is_some_and(|it| crate::line_with_ref(page_lines.node.tree.source, it).is_some())
        };
        (from.reference() != to.reference() && has(was, to)).then_some((twin, to))
    };
    let mut moves: Vec<_> =
        old.items.iter().zip(same_element).filter_map(moved).take(MAX_MOVES * 20).collect();
    moves.sort_unstable_by_key(|&(item, _)| item);
    moves.dedup_by(|inner, outer| new.subtree(outer.0).contains(&inner.0));
    moves.truncate(MAX_MOVES);
    moves
}

/// A key for each line. `twins` numbers the elements that are on both pages.
///
/// Such an element can match only itself. Any other matches by what it says, and a row's control
/// also by what the row says, so that one Delete is never taken for another.
fn keys(page_lines: &PageLines, twins: &[Option<usize>]) -> Vec<u64> {
    let mut contents = vec![0; page_lines.items.len()];
    let key = |index: usize| {
        let item = &page_lines.items[index];
        contents[index] =
            xxh3_64_with_seed(item.line(Style::CONTENT).as_bytes(), item.level as u64);
        let row =
            page_lines.owner(index).filter(|&owner| page_lines.items[owner].kind == Kind::Row);
        let identity = match twins[index] {
            Some(twin) => twin as u64 + 1,
            None => row.filter(|_| item.kind == Kind::Control).map_or(0, |row| contents[row]),
        };
        xxh3_64_with_seed(&identity.to_le_bytes(), contents[index])
    };
    page_lines.lines().map(key).collect()
}
