//! Finds siblings that repeat one pattern, and picks a few to stand for the rest.

use std::collections::BTreeMap;

use reply_budget::Size;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Mark, Plan};
use crate::PageLines;
use crate::layout::Visibility;
use crate::page_lines::Kind;

const MIN_MEMBERS: usize = 5;
const MIN_EXAMPLES: usize = 3;

/// Most of a longer series is folded even if there is room: more of the same tells little.
const MAX_FILLED_MEMBERS: usize = 25;

/// A wrapper with more lines than this is a section of the page, however like its siblings.
const MAX_CARD_LINES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Member {
    Example,
    /// Shown if there is room to spare.
    Spare,
    Folded,
}

/// For each item, whether it is a member of a series.
pub(super) fn find(plan: &Plan, room: Size) -> Vec<Option<Member>> {
    let page_lines = plan.page_lines;
    let mut members = vec![None; page_lines.items.len()];
    for parent in std::iter::once(None).chain((0..page_lines.items.len()).map(Some)) {
        if page_lines.children(parent).nth(MIN_MEMBERS - 1).is_none() {
            continue;
        }
        let mut alike: BTreeMap<(u64, bool), Vec<usize>> = BTreeMap::new();
        for child in page_lines.children(parent) {
            let marks = &plan.marks[page_lines.subtree(child)];
            if let Some(shape) =
                shape(page_lines, child).filter(|_| marks.iter().any(|&mark| mark != Mark::Known))
            {
                alike.entry((shape, marks.contains(&Mark::Added))).or_default().push(child);
            }
        }
        for (&(_, is_added), series) in
            alike.iter().filter(|(_, series)| series.len() >= MIN_MEMBERS)
        {
            // A series that has just appeared is what the agent asked for.
            let allowance = if is_added { room.bytes * 2 / 3 } else { room.bytes / 4 };

            let mut spent = 0;
            // The examples start where the screen does.
            let first = series
                .iter()
                .position(|&it| page_lines.items[it].visibility() != Visibility::OffScreen);
            let (above, rest) = series.split_at(first.unwrap_or_default());
            for (place, &member) in rest.iter().chain(above).enumerate() {
                let lines = page_lines.lines_in(page_lines.subtree(member));
                spent +=
                    lines.map(|index| super::rank::cost(&page_lines.items[index])).sum::<usize>();
                let node = page_lines.items[member].node;
                let is_current = node.attribute("selected").or(node.attribute("active")).is_some();
                let is_example = place < MIN_EXAMPLES
                    || spent <= allowance
                    || is_current && spent <= room.bytes * 8;
                let is_early = place < MAX_FILLED_MEMBERS / 2
                    && spent <= room.bytes * 3 / 4
                    && !page_lines.has_heading(member);
                members[member] = Some(match is_early || series.len() <= MAX_FILLED_MEMBERS {
                    _ if is_example => Member::Example,
                    true => Member::Spare,
                    false => Member::Folded,
                });
            }
        }
    }
    members
}

/// What siblings must share to be a series. Fields with different names make a form, not a series.
fn shape(page_lines: &PageLines, index: usize) -> Option<u64> {
    let item = &page_lines.items[index];
    let role = item.node.role();
    let can_repeat = match item.kind {
        Kind::Row => true,
        Kind::Group => item.node.is_row() || page_lines.size(index) <= MAX_CARD_LINES,
        Kind::Control => !item.is_entry() && role != "button",
        Kind::Text => matches!(role, "generic" | "img") && item.value.len() <= 100,
        Kind::Region | Kind::Heading | Kind::Options => false,
    };
    can_repeat.then(|| {
        let mut shape = xxh3_64_with_seed(role.as_bytes(), 0);
        let mut kinds = 0;
        for inner in &page_lines.items[page_lines.subtree(index)] {
            kinds |= u64::from(inner.has_line() && item.kind == Kind::Group) << inner.kind as u64;
            if inner.is_entry() {
                let letters: Vec<_> =
                    inner.name.bytes().filter(|byte| !byte.is_ascii_digit()).collect();
                shape = xxh3_64_with_seed(&letters, shape);
            }
        }
        shape ^ kinds
    })
}
