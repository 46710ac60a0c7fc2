//! Errors and warnings that the agent has not been told of.

use pwproxy_sdk::history::ConsoleEntry;
use pwproxy_sdk::parts::Page;

use crate::groups::{self, Group};
use crate::level::Level;
use crate::page_text::{masked, one_line};

/// A page can log without end while the agent is away. Errors past this much are only counted.
const MAX_HELD_BYTES: usize = 16 << 20;

const MAX_TEXT_BYTES: usize = 200;
const MAX_LOCATION_BYTES: usize = 100;

/// How Chromium logs a request that failed.
const FAILED_REQUEST: &str = "Failed to load resource: ";

#[derive(Default)]
pub struct News {
    errors: Vec<ConsoleEntry>,
    held_bytes: usize,
    errors_not_held: usize,
    warnings: usize,
}

impl News {
    pub fn add(&mut self, entries: Vec<ConsoleEntry>) {
        for entry in entries {
            match Level::of(&entry) {
                Level::Error if self.held_bytes < MAX_HELD_BYTES => {
                    self.held_bytes +=
                        size_of::<ConsoleEntry>() + entry.text.len() + entry.location.len();
                    self.errors.push(ConsoleEntry {
                        call: String::new(),
                        stack: String::new(),
                        ..entry
                    });
                }
                Level::Error => self.errors_not_held += 1,
                Level::Warn => self.warnings += 1,
                Level::Info | Level::Debug => {}
            }
        }
    }

    /// After a read of the console, only errors that it did not cover are still news.
    pub fn forget(&mut self, was_read: impl Fn(&ConsoleEntry) -> bool) {
        self.errors.retain(|entry| !was_read(entry));
        (self.held_bytes, self.errors_not_held, self.warnings) = (0, 0, 0);
    }

    /// The lines for a reply, if there is anything to say. `page` is the reply's own.
    pub fn notice(mut self, page: Option<&Page>, max_errors: usize) -> Option<String> {
        // A reply with a page comes from the plugin that reports failed requests itself.
        self.errors.retain(|entry| page.is_none() || !entry.text.starts_with(FAILED_REQUEST));
        let mut groups = groups::near_repeats(self.errors.iter());
        // What is logged over and over is rarely what the action caused.
        groups.sort_by_key(|group| group.count > 1);
        let (shown, rest) = groups.split_at(groups.len().min(max_errors));

        let mut lines: Vec<String> = shown.iter().map(|group| line(group, page)).collect();
        let errors = self.errors_not_held + rest.iter().map(|group| group.count).sum::<usize>();
        let counts: Vec<String> = [(Level::Error, errors), (Level::Warn, self.warnings)]
            .into_iter()
            .filter(|&(_, count)| count > 0)
            .map(|(level, count)| level.count(count))
            .collect();
        if !counts.is_empty() {
            let is_elsewhere =
                |group: &Group| page.is_some_and(|page| page.document != group.first.document);
            let call = match rest {
                [] => "",
                _ if rest.iter().any(is_elsewhere) => " See get_console_content(ref_id=\"all\").",
                _ => " See get_console_content().",
            };
            let also = if shown.is_empty() { "" } else { "also " };
            lines.push(format!("Console: {also}{}.{call}", counts.join(", ")));
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

fn line(group: &Group, page: Option<&Page>) -> String {
    let ConsoleEntry { text, location, .. } = group.first;
    let line = format!("Console {} {}", group.label(), one_line(text, MAX_TEXT_BYTES));
    if location.is_empty() {
        return line;
    }
    let location = masked(location);
    let page = page.filter(|page| url_parts::Url::split(&page.url).is_web());
    let short = page.map_or(&*location, |page| url_parts::shortened(&location, &page.url));
    format!("{line} @ {}", one_line(short, MAX_LOCATION_BYTES))
}
