//! The answer to a read of the console.

use pwproxy_sdk::history::ConsoleEntry;
use reply_budget::{Size, no_such_page, page_footer};
use tool_arguments::quote;

use crate::groups::{self, Group};
use crate::level::Level;
use crate::page_text::{masked, one_line, push_wrapped};
use crate::query::Query;

/// How much of an entry is shown.
struct Detail {
    text_bytes: usize,
    stack_lines: usize,
}

const OVERVIEW: Detail = Detail { text_bytes: 500, stack_lines: 5 };
const WHOLE: Detail = Detail { text_bytes: usize::MAX, stack_lines: usize::MAX };

pub fn answer(entries: &[ConsoleEntry], query: &Query, page_room: Size) -> Result<String, String> {
    let wanted = entries.iter().filter(|entry| {
        let is_found = query.search.as_ref().is_none_or(|(_, pattern)| {
            [&entry.text, &entry.location, &entry.stack].iter().any(|it| pattern.find(it).is_some())
        });
        Level::of(entry) >= query.level && is_found
    });
    // A search is the way to everything that the overview folds or cuts.
    let (groups, detail) = match query.search {
        Some(_) => (groups::repeats(wanted), WHOLE),
        None => (groups::near_repeats(wanted), OVERVIEW),
    };

    let call = query.as_call();
    let room = Size { bytes: page_room.bytes.saturating_sub(call.len()).max(40), ..page_room };
    let mut text = String::new();
    let mut add = |line: &str| push_wrapped(&mut text, line, room.bytes / 2);
    add(&heading(&groups, &detail, entries.len(), query));
    groups.iter().flat_map(|group| lines(group, &detail)).for_each(|line| add(&line));

    let pages = room.pages(text.trim_end_matches('\n'));
    match pages.get(query.page - 1) {
        None => Err(no_such_page(query.page, pages.len())),
        Some(&page) if pages.len() == 1 => Ok(page.into()),
        Some(page) => Ok(format!("{page}{}", page_footer(page, query.page, pages.len(), &call))),
    }
}

fn heading(groups: &[Group], detail: &Detail, total: usize, query: &Query) -> String {
    if total == 0 {
        return "No console entries: nothing was logged.".into();
    }
    let matching = query.search.as_ref().map(|(text, _)| format!(" matching {}", quote(text)));
    let matching = matching.unwrap_or_default();
    if groups.is_empty() {
        let level = match query.level {
            Level::Debug => String::new(),
            Level::Error => " at level error".into(),
            level => format!(" at level {} or worse", level.name()),
        };
        return format!("No console entries{level}{matching}, of {total} logged.");
    }
    let counts = Level::WORST_FIRST.into_iter().filter_map(|level| {
        let of_level = groups.iter().filter(|group| Level::of(group.first) == level);
        Some(of_level.map(|group| group.count).sum()).filter(|&n| n > 0).map(|n| level.count(n))
    });
    let is_shortened = groups.iter().any(|Group { first, last, .. }| {
        last.is_some()
            || first.text.len().max(first.location.len()) > detail.text_bytes
            || stack(first).lines().count() > detail.stack_lines
    });
    let advice =
        if is_shortened { " get_console_content(search_for) shows entries whole." } else { "" };
    format!("Console{matching}: {}.{advice}", counts.collect::<Vec<_>>().join(", "))
}

/// An exception's stack starts with its message again, which is left out.
fn stack(entry: &ConsoleEntry) -> &str {
    let after_message = entry.stack.strip_prefix(&entry.text);
    after_message.filter(|it| it.is_empty() || it.starts_with('\n')).unwrap_or(&entry.stack).trim()
}

/// Only the first line starts at the margin, and it starts with the label.
fn lines(group: &Group, detail: &Detail) -> Vec<String> {
    let describe = |entry: &ConsoleEntry| {
        let text = one_line(&entry.text, detail.text_bytes);
        match one_line(&entry.location, detail.text_bytes) {
            location if location.is_empty() => text.into_owned(),
            location => format!("{text} @ {location}"),
        }
    };
    let mut lines = vec![format!("{} {}", group.label(), describe(group.first))];

    if !group.first.stack.is_empty() {
        let stack = masked(stack(group.first));
        let mut frames = stack.lines().map(str::trim).filter(|frame| !frame.is_empty());
        for frame in frames.by_ref().take(detail.stack_lines) {
            let frame = one_line(frame.strip_prefix("at ").unwrap_or(frame), detail.text_bytes);
            lines.push(format!("  at {frame}"));
        }
        lines.extend(Some(frames.count()).filter(|&n| n > 0).map(|n| format!("  (+{n} frames)")));
    }
    lines.extend(group.last.map(|last| format!("  last: {}", describe(last))));
    lines
}
