//! The line that says why the page may not be finished.

use page_tree::{clip, inert};
use pwproxy_sdk::browser::{Busy, Waited};

pub const NOT_WATCHED: &str = "The page could not be watched, so it may still be changing.";

const REQUESTS_NAMED: usize = 2;
const REQUEST_BYTES: usize = 120;

pub fn still_busy(waited: &Waited) -> String {
    // To wait for more is poor advice, since the script may never end.
    if waited.busy == [Busy::Script] {
        return "The page is still busy: a script is running.".into();
    }
    let mut requests = Vec::new();
    let mut reasons = Vec::new();
    for busy in &waited.busy {
        let reason = match busy {
            Busy::Request { method, url } => {
                requests.push(request(method, url));
                continue;
            }
            Busy::Loading => "it is loading",
            Busy::Timers => "timers are pending",
            Busy::Animations => "animations are running",
            Busy::Changes => "content is being added",
            Busy::Script => "a script is running",
            Busy::Working => "it shows a spinner, a progress bar or nothing yet",
            _ => "other work is going on",
        };
        reasons.push(reason.to_owned());
    }
    if !requests.is_empty() {
        let mut named = requests[..requests.len().min(REQUESTS_NAMED)].join(", ");
        if requests.len() > REQUESTS_NAMED {
            named += &format!(" and {} more", requests.len() - REQUESTS_NAMED);
        }
        reasons.push(format!("waiting for {named}"));
    }
    let tenths = waited.waited_ms.saturating_add(50) / 100;
    format!(
        "The page is still busy after {}.{} s: {}. Use browser_wait_for to see more.",
        tenths / 10,
        tenths % 10,
        reasons.join("; ")
    )
}

/// The query is left out: it is long, and can hold what was typed.
fn request(method: &str, url: &str) -> String {
    let address = url_parts::without_query(url);
    inert(&clip(&format!("{method} {address}"), REQUEST_BYTES)).into_owned()
}
