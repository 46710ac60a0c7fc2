//! What the agent is told.

use pwproxy_sdk::browser::Restored;
use pwproxy_sdk::checkpoints::Checkpoint;
use pwproxy_sdk::session;

pub const RESUMED: &str = "The session was resumed in a new browser.";
pub const IDLE: &str = "The browser was stopped while the session was idle.";
pub const PROFILE: &str = "The browser was restarted with the new profile.";

const MAX_LINE_BYTES: usize = 240;
const MAX_LOSSES: usize = 5;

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

pub fn recovered(restored: &Restored, saved: &Checkpoint, with_tabs: bool) -> String {
    let what = match restored.tabs {
        0 => "cookies and storage".into(),
        1 => "cookies, storage and 1 tab".into(),
        tabs => format!("cookies, storage and {tabs} tabs"),
    };
    let mut lost = restored.lost.clone();
    if !with_tabs {
        lost.insert(0, format!("the tabs, as {} kept failing to load", saved.url));
    }
    format!(
        "Restored {what} from the checkpoint of {}. Unsent form input, history and old refs are gone.{}",
        age(saved.time),
        losses(&lost)
    )
}

/// A line for each thing that was not restored.
pub fn losses(lost: &[String]) -> String {
    let listed = lost.iter().take(MAX_LOSSES).map(|what| line(what));
    let rest = (lost.len() > MAX_LOSSES).then(|| format!("{} more", lost.len() - MAX_LOSSES));
    listed.chain(rest).map(|what| ["\nNot restored: ", &what, "."].concat()).collect()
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
