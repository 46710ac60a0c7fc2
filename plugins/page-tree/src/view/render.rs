//! Writes the chosen lines, and marks each gap between them with a ref that opens it.

use reply_budget::Size;

use super::series::Member;
use super::{Mark, Plan, View};
use crate::layout::Visibility;
use crate::page_lines::{Kind, Style};
use crate::{clip, count};

/// A gap of so little text is counted, but a line to mark it would cost as much as the text.
const MAX_UNMARKED_LINES: usize = 3;

/// Nor is a gap this small marked after a title and its link, since the title's ref opens it.
const MAX_CARD_REST: usize = 8;

/// A line of the old page, in a diff.
pub(crate) struct Gone {
    pub line: String,
    /// The item that it is written before.
    pub before: usize,
    /// The item that it was in, if that is still there.
    pub owner: Option<usize>,
}

/// Lines that are left out between two that are shown.
struct Gap {
    first: usize,
    last: usize,
    lines: usize,
    /// How many of the lines are not minor, and whether all of those are text.
    weight: usize,
    is_text: bool,
    /// If it is the rest of a series, how many members it has.
    members: usize,
}

struct Writer<'p, 'o, 't> {
    plan: &'p Plan<'o, 't>,
    view: View,
    /// The shown items that the current one may be in.
    open: Vec<usize>,
    last_shown: Option<usize>,
    gap: Option<Gap>,
    /// Where the last line stands.
    visibility: Visibility,
}

impl Plan<'_, '_> {
    /// `None` if it does not fit.
    pub(super) fn render(
        &self,
        shown: &[bool],
        series: &[Option<Member>],
        style: Style,
        room: Size,
    ) -> Option<View> {
        let items = &self.page_lines.items;
        let mut out = Writer {
            plan: self,
            view: View::default(),
            open: vec![],
            last_shown: None,
            gap: None,
            visibility: Visibility::InView,
        };
        let mut gone = self.gone.iter().flatten().peekable();
        for index in 0..=items.len() {
            while let Some(line) = gone.next_if(|line| line.before <= index) {
                out.close_gap();
                let level = out.open.iter().filter(|&&open| {
                    Some(open) <= line.owner && line.owner < Some(items[open].end)
                });
                out.write('-', level.count(), &line.line);
                out.last_shown = None;
            }
            let Some(item) = items.get(index) else { break };
            if out.open.last().is_some_and(|&open| items[open].end <= index) {
                // What is left out of a heading runs on into its section.
                if out
                    .open
                    .iter()
                    .any(|&open| items[open].end <= index && items[open].kind != Kind::Heading)
                {
                    out.close_gap();
                }
                out.open.retain(|&open| items[open].end > index);
            }
            if shown[index] {
                out.show(index, style);
            } else {
                let is_hidden = || self.page_lines.subtree(index).all(|inner| !shown[inner]);
                out.skip(index, series[index].is_some() && is_hidden());
                out.view.left_out +=
                    usize::from(item.has_line() && self.marks[index] != Mark::Known);
            }
            if out.view.text.len() > room.bytes {
                return None;
            }
        }
        out.close_gap();
        room.holds(&out.view.text).then_some(out.view)
    }
}

