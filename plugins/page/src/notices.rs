//! What happened beside the page: dialogs, tabs, downloads and failed requests.

use page_tree::{clip, defuse, inert, quote};
use pwproxy_sdk::browser::{self, Modal, PageEvent, Status, Tab};
use pwproxy_sdk::log;

use crate::sections::Sections;

const MAX_MESSAGE_BYTES: usize = 1000;
const MAX_URL_BYTES: usize = 160;
/// Of each kind. The rest are counted.
const MAX_LINES: usize = 4;

#[derive(Default)]
pub struct Notices {
    /// How many tabs the agent knows of.
    tabs: Option<usize>,
}

impl Notices {
    /// What is new since the last time. A reply that lists the tabs needs no news of them.
    pub fn news(&mut self, status: Option<&Status>, lists_tabs: bool) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(Status { tabs, .. }) = status {
            let known = self.tabs.replace(tabs.len()).filter(|_| !lists_tabs);
            lines.extend(known.into_iter().flat_map(|known| tab_changes(known, tabs)));
        }
        match browser::events() {
            Ok(Some(events)) if events.items.is_empty() && events.dropped == 0 => {}
            Ok(Some(events)) => {
                let status =
                    status.cloned().or_else(|| browser::status().ok()?).unwrap_or_default();
                lines.extend(downloads(&events.items));
                lines.extend(failed_requests(&events.items, events.dropped, &status));
            }
            Ok(None) => {}
            Err(reason) => log::warn(format!("no page events: {reason}")),
        }
        lines
    }
}

pub fn modal(Modal { kind, message, tool }: &Modal) -> String {
    if kind == "file-chooser" {
        return format!("A file chooser is open. Clear it with {tool}.");
    }
    format!(
        "Open {kind} dialog: {}. Clear it with {tool}.",
        quote(&clip(message, MAX_MESSAGE_BYTES))
    )
}

/// Without a side channel, upstream's own words are all there is.
pub fn from_upstream(sections: &Sections, has_channel: bool) -> Vec<String> {
    let is_wanted = |line: &&str| !has_channel || line.starts_with("- New console entries");
    let tabs = if has_channel { "" } else { sections.tabs };
    let events = sections.events.lines().filter(is_wanted).chain(sections.paused.lines());
    let mut lines: Vec<String> =
        tabs.lines().map(|it| format!("Tab {}", plain(it))).chain(events.map(plain)).collect();
    if !has_channel && !sections.modal.is_empty() {
        lines.insert(0, plain(sections.modal));
    }
    lines
}

fn plain(line: &str) -> String {
    defuse(&inert(line.strip_prefix("- ").unwrap_or(line)))
}

fn address(url: &str) -> String {
    inert(&clip(url, MAX_URL_BYTES)).into()
}

fn tab_changes(known: usize, tabs: &[Tab]) -> Vec<String> {
    if tabs.len() < known {
        let gone = match known - tabs.len() {
            1 => "A tab".into(),
            count => format!("{count} tabs"),
        };
        return vec![format!("{gone} closed; {} still open.", tabs.len())];
    }
    // The first tab of a browser is no news.
    let opened = tabs.iter().enumerate().skip(known.max(1)).map(|(index, tab)| {
        let how = if tab.current { "It is the current tab" } else { "Select it with browser_tabs" };
        format!("Tab {index} opened: {}. {how}.", address(&tab.url))
    });
    bounded(opened.collect(), |rest| format!("{rest} more tabs opened."))
}

fn downloads(events: &[PageEvent]) -> Vec<String> {
    let has_finished = |wanted: &String| {
        events
            .iter()
            .any(|it| matches!(it, PageEvent::DownloadFinished { name, .. } if name == wanted))
    };
    let name_of = |name: &str| quote(&clip(name, MAX_URL_BYTES));
    let lines = events.iter().filter_map(|event| match event {
        PageEvent::DownloadStarted { name } if !has_finished(name) => {
            Some(format!("Downloading {}.", name_of(name)))
        }
        PageEvent::DownloadFinished { name, path } => {
            Some(format!("Downloaded {} to {}", name_of(name), inert(path)))
        }
        _ => None,
    });
    bounded(lines.collect(), |rest| format!("{rest} more downloads."))
}

/// Requests that differ only in their query or their numbers share a line.
fn failed_requests(events: &[PageEvent], dropped: u64, status: &Status) -> Vec<String> {
    let mut groups: Vec<(String, String, u64)> = Vec::new();
    let mut rest = dropped;
    for event in events {
        let PageEvent::RequestFailed { method, url, reason } = event else { continue };
        // The page's own status comes with its view, and it is the browser that asks for an icon.
        if (*url == status.url && status.http_status.is_some_and(|it| it >= 400))
            || url.ends_with("/favicon.ico")
        {
            continue;
        }
        let path = url_parts::without_query(url).replace(|it: char| it.is_ascii_digit(), "");
        let key = format!("{method} {path} {reason}");
        if let Some(group) = groups.iter_mut().find(|group| group.0 == key) {
            group.2 += 1;
        } else if groups.len() < MAX_LINES {
            let short = url_parts::shortened(url, &status.url);
            groups.push((
                key,
                format!(
                    "Request failed: {} {} ({})",
                    address(method),
                    address(short),
                    address(reason)
                ),
                0,
            ));
        } else {
            rest += 1;
        }
    }
    let line =
        |(_, line, more)| if more == 0 { line } else { format!("{line}, and {more} like it") };
    let rest = (rest > 0)
        .then(|| format!("Other requests that failed: {rest}. See browser_network_requests."));
    groups.into_iter().map(line).chain(rest).collect()
}

fn bounded(mut lines: Vec<String>, count: impl Fn(usize) -> String) -> Vec<String> {
    if lines.len() > MAX_LINES + 1 {
        let rest = lines.split_off(MAX_LINES).len();
        lines.push(count(rest));
    }
    lines
}
