//! Shows a page's lines: all, or as many of the most important as fit.

mod listing;
mod markdown;
mod navigation;
mod queue;
mod rank;
mod render;
mod series;

use std::collections::BTreeMap;

use reply_budget::Size;

pub use listing::{Listing, listing};
pub(crate) use render::Gone;

use crate::PageLines;
use crate::page_lines::{Item, Kind, Style, TextRefs, Zone};

/// How far values are cut, first to last, before whole lines are left out.
const CLIPS: [usize; 4] = [2000, 1000, 500, 240];

/// Some lines of a page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub text: String,
    /// How many lines are left out or cut short.
    pub left_out: usize,
    /// Names the blocks of navigation that it shows, for [`Folds::navigation`].
    pub navigation: Vec<u64>,
}

/// What to fold even if it would fit.
#[derive(Clone, Copy, Default)]
pub struct Folds<'a> {
    /// Navigation that an earlier [`View`] showed.
    pub navigation: &'a [u64],
    /// All below this many levels.
    pub depth: Option<usize>,
}

/// Why a line should be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// It should not, except to place another.
    Known,
    /// The agent has not seen this page.
    Unseen,
    Added,
    /// It is as it was, but has a new ref.
    Renewed,
}

/// What a view should show if it had the room.
pub(crate) struct Plan<'o, 't> {
    pub page_lines: &'o PageLines<'t>,
    pub marks: Vec<Mark>,
    /// The lines that count as left out whatever the room.
    pub folded: Vec<bool>,
    /// Known lines that are always shown.
    pub pinned: Vec<usize>,
    /// For each item, a line that must be shown with it. It is empty if there are none.
    pub placed_by: Vec<Option<usize>>,
    /// For a diff, the lines that are gone.
    pub gone: Option<Vec<Gone>>,
    /// What to show of the long texts of which only a part has changed.
    pub excerpts: BTreeMap<usize, String>,
}

impl PageLines<'_> {
    /// All lines if they fit, or else what matters most, with the rest folded.
    pub fn view(&self, room: Size, folds: Folds) -> View {
        let mut folded = vec![false; self.items.len()];
        let blocks = navigation::blocks(self);
        for (block, _) in blocks.iter().filter(|(_, name)| folds.navigation.contains(name)) {
            self.fold_navigation(*block, &mut folded);
        }
        let is_covered = self.is_covered();
        for (item, folded) in self.items.iter().zip(&mut folded) {
            *folded |= is_covered && item.zone == Zone::Covered && item.kind != Kind::Region;
            *folded |= folds.depth.is_some_and(|depth| item.level >= depth.max(1));
        }
        let mark = |has_line| if has_line { Mark::Unseen } else { Mark::Known };
        let marks =
            self.items.iter().map(|item| mark(item.has_line() && !item.is_detail)).collect();
        let plan = Plan {
            page_lines: self,
            marks,
            folded,
            pinned: vec![],
            placed_by: vec![],
            gone: None,
            excerpts: BTreeMap::new(),
        };
        let (mut view, shown) = plan.fit(room);
        let is_open = |block: usize| self.subtree(block).skip(1).any(|index| shown[index]);
        view.navigation =
            blocks.into_iter().filter(|&(block, _)| is_open(block)).map(|(_, name)| name).collect();
        view
    }
}

impl Plan<'_, '_> {
    /// The best view that fits, and which items it shows.
    pub fn fit(&self, room: Size) -> (View, Vec<bool>) {
        let series = series::find(self, room);
        let attempt = |chosen: &[usize], style: Style| {
            let shown = self.with_context(chosen);
            self.render(&shown, &series, style, room).map(|view| (view, shown))
        };
        let wanted: Vec<_> =
            self.page_lines.lines().filter(|&index| self.is_wanted(index)).collect();
        if let Some(whole) =
            (wanted.len() <= room.lines).then(|| attempt(&wanted, Style::WHOLE)).flatten()
        {
            return whole;
        }

        let ranked = rank::rank(self, &series, room);
        let order: Vec<_> = ranked.iter().map(|&(_, index)| index).collect();
        let style = |clip| Style { clip, refs: Some(TextRefs::Cut) };
        let mut styles =
            CLIPS.into_iter().flat_map(|clip| [Style { clip, ..Style::WHOLE }, style(clip)]);
        if let Some(all) = styles.find_map(|style| attempt(&order, style)) {
            return all;
        }

        // Lines of one score are a record, which is shown whole or not at all.
        let stops: Vec<_> =
            (1..ranked.len()).filter(|&stop| ranked[stop - 1].0 != ranked[stop].0).collect();
        let style = style(CLIPS[CLIPS.len() - 1].min(room.bytes / 3));
        let (mut low, mut high, mut best) = (0, stops.len(), None);
        while low < high {
            let middle = (low + high) / 2;
            match attempt(&order[..stops[middle]], style) {
                Some(fitting) => (low, best) = (middle + 1, Some(fitting)),
                None => high = middle,
            }
        }
        best.or_else(|| attempt(&[], style)).unwrap_or_else(|| {
            let left_out = self.marks.iter().filter(|&&mark| mark != Mark::Known).count();
            let left_out = left_out + self.gone.as_ref().map_or(0, Vec::len);
            (View { left_out, ..View::default() }, vec![false; self.marks.len()])
        })
    }

    fn is_wanted(&self, index: usize) -> bool {
        self.marks[index] != Mark::Known && !self.folded[index]
    }

    /// The chosen lines, the lines that place them, and the ancestors of both.
    fn with_context(&self, chosen: &[usize]) -> Vec<bool> {
        let page_lines = self.page_lines;
        let mut shown = vec![false; page_lines.items.len()];
        let placing = chosen.iter().filter_map(|&index| *self.placed_by.get(index)?);
        for index in chosen.iter().chain(&self.pinned).copied().chain(placing) {
            shown[index] = true;
            // In a change, the nearest region with a name says where a line is.
            let places = |item: &Item| {
                self.gone.is_some()
                    && item.kind == Kind::Region
                    && !item.name.is_empty()
                    && !item.node.is_guessed()
            };
            let mut is_placed =
                self.marks[index] == Mark::Known && places(&page_lines.items[index]);
            for ancestor in page_lines.ancestors(index) {
                let item = &page_lines.items[ancestor];
                let is_needless = item.is_vague() || is_placed && item.kind == Kind::Region;
                shown[ancestor] |=
                    item.has_line() && !(is_needless && self.marks[ancestor] == Mark::Known);
                is_placed |= places(item);
            }
        }
        shown
    }
}
