//! First views, changes, `get_content` and the budget.

mod budget;
mod changes;
mod images;
mod other_servers;
mod sizes;

use crate::support::*;

#[track_caller]
fn assert_in_budget(reply: &Reply) {
    let (bytes, lines) = (reply.text.len(), reply.text.lines().count());
    assert!(bytes <= 8000 && lines <= 200, "{bytes} bytes and {lines} lines:\n{}", reply.text);
}

/// Reads every page and joins them, as the footers say to.
fn read_all(proxy: &mut Proxy, mut arguments: Value, max_bytes: usize) -> String {
    let mut whole = String::new();
    for page in 1.. {
        arguments["page"] = page.into();
        let text = proxy.ok("get_content", arguments.clone()).text;
        assert!(text.len() <= max_bytes && text.lines().count() <= 200, "page {page}:\n{text}");
        let (body, footer) = text.rsplit_once(&format!("\nPage {page} of ")).unwrap_or((&text, ""));
        whole += body;
        if !footer.contains("Next:") {
            break;
        }
        whole += if footer.contains("mid-line") { "" } else { "\n" };
    }
    whole
}
