//! The fix for a browser that does not start. Playwright's own advice is meant for its API.

use crate::chain::Reply;

/// What Playwright's error holds, and what a user of the proxy can do about it.
const FIXES: [(&[&str], &str); 6] = [
    (
        &["sandboxing failed", "No usable sandbox", "without --no-sandbox"],
        "Chromium's sandbox cannot start here, as in many containers. Allow user namespaces, \
         or add --no-sandbox to pwproxy's arguments if you trust the pages.",
    ),
    (
        &["executable doesn't exist at"],
        "The browser is not where --executable-path says. Correct the flag, or leave it out.",
    ),
    (
        &["is not found at"],
        "That browser is not installed. Install it from its maker, or leave out --browser.",
    ),
    (
        &["is not installed", "Executable doesn't exist at"],
        "The browser is not installed. Run `pwproxy setup`, with the same --browser flag if there is one.",
    ),
    (
        &[
            "missing dependencies",
            "Missing system dependencies",
            "error while loading shared libraries",
        ],
        "The browser lacks system libraries. Install Chromium with the system's package manager, \
         or run `npx playwright install-deps`.",
    ),
    (
        &["XServer", "Missing X server"],
        "There is no display for the browser's window. Add --headless to pwproxy's arguments.",
    ),
];

/// For a call that failed with no browser open, whose text therefore is not a page's.
pub fn with_fix(reply: Reply) -> Reply {
    let text = reply.text();
    let Some((_, fix)) = FIXES.iter().find(|(signs, _)| signs.iter().any(|s| text.contains(s)))
    else {
        return reply;
    };
    tracing::error!("the browser did not start: {text}");
    Reply::error(format!("{fix} pwproxy's log has the details."))
}