impl Writer<'_, '_, '_> {
    fn write(&mut self, sign: char, level: usize, line: &str) {
        let text = &mut self.view.text;
        text.push_str(if text.is_empty() { "" } else { "\n" });
        if self.plan.gone.is_some() {
            text.extend([sign, ' ']);
        }
        text.extend(std::iter::repeat_n("  ", level).chain([line]));
    }

    fn show(&mut self, index: usize, style: Style) {
        self.close_gap();
        let item = &self.plan.page_lines.items[index];
        let mark = self.plan.marks[index];
        let style =
            if mark == Mark::Known { Style { clip: style.clip.min(120), ..style } } else { style };
        self.mark_sight(index);
        let excerpt = self.plan.excerpts.get(&index);
        let line = excerpt
            .map_or_else(|| item.line(style), |it| item.line_with(&clip(it, style.clip), style));
        self.write(if mark == Mark::Added { '+' } else { ' ' }, self.open.len(), &line);
        self.view.left_out +=
            usize::from(mark != Mark::Known && excerpt.is_none() && item.is_cut(style));
        self.last_shown = Some(index);
        if item.end > index + 1 {
            self.open.push(index);
        }
    }

    /// Says where the lines from here on stand. A container may reach across that border.
    fn mark_sight(&mut self, index: usize) {
        let item = &self.plan.page_lines.items[index];
        let visibility = if item.visibility() == Visibility::InFront {
            Visibility::InView
        } else {
            item.visibility()
        };
        let is_container = item.kind == Kind::Region && visibility != Visibility::OffScreen;
        let is_part = self
            .open
            .last()
            .is_some_and(|&open| self.plan.page_lines.items[open].kind != Kind::Region);
        if is_container
            || is_part
            || std::mem::replace(&mut self.visibility, visibility) == visibility
        {
            return;
        }
        let words = match visibility {
            Visibility::OffScreen => "(off screen)",
            Visibility::Covered => "(covered)",
            _ => "(on screen)",
        };
        self.write(' ', self.open.len(), words);
    }

    fn skip(&mut self, index: usize, is_member: bool) {
        let items = &self.plan.page_lines.items;
        let item = &items[index];
        let in_series =
            |gap: &Gap| items[gap.first].parent.is_none_or(|parent| index < items[parent].end);
        if self.gap.as_ref().is_some_and(|gap| gap.members > 0 && !in_series(gap)) {
            self.close_gap();
        }
        let is_wanted = self.plan.marks[index] != Mark::Known;
        let follows_sibling = item.parent.is_none_or(|parent| self.last_shown > Some(parent));
        let is_rest_of_sibling = |gap: &Gap| {
            gap.members == 0 && (gap.weight == 0 || items[gap.first].parent > item.parent)
        };
        if is_member && follows_sibling && self.gap.as_ref().is_some_and(is_rest_of_sibling) {
            self.close_gap();
        }
        if self.gap.is_none() && (is_wanted || is_member) {
            let members = usize::from(is_member && follows_sibling);
            self.gap = Some(Gap {
                first: index,
                last: index,
                lines: 0,
                weight: 0,
                is_text: true,
                members,
            });
        }
        let Some(gap) = &mut self.gap else { return };
        gap.members += usize::from(
            gap.members > 0 && index != gap.first && item.parent == items[gap.first].parent,
        );
        if is_wanted {
            (gap.last, gap.lines) = (index, gap.lines + 1);
            gap.weight += usize::from(!item.is_minor);
            gap.is_text &= item.is_minor || item.kind == Kind::Text;
        }
    }

    fn close_gap(&mut self) {
        let Some(gap) = self.gap.take().filter(|gap| gap.weight > 0) else { return };
        let page_lines = self.plan.page_lines;
        let before = self.last_shown.map(|index| (index, &page_lines.items[index]));
        if let Some((index, item)) = before.filter(|(_, item)| item.reference().is_some()) {
            let ends_section = |other: usize| {
                let other = &page_lines.items[other];
                other.kind == Kind::Heading && other.heading_level() <= item.heading_level()
            };
            let is_its_section =
                item.kind == Kind::Heading && !(gap.first..=gap.last).any(ends_section);
            if is_its_section
                || item.kind == Kind::Region && page_lines.subtree(index).contains(&gap.last)
            {
                self.last_shown = None;
                return self.view.text.push_str(&format!(" … {}", count(gap.lines, "line")));
            }
        }
        let follows_title = before
            .and_then(|(_, item)| item.parent)
            .is_some_and(|parent| page_lines.items[parent].kind == Kind::Heading);
        if follows_title && gap.members == 0 && gap.lines <= MAX_CARD_REST {
            return;
        }
        if gap.members == 0 && (gap.weight == 1 || gap.is_text && gap.weight <= MAX_UNMARKED_LINES)
        {
            return;
        }
        let amount = match (gap.members, page_lines.items[gap.first].node.role()) {
            (0, _) => count(gap.lines, "more line"),
            (members, "row") => count(members, "more row"),
            (members, "link") => count(members, "more link"),
            (members, _) => count(members, "more item"),
        };
        let last = page_lines.items[gap.last].node;
        let first = page_lines.items[gap.first].node;
        let around =
            std::iter::once(first).chain(first.ancestors()).filter(|node| node.contains(last));
        let opener = around.filter_map(|node| node.reference()).next();
        let opener = opener.map(|reference| format!(" [ref={reference}]")).unwrap_or_default();
        let sign = if self.plan.marks[gap.last] == Mark::Added { '+' } else { ' ' };
        self.write(sign, self.open.len(), &format!("… {amount}{opener}"));
        self.last_shown = None;
    }
}
