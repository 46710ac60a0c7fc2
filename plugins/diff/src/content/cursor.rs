//! Remembers the last plain read of each document, so that the next gives only what changed.

use page_tree::{Change, FOOTER, PageLines};
use pwproxy_sdk::history::{self, Entry};
use reply_budget::{Budget, Size};

use super::source::{Content, snapshot};
use crate::Snapshot;
use crate::effect::moves;

/// Moves the document's cursor to `entry`, and says what changed since where it was.
///
/// `None` means that the content itself is due: at a first read, after a reset, or for an older call.
pub fn advance(
    entry: &Entry,
    content: &Content,
    reset: bool,
    budget: Budget,
) -> Result<Option<String>, String> {
    let name = match content {
        Content::Page(now) if now.page.document.is_empty() => {
            format!("url:{}:{}", entry.session(), now.page.url)
        }
        Content::Page(now) => format!("document:{}", now.page.document),
        Content::Reply { .. } => format!("reply:{}", entry.id()),
    };
    let base = history::cursor(&name)?.filter(|base| !reset && base.time() <= entry.time());
    // Reading still works when nothing can be written.
    _ = history::set_cursor(&name, entry);
    let Some(base) = base else { return Ok(None) };
    let since = format!("since ref_id {}", base.ref_id());
    let nothing = format!("No changes {since}. To read it all again, add reset_cursor=true.");
    Ok(match content {
        Content::Page(now) if base.id() != entry.id() => {
            snapshot(&base)?.map(|before| changes(&before, now, &since, budget).unwrap_or(nothing))
        }
        _ => Some(nothing),
    })
}

fn changes(before: &Snapshot, now: &Snapshot, since: &str, budget: Budget) -> Option<String> {
    let mut lines = moves(before, now);
    let (old_tree, new_tree) = (before.parse_whole(&before.tree), now.parse_whole(&now.tree));
    let (old, new) = (PageLines::of(&old_tree), PageLines::of(&new_tree));
    let change = Change::between(&old, &new);
    let header = match (lines.len() + change.added() + change.removed(), change.renewed()) {
        (0, 0) => return None,
        (0, _) => format!("No changes {since}, but these controls have new refs:"),
        _ => format!("Changes {since}:"),
    };
    lines.insert(0, header);
    let room = budget.reply.minus(Size::of(&lines.join("\n"))).minus(FOOTER);
    lines.push(change.view(room, room.bytes).with_footer("get_content(reset_cursor=true)"));
    Some(lines.join("\n").trim_end().into())
}
