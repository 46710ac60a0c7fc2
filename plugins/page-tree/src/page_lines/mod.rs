//! A page as the lines that an agent reads: no bare wrappers, cursor marks or URLs, and each run of
//! text in one piece. Every view, diff and search is a choice of these lines.

mod controls;
mod draft;
mod drafter;
mod item;
mod label;
mod places;
mod prose;
mod words;
mod zones;

use std::ops::Range;

use draft::Draft;
use drafter::Drafter;
use item::Content;
pub(crate) use item::{Item, Kind};
pub(crate) use label::{Style, TextRefs};
pub(crate) use zones::Zone;

use crate::Tree;
use crate::layout::Visibility;

/// The items of a page or a part of one, in document order.
pub struct PageLines<'t> {
    pub(crate) items: Vec<Item<'t>>,
    /// How many lines stand before each item, and before the end.
    lines_before: Vec<usize>,
}

impl<'t> PageLines<'t> {
    pub fn of(tree: &'t Tree<'t>) -> Self {
        Self::within(tree, 0..tree.len())
    }

    /// Only the nodes with these indexes, such as a [`crate::section`].
    pub fn within(tree: &'t Tree<'t>, nodes: Range<usize>) -> Self {
        let drafts = Drafter::new(tree, nodes.end).draft(nodes.start);
        let is_asked_for =
            nodes.start > 0 && tree.get(nodes.start).is_some_and(|it| it.is_unseen());
        if is_asked_for { Self::for_search(tree, nodes) } else { Self::flatten(tree, drafts, &[]) }
    }

    /// The same for a search, which also finds what no person can see. That comes last.
    pub fn for_search(tree: &'t Tree<'t>, nodes: Range<usize>) -> Self {
        let mut drafts = Drafter::new(tree, nodes.end).draft(nodes.start);
        drafts.extend(tree.range(nodes).filter(|node| node.is_unseen()).filter_map(Drafter::alone));
        Self::flatten(tree, drafts, &[])
    }

    /// Only what is on the screen.
    pub fn in_view(tree: &'t Tree<'t>, nodes: Range<usize>) -> Self {
        let mut drafts = Drafter::new(tree, nodes.end).draft(nodes.start);
        keep_in_view(&mut drafts);
        Self::flatten(tree, drafts, &[])
    }

    /// For a first view: dialogs and alerts come first, and the `focus` nodes rank with them.
    pub fn urgent_first(tree: &'t Tree<'t>, focus: Option<Range<usize>>) -> Self {
        let mut rest = Drafter::new(tree, tree.len()).draft(0);
        drop_skip_link(&mut rest);
        let mut drafts = Vec::new();
        take_urgent(&mut rest, &mut drafts);
        drafts.append(&mut rest);
        Self::flatten(tree, drafts, focus.as_slice())
    }

    fn flatten(tree: &'t Tree<'t>, drafts: Vec<Draft<'t>>, focus: &[Range<usize>]) -> Self {
        let mut zones = zones::of(tree);
        focus.iter().for_each(|nodes| zones[nodes.clone()].fill(Zone::Urgent));
        let mut items = Vec::with_capacity(tree.len());
        append(&mut items, drafts, None, &zones);
        let mut lines_before = vec![0];
        for (index, item) in items.iter().enumerate() {
            lines_before.push(lines_before[index] + usize::from(item.has_line()));
        }
        Self { items, lines_before }
    }

    pub fn line_count(&self) -> usize {
        self.lines_before[self.items.len()]
    }

    /// How many lines an item and its descendants have.
    pub(crate) fn size(&self, index: usize) -> usize {
        self.lines_before[self.items[index].end] - self.lines_before[index]
    }

    pub(crate) fn has_heading(&self, index: usize) -> bool {
        self.items[self.subtree(index)].iter().any(|item| item.kind == Kind::Heading)
    }

    /// Whether much of upstream's snapshot is hidden behind something modal, and so has lost its names.
    pub(crate) fn is_covered(&self) -> bool {
        self.items.first().is_some_and(|item| item.node.tree.sights.is_none())
            && self.items.iter().filter(|item| item.zone == Zone::Covered).count() * 3
                > self.items.len()
    }

    /// Whether a dialog, or something else that is modal, stands over the page.
    pub fn has_overlay(&self) -> bool {
        self.is_covered() || self.items.iter().any(|item| item.node.role().ends_with("dialog"))
    }

    /// The items of a range that have a line.
    pub(crate) fn lines_in(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        range.filter(|&index| self.items[index].has_line())
    }

    pub(crate) fn lines(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.lines_in(0..self.items.len())
    }

    pub(crate) fn subtree(&self, index: usize) -> Range<usize> {
        index..self.items[index].end
    }

    /// The children of an item, or with `None` the outermost items.
    pub(crate) fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        let range = parent.map_or(0..self.items.len(), |parent| parent + 1..self.items[parent].end);
        let within = move |index: usize| (index < range.end).then_some(index);
        std::iter::successors(within(range.start), move |&index| within(self.items[index].end))
    }

    pub(crate) fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.items[index].parent, |&index| self.items[index].parent)
    }

    /// The nearest ancestor that has a line.
    pub(crate) fn owner(&self, index: usize) -> Option<usize> {
        self.ancestors(index).find(|&ancestor| self.items[ancestor].has_line())
    }
}

/// The first link of many pages only moves the keyboard's focus past the navigation.
fn drop_skip_link(drafts: &mut Vec<Draft>) {
    let Some(first) = drafts.first_mut() else { return };
    if first.name.starts_with("Skip to")
        && first.node.property("url").is_some_and(|url| url.starts_with('#'))
    {
        drafts.remove(0);
    } else if first.kind != Kind::Text {
        drop_skip_link(&mut first.children);
    }
}

fn keep_in_view(drafts: &mut Vec<Draft>) {
    drafts.retain_mut(|draft| {
        let is_in_view = matches!(draft.visibility(), Visibility::InView | Visibility::InFront);
        if draft.kind != Kind::Row || !is_in_view {
            keep_in_view(&mut draft.children);
        }
        !draft.children.is_empty() || is_in_view && !matches!(draft.kind, Kind::Group)
    });
}

fn take_urgent<'t>(drafts: &mut Vec<Draft<'t>>, urgent: &mut Vec<Draft<'t>>) {
    for mut draft in std::mem::take(drafts) {
        if draft.kind == Kind::Region
            && zones::interrupts(draft.node)
            && draft.node.visibility() != Visibility::Covered
            || draft.node.visibility() == Visibility::InFront
        {
            urgent.push(draft);
        } else {
            take_urgent(&mut draft.children, urgent);
            drafts.push(draft);
        }
    }
}

fn append<'t>(
    items: &mut Vec<Item<'t>>,
    drafts: Vec<Draft<'t>>,
    parent: Option<usize>,
    zones: &[Zone],
) {
    let level =
        parent.map_or(0, |parent| items[parent].level + usize::from(items[parent].has_line()));
    for Draft { content, children } in drafts {
        let (index, zone) = (items.len(), zones[content.node.index()]);
        items.push(Item { content, zone, parent, end: 0, level });
        append(items, children, Some(index), zones);
        items[index].end = items.len();
    }
}
