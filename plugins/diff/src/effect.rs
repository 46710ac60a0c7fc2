//! Puts into words what an action did to the page.

use page_tree::{
    Change, FETCH, FOOTER, Folds, Outline, Tree, View, anchored, title_line, url_line,
};
use reply_budget::Size;

use crate::Snapshot;

/// What is gone is rarely acted on, so it gets little of the room.
const GONE_BYTES: usize = 400;

/// A change of at most this size is sent even if the whole page is smaller: it says more.
const SMALL_CHANGE_BYTES: usize = 500;

/// The room for the section that a link within the page leads to.
const SECTION_BYTES: usize = 1000;

/// Such a link may also change this many lines, by marking the section or itself.
const HIGHLIGHT_LINES: usize = 2;

/// A new document is shown as a change if at most one line in this many differs.
const NEAR_IDENTICAL: usize = 5;

/// After any other tool, such as a navigation or a batch, a new document always gets a first view.
const RELOADING_TOOLS: [&str; 5] = [
    "browser_click",
    "browser_type",
    "browser_press_key",
    "browser_select_option",
    "browser_reload",
];

const NO_CHANGES: &str = "No changes on the page.";

pub struct Action<'a> {
    pub tool: &'a str,
    pub failed: bool,
    pub before: &'a Snapshot,
    pub after: &'a Snapshot,
    pub room: Size,
    /// Whether a plugin further out can show a first view in place of the change.
    pub has_view: bool,
}

impl Action<'_> {
    /// `None` if a first view serves better.
    ///
    /// A modal dialog garbles the page behind it. So `beneath` keeps the page from before it opened,
    /// to compare with once it has closed.
    pub fn effect(&self, beneath: &mut Option<Snapshot>) -> Option<String> {
        let (before, after) = (self.before, self.after);
        beneath.take_if(|beneath| beneath.page.document != after.page.document);
        if self.is_new_document() && !self.may_have_reloaded() {
            return None;
        }
        if before.page == after.page && before.tree == after.tree {
            return Some(self.unless_failed(NO_CHANGES.into()));
        }

        let (old_tree, new_tree) = (Tree::parse(&before.tree), Tree::parse(&after.tree));
        let (old, new) = (Outline::of(&old_tree), Outline::of(&new_tree));
        let change = Change::between(&old, &new);
        let mut lines = moves(before, after);
        if new.has_overlay() && !old.has_overlay() {
            *beneath = Some(before.clone());
        } else if let Some(beneath) = beneath.take_if(|_| !new.has_overlay()) {
            let tree = Tree::parse(&beneath.tree);
            let outline = Outline::of(&tree);
            let net = Change::between(&outline, &new);
            let [net_size, size] =
                [&net, &change].map(|change| change.added() * 2 + change.renewed());
            if net_size < size {
                lines.push("The dialog or menu closed.".into());
                return self.describe(lines, &net, &new, &new_tree);
            }
        }
        if lines.is_empty()
            && !self.is_new_document()
            && change.added() + change.removed() + change.renewed() == 0
        {
            return Some(self.unless_failed(unchanged(&old_tree, &new_tree)));
        }
        self.describe(lines, &change, &new, &new_tree)
    }

    /// `lines`, and then the change.
    fn describe(
        &self,
        mut lines: Vec<String>,
        change: &Change,
        new: &Outline,
        tree: &Tree,
    ) -> Option<String> {
        let differing = change.added().max(change.removed());
        // A form that is sent twice can get the same answer twice, and that answer is still the news.
        let is_repeat = differing == 0 && self.tool != "browser_reload";
        if self.is_new_document() && (is_repeat || differing * NEAR_IDENTICAL > new.line_count()) {
            return None;
        }
        let remark = match (self.is_new_document(), differing, change.renewed()) {
            (true, 0, _) => Some("No changes, but the page loaded again, so all refs are new."),
            (true, ..) => Some("The page loaded again, so all refs are new."),
            (false, 0, 0) | (false, 1.., 0..=2) => None,
            (false, 0, _) => Some("No changes, but these controls have new refs:"),
            (false, ..) => Some("Unsigned controls have new refs."),
        };
        lines.extend(remark.map(String::from));

        let room = self.room.minus(Size::of(&lines.join("\n"))).minus(FOOTER);
        let view = change.view(room, GONE_BYTES);
        if self.has_view && is_worse_than_view(&view, change, new, room) {
            return None;
        }
        let told = lines.len();
        lines.push(view.with_footer(FETCH));

        let url = &self.after.page.url;
        let has_only_scrolled =
            differing <= HIGHLIGHT_LINES && remark.is_none() && self.before.page.url != *url;
        if let Some(section) = has_only_scrolled.then(|| anchored(tree, url)).flatten() {
            let room = room.minus(Size::of(&lines[told])).at_most(SECTION_BYTES);
            lines.push(
                Outline::within(tree, section).view(room, Folds::default()).with_footer(FETCH),
            );
        }
        lines.retain(|line| !line.is_empty());
        if lines.len() == told && remark.is_none() {
            lines.push("No other changes.".into());
        }
        Some(lines.join("\n"))
    }

    fn is_new_document(&self) -> bool {
        self.before.page.document != self.after.page.document
    }

    /// Whether a new document may be the old one again, as after a reload or a form that was refused.
    fn may_have_reloaded(&self) -> bool {
        let [old, new] = [self.before, self.after]
            .map(|at| (at.page.url.split(['?', '#']).next(), at.page.http_status));
        old == new && !self.failed && RELOADING_TOOLS.contains(&self.tool)
    }

    /// An error says by itself that nothing happened.
    fn unless_failed(&self, sentence: String) -> String {
        if self.failed { String::new() } else { sentence }
    }
}

/// A first view starts at the top, so it would miss a change that is large but far down. Such a
/// change is sent folded, unless it is most of the page.
fn is_worse_than_view(view: &View, change: &Change, new: &Outline, room: Size) -> bool {
    let is_longer_than_page = || {
        let whole = new.view(room, Folds::default());
        whole.left_out == 0 && whole.text.len() < view.text.len()
    };
    view.left_out > 0 && change.added() * 2 > new.line_count()
        || view.text.len() > SMALL_CHANGE_BYTES
            && new.line_count() <= room.lines
            && is_longer_than_page()
}

/// The lines for a new title or URL.
pub fn moves(before: &Snapshot, after: &Snapshot) -> Vec<String> {
    let title = (before.page.title != after.page.title).then(|| title_line(&after.page.title));
    let url = (before.page.url != after.page.url).then(|| url_line(&after.page.url));
    title.into_iter().chain(url).collect()
}

/// Moving the focus is all that some keys do.
fn unchanged(old: &Tree, new: &Tree) -> String {
    let [was, is] =
        [old, new].map(|tree| tree.nodes().rfind(|node| node.attribute("active").is_some()));
    match is.filter(|is| is.is_control() && was.is_none_or(|was| was.reference() != is.reference()))
    {
        Some(control) => format!("{NO_CHANGES} The focus is on {control}"),
        None => NO_CHANGES.into(),
    }
}
