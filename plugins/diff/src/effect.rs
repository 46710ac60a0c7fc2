//! Puts into words what an action did to the page.

use page_tree::{Change, FETCH, FOOTER, Folds, Outline, Tree, anchored, title_line, url_line};
use reply_budget::Size;

use crate::Snapshot;

/// What is gone is rarely acted on, so it gets little of the room.
const GONE_BYTES: usize = 400;

/// A change of at most this size is sent even if the whole page is smaller: it says more.
const SMALL_CHANGE_BYTES: usize = 500;

/// The room for the section that a link within the page leads to.
const SECTION_BYTES: usize = 1000;

/// A new document is shown as a change if at most one line in this many differs.
const NEAR_IDENTICAL: usize = 5;

pub struct Action<'a> {
    pub tool: &'a str,
    pub failed: bool,
    pub room: Size,
}

impl Action<'_> {
    /// `None` if a first view serves better. `has_view` says that a plugin further out can show one.
    pub fn effect(&self, before: &Snapshot, now: &Snapshot, has_view: bool) -> Option<String> {
        let is_new_document = before.page.document != now.page.document;
        if is_new_document && !self.may_have_reloaded(before, now) {
            return None;
        }
        let mut lines = moves(before, now);
        if lines.is_empty() && before.tree == now.tree && !is_new_document {
            return Some(self.nothing("No changes on the page."));
        }

        let (old_tree, new_tree) = (Tree::parse(&before.tree), Tree::parse(&now.tree));
        let (old, new) = (Outline::of(&old_tree), Outline::of(&new_tree));
        let change = Change::between(&old, &new);
        let (added, removed, renewed) = (change.added(), change.removed(), change.renewed());
        if is_new_document && added.max(removed) * NEAR_IDENTICAL > new.line_count() {
            return None;
        }
        let is_same = added + removed == 0;
        match (is_new_document, is_same, renewed) {
            (true, true, _) => {
                lines.push("No changes, but the page loaded again, so all refs are new.".into())
            }
            (true, false, _) => lines.push("The page loaded again, so all refs are new.".into()),
            (false, true, 0) if lines.is_empty() => {
                return Some(self.nothing(&unchanged(&old_tree, &new_tree)));
            }
            (false, true, 0) | (false, false, 0..=2) => {}
            (false, true, _) => lines.push("No changes, but these controls have new refs:".into()),
            (false, false, _) => lines.push("Unsigned controls have new refs.".into()),
        }

        let room = self.room.minus(Size::of(&lines.join("\n"))).minus(FOOTER);
        let anchor = (is_same && before.page.url != now.page.url)
            .then(|| anchored(&new_tree, &now.page.url))
            .flatten();
        let view = match anchor.filter(|_| !is_new_document) {
            Some(section) => Outline::within(&new_tree, section)
                .view(room.at_most(SECTION_BYTES), Folds::default()),
            None => change.view(room, GONE_BYTES),
        };
        // A first view starts at the top, so it would miss a change that is large but far down.
        let is_mostly_new = added * 2 > new.line_count();
        let is_longer_than_page = || {
            let whole = new.view(room, Folds::default());
            view.text.len() > SMALL_CHANGE_BYTES
                && whole.left_out == 0
                && whole.text.len() < view.text.len()
        };
        if has_view
            && (is_mostly_new && view.left_out > 0
                || new.line_count() <= room.lines && is_longer_than_page())
        {
            return None;
        }
        let text = view.with_footer(FETCH);
        lines.push(if text.is_empty() && !is_new_document {
            "No other changes.".into()
        } else {
            text
        });
        Some(lines.join("\n").trim_end().into())
    }

    /// Whether a new document may be the old one again, as after a reload or a form that was refused.
    /// An agent that goes somewhere, even to where it is, wants to see what is there.
    fn may_have_reloaded(&self, before: &Snapshot, now: &Snapshot) -> bool {
        let [old_path, new_path] =
            [before, now].map(|snapshot| snapshot.page.url.split(['?', '#']).next());
        let goes_somewhere =
            self.tool.starts_with("browser_navigate") || self.tool == "browser_tabs";
        !goes_somewhere && old_path == new_path && before.page.http_status == now.page.http_status
    }

    /// An error says enough by itself.
    fn nothing(&self, sentence: &str) -> String {
        if self.failed { String::new() } else { sentence.into() }
    }
}

/// The lines for a new title or URL.
pub fn moves(before: &Snapshot, now: &Snapshot) -> Vec<String> {
    let title = (before.page.title != now.page.title).then(|| title_line(&now.page.title));
    let url = (before.page.url != now.page.url).then(|| url_line(&now.page.url));
    title.into_iter().chain(url).collect()
}

/// Moving the focus is all that some keys do.
fn unchanged(old: &Tree, new: &Tree) -> String {
    let [was, is] =
        [old, new].map(|tree| tree.nodes().rfind(|node| node.attribute("active").is_some()));
    match is.filter(|is| is.is_control() && was.is_none_or(|was| was.reference() != is.reference()))
    {
        Some(control) => format!("No changes on the page. The focus is on {control}"),
        None => "No changes on the page.".into(),
    }
}
