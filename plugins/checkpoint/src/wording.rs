//! What the agent is told.

use pwproxy_sdk::session;
use tool_arguments::quote;

use crate::channel::{BlankTab, Capture, Restored};

pub const RESUMED: &str = "The session was resumed in a new browser.";
pub const IDLE: &str = "The browser was stopped while the session was idle.";
pub const RULES: &str = "The browser was restarted under the pipeline's network rules.";
pub const PROFILE: &str = "The browser was restarted with the new profile.";
pub const BEHIND: &str = "whatever changed after that checkpoint, as no later one could be taken";

const BORROWED: &str = "No cookies or storage were written, as this browser is not pwproxy's own, \
                        so check that you are signed in.";

const MAX_LINE_BYTES: usize = 240;
const MAX_LOSSES: usize = 8;

/// Text that may come from a page, made fit for one line.
pub fn line(text: &str) -> String {
    page_tree::inert(&page_tree::clip(text, MAX_LINE_BYTES)).into()
}

pub fn crashed(cause: &str) -> String {
    format!("The browser was lost in a crash: {}.", line(cause.trim_end_matches('.')))
}

/// How long ago a time was, roughly.
pub fn age(time: u64) -> String {
    match session::now().saturating_sub(time) / 1000 {
        seconds @ ..120 => format!("{seconds} s ago"),
        seconds @ ..7200 => format!("{} min ago", seconds / 60),
        seconds @ ..172_800 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} days ago", seconds / 86_400),
    }
}

pub fn recovered(restored: &Restored, time: u64) -> String {
    let Restored { survivors, written, borrowed, left, lost, .. } = restored;
    let reopened = restored.tabs.saturating_sub(survivors + usize::from(left.is_some()));
    let what = match (written, reopened) {
        (true, 0) => "cookies and storage".into(),
        (true, _) => format!("cookies, storage and {}", tabs(reopened)),
        (false, _) => tabs(reopened),
    };
    let but = if *written { but_for(lost) } else { "" };
    let mut sentences = Vec::new();
    if *written || reopened > 0 || *survivors == 0 {
        sentences.push(format!("Restored {what} from the checkpoint of {}{but}.", age(time)));
    }
    if *survivors > 0 {
        sentences.push(format!("Found {} still open.", tabs(*survivors)));
    }
    if let Some(BlankTab { url, .. }) = left {
        sentences.push(format!("{} was not loaded: this call leaves that page.", line(url)));
    }
    match (written, borrowed) {
        (true, _) => {}
        (false, true) => sentences.push(BORROWED.into()),
        (false, false) => sentences.push("The browser kept its cookies and storage.".into()),
    }
    let all_survived = *survivors > 0 && *survivors == restored.tabs;
    let gone = if all_survived { "Old refs" } else { "Unsent form input, history and old refs" };
    format!("{} {gone} are gone.{}", sentences.join(" "), not_among("restored", lost))
}

fn tabs(count: usize) -> String {
    match count {
        0 => "no tabs".into(),
        1 => "1 tab".into(),
        count => format!("{count} tabs"),
    }
}

pub fn saved(name: &str, Capture { url, omitted, visited, .. }: &Capture) -> String {
    let told = format!("Saved the login {} at {}{}.", quote(name), line(url), but_for(omitted));
    let sites = visited.iter().map(|origins| {
        format!(
            " It holds only the sites that this session visited: {}.",
            line(&origins.join(", "))
        )
    });
    [told, sites.collect(), not_among("saved", omitted)].concat()
}

/// Ends a sentence that would claim too much if anything is missing.
pub fn but_for(missing: &[String]) -> &'static str {
    if missing.is_empty() { "" } else { ", except as listed below" }
}

/// A line for each thing that was not `done`.
pub fn not_among(done: &str, missing: &[String]) -> String {
    let listed = missing.iter().take(MAX_LOSSES).map(|what| line(what));
    let rest = (missing.len() > MAX_LOSSES).then(|| format!("{} more", missing.len() - MAX_LOSSES));
    listed.chain(rest).map(|what| ["\nNot ", done, ": ", &what, "."].concat()).collect()
}

pub fn blank(why: &str) -> String {
    format!("{}, so the browser starts blank.", line(why))
}

pub fn not_run(tool: &str) -> String {
    format!(
        "{} was not run: it was meant for the page as it was before. Check the page, then call it again.",
        line(tool)
    )
}

pub fn not_restored(story: &str, reason: &str, tool: &str) -> String {
    format!(
        "{story} The checkpoint could not be restored: {}. {} was not run.\n\
         Call it again to retry, or call browser_close to start blank.",
        line(reason),
        line(tool)
    )
}
