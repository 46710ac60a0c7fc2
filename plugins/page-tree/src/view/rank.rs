//! Orders lines by how much they help to choose the next action.

use std::collections::BTreeMap;

use reply_budget::Size;

use super::queue::{Queue, content_queue};
use super::series::Member;
use super::{Mark, Plan};
use crate::PageLines;
use crate::layout::Visibility;
use crate::page_lines::{Item, Kind, Zone};

/// A row or card of at most this many lines is shown whole or not at all.
const MAX_RECORD_LINES: usize = 12;

/// Outside records, a control's name tells nothing new after this many times.
const MAX_NAMESAKES: usize = 2;

/// Minor lines do not fill whatever room is left: there is one for this many bytes at most.
const MINOR_SPACING: usize = 600;

/// A form is sent by one of the last buttons, so this many of them go first.
const LAST_BUTTONS: usize = 3;

/// About as much as standing one screen of text further down.
const OFF_SCREEN_HANDICAP: usize = 600;

/// Lines that are taken together.
struct Unit {
    /// Renewed lines have queues of their own, so that they never hold up a change.
    queue: (Queue, bool),
    /// What is on the screen goes first in its queue.
    is_off_screen: bool,
    /// The lowest goes first in its queue; ties go in document order.
    precedence: usize,
    /// How many bytes of the content come before it.
    distance: usize,
    lines: Vec<usize>,
}

/// Roughly the bytes of an item's line in a view that is short of room.
pub(super) fn cost(item: &Item) -> usize {
    20 + item.name.len().min(120) + item.value.len().min(240)
}

/// The lines that could fit, with their scores, best (lowest) first.
pub(super) fn rank(plan: &Plan, series: &[Option<Member>], room: Size) -> Vec<(usize, usize)> {
    let limit = room.lines;
    let mut units = units(plan, series);
    units.sort_unstable_by_key(|unit| {
        (unit.queue, unit.is_off_screen, unit.precedence, unit.lines.last().copied())
    });
    let mut ranked = Vec::new();
    for queue in units.chunk_by(|first, second| first.queue == second.queue) {
        let mut spent = 0;
        for unit in queue.iter().take(if queue[0].queue.0 == Queue::Minor {
            limit.min(room.bytes / MINOR_SPACING)
        } else {
            limit
        }) {
            let bytes: usize =
                unit.lines.iter().map(|&index| cost(&plan.page_lines.items[index])).sum();
            let (queue, is_renewed) = unit.queue;
            let score = (spent + bytes / 2) * if is_renewed { 400 } else { 100 } / queue.share()
                + queue.handicap(unit.distance)
                + if unit.is_off_screen { OFF_SCREEN_HANDICAP } else { 0 };
            ranked.extend(unit.lines.iter().map(|&index| (score, index)));
            spent += bytes;
        }
    }
    ranked.sort_unstable();
    ranked.truncate(limit);
    ranked
}

fn units(plan: &Plan, series: &[Option<Member>]) -> Vec<Unit> {
    let page_lines = plan.page_lines;
    let mut frame_sizes = vec![0; page_lines.items.len()];
    page_lines
        .frames()
        .for_each(|frame| frame_sizes[page_lines.subtree(frame)].fill(page_lines.size(frame)));
    let mut namesakes: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    let mut units = Vec::new();
    let mut distance = 0;
    let last_buttons: Vec<_> = page_lines
        .lines()
        .rev()
        .filter(|&index| ends_form(&page_lines.items[index]))
        .take(LAST_BUTTONS)
        .collect();
    let is_in_view = |item: &Item| {
        item.zone == Zone::Main
            && item.visibility() == Visibility::InView
            && !matches!(item.kind, Kind::Group | Kind::Region)
    };
    let first_in_view = page_lines.items.iter().position(is_in_view).unwrap_or_default();
    let has_fields = page_lines.items.iter().any(|item| item.is_entry() && item.zone == Zone::Main);
    // Where the current record ends, and the current member of a series that is spare, folded or one of very many.
    let (mut taken_until, mut spare_until, mut folded_until, mut long_until) = (0, 0, 0, 0);
    for (index, item) in page_lines.items.iter().enumerate() {
        match series[index] {
            Some(Member::Folded) => {
                (folded_until, long_until) = (folded_until.max(item.end), long_until.max(item.end))
            }
            // A title says more for its size than the rest of its card.
            Some(Member::Spare) if page_lines.has_heading(index) => {
                folded_until = folded_until.max(item.end)
            }
            Some(Member::Spare) => spare_until = spare_until.max(item.end),
            _ => {}
        }
        if index < folded_until && !(item.kind == Kind::Heading && item.level <= 2) {
            continue;
        }
        let is_record = index >= taken_until.max(folded_until) && is_record(plan, series, index);
        let lines: Vec<_> = if is_record || index < folded_until {
            taken_until = taken_until.max(item.end);
            let is_part = |&inner: &usize| {
                let part = &page_lines.items[inner];
                plan.is_wanted(inner)
                    && !part.is_minor
                    && (is_record || part.node.role() != "button")
            };
            without_twins(page_lines, page_lines.subtree(index).filter(is_part).collect())
        } else if plan.is_wanted(index) && (index >= taken_until || item.is_minor) {
            with_label(plan, index)
        } else {
            continue;
        };
        if item.is_minor
            && item.parent.is_some_and(|parent| page_lines.items[parent].kind == Kind::Heading)
        {
            continue;
        }
        let is_added = lines.iter().any(|&line| plan.marks[line] == Mark::Added);
        let is_renewed = lines.iter().all(|&line| plan.marks[line] == Mark::Renewed);
        let is_namesake = item.kind == Kind::Control && !is_record && !item.node.is_field() && {
            let count = namesakes.entry((item.node.role(), &item.name)).or_default();
            *count += 1;
            *count > MAX_NAMESAKES
        };
        let zone = if is_added && item.zone != Zone::Urgent { Zone::Main } else { item.zone };
        let (queue, precedence) = match zone {
            _ if item.kind == Kind::Region && frame_sizes[index] == page_lines.size(index) => {
                (Queue::Landmark, 0)
            }
            _ if item.is_minor || is_namesake => (Queue::Minor, usize::from(zone != Zone::Urgent)),
            Zone::Covered if item.visibility() == Visibility::Covered => (Queue::Spare, 1),
            Zone::Footer | Zone::Covered => (Queue::Minor, 2),
            Zone::Urgent if index >= spare_until => {
                (Queue::Urgent, usize::from(item.kind != Kind::Control && item.value.len() > 240))
            }
            Zone::Frame if item.is_entry() => (Queue::Field, 3),
            // Small blocks, such as page numbers and breadcrumbs, say the most about this page.
            Zone::Frame => (Queue::Frame, frame_sizes[index]),
            _ if item.kind == Kind::Heading && index >= long_until => {
                (Queue::Heading, item.heading_level())
            }
            _ if index < spare_until.max(folded_until) => (Queue::Spare, 0),
            _ if is_record && (lines.len() > 1 || item.node.role() == "row") => {
                (Queue::Record, usize::from(zone == Zone::Outside))
            }
            _ if has_fields && last_buttons.contains(&index) => (Queue::Button, 0),
            _ => (content_queue(item), 1 + usize::from(zone == Zone::Outside)),
        };
        let size: usize = lines.iter().map(|&line| cost(&page_lines.items[line])).sum();
        // A form is filled and sent as a whole, wherever the screen ends, and headings say what lies beyond.
        let is_off_screen = item.visibility() == Visibility::OffScreen
            && !(matches!(queue, Queue::Field | Queue::Heading)
                || queue == Queue::Button && precedence == 0);
        let is_above = is_off_screen && index < first_in_view;
        let own_distance = if is_above { first_in_view * 20 } else { distance };
        units.push(Unit {
            queue: (queue, is_renewed),
            is_off_screen,
            precedence,
            distance: own_distance,
            lines,
        });
        let counts = zone == Zone::Main && !item.is_minor && index >= spare_until && !is_above;
        distance += if counts { size } else { 0 };
    }
    units
}

/// A card often links to one place from both its picture and its title.
fn without_twins(page_lines: &PageLines, mut lines: Vec<usize>) -> Vec<usize> {
    let link = |index: usize| {
        let item = &page_lines.items[index];
        item.node
            .property("url")
            .filter(|_| item.kind == Kind::Control)
            .map(|url| (url, &item.name))
    };
    let all = lines.clone();
    lines.retain(|&line| {
        link(line).is_none_or(|this| {
            !all.iter().any(|&later| later > line && link(later).as_ref() == Some(&this))
        })
    });
    lines
}

fn ends_form(item: &Item) -> bool {
    item.zone == Zone::Main
        && item.node.role() == "button"
        && item.node.attribute("disabled").is_none()
}

fn is_record(plan: &Plan, series: &[Option<Member>], index: usize) -> bool {
    let page_lines = plan.page_lines;
    let item = &page_lines.items[index];
    let is_form = || page_lines.items[page_lines.subtree(index)].iter().any(|it| it.is_entry());
    page_lines.size(index) <= MAX_RECORD_LINES
        && match (item.kind, series[index]) {
            (Kind::Row | Kind::Group, Some(_)) => true,
            (Kind::Row, None) => item.node.role() == "row" && !is_form(),
            _ => false,
        }
}

/// A line, and for a field that has no name or is marked invalid the text beside it.
fn with_label(plan: &Plan, index: usize) -> Vec<usize> {
    let page_lines = plan.page_lines;
    let item = &page_lines.items[index];
    let before = page_lines.lines_in(0..index).next_back().filter(|_| item.name.is_empty());
    let after = page_lines.lines_in(item.end..page_lines.items.len()).next();
    let after = after.filter(|_| {
        item.node.attribute("invalid").is_some() || item.name.is_empty() && !item.is_entry()
    });
    let beside = [before, after].into_iter().flatten().filter(|_| item.node.is_field());
    beside
        .filter(|&text| page_lines.items[text].kind == Kind::Text && plan.is_wanted(text))
        .chain([index])
        .collect()
}
