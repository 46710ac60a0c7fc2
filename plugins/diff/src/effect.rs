//! Puts into words what an action did to the page.

use page_tree::{
    Abridged, Change, FETCH, FOOTER, Folds, PageLines, Tree, View, anchored, title_line, url_line,
};
use reply_budget::Size;

use crate::{Snapshot, glimpses};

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

#[derive(Clone, Copy)]
pub struct Action<'a> {
    pub tool: &'a str,
    pub failed: bool,
    pub before: &'a Snapshot,
    pub after: &'a Snapshot,
    pub room: Size,
    /// Whether a plugin further out can show a first view in place of the change.
    pub has_view: bool,
}

/// The page after it.
struct Shown<'a, 't> {
    page_lines: &'a PageLines<'t>,
    tree: &'t Tree<'t>,
    /// With a line for each row that `PageLines` leaves out as unchanged.
    lines: usize,
}

impl Action<'_> {
    /// `None` if a first view serves better.
    pub fn effect(&self, beneath: &mut Option<Snapshot>) -> Option<String> {
        beneath.take_if(|beneath| beneath.page.document != self.after.page.document);
        if self.is_new_document() && !self.may_have_reloaded() {
            return None;
        }
        let screen = self.after.screen.as_ref();
        let passed =
            screen.and_then(glimpses::passed).filter(|it| Size::of(it).bytes * 2 < self.room.bytes);
        let rest = Self {
            room: self.room.minus(Size::of(passed.as_deref().unwrap_or_default())),
            ..*self
        };
        let change =
            match screen.and_then(|it| it.scrolled).filter(|_| self.tool == "browser_scroll") {
                Some(scrolled) => glimpses::scrolled(self.after, scrolled, rest.room),
                None => rest.change(beneath)?,
            };
        Some(match passed {
            Some(passed) if change.is_empty() || change == NO_CHANGES => passed,
            Some(passed) => format!("{passed}\n{change}"),
            None => change,
        })
    }

    /// In upstream's snapshot a modal dialog garbles the page behind it. So `beneath` keeps the page
    /// from before it opened, to compare with once it has closed.
    fn change(&self, beneath: &mut Option<Snapshot>) -> Option<String> {
        let (before, after) = (self.before, self.after);
        if before.page == after.page && before.tree == after.tree {
            return Some(self.unchanged(None));
        }
        // A link within the page may lead to any row.
        let abridged = (after.screen.is_some() && before.page.url == after.page.url)
            .then(|| Abridged::new(&before.tree, &after.tree));
        let (old_text, new_text) =
            abridged.as_ref().map_or((&before.tree, &after.tree), |it| (&it.before, &it.after));
        let (old_tree, new_tree) = (before.parse_whole(old_text), after.parse_whole(new_text));
        let (old, new) = (PageLines::of(&old_tree), PageLines::of(&new_tree));
        let change = Change::between(&old, &new);
        let page = Shown {
            page_lines: &new,
            tree: &new_tree,
            lines: new.line_count() + abridged.as_ref().map_or(0, |it| it.left_out),
        };
        let mut lines = moves(before, after);
        if after.screen.is_none() && new.has_overlay() && !old.has_overlay() {
            *beneath = Some(before.clone());
        } else if let Some(beneath) = beneath.take_if(|_| !new.has_overlay()) {
            let tree = Tree::parse(&beneath.tree);
            let page_lines = PageLines::of(&tree);
            let net = Change::between(&page_lines, &new);
            let [net_size, size] =
                [&net, &change].map(|change| change.added() * 2 + change.renewed());
            if net_size < size {
                lines.push("The dialog or menu closed.".into());
                return self.describe(lines, &net, &page);
            }
        }
        if lines.is_empty()
            && !self.is_new_document()
            && change.added() + change.removed() + change.renewed() == 0
        {
            return Some(self.unchanged(focus_moved(&old_tree, &new_tree)));
        }
        self.describe(lines, &change, &page)
    }

    /// What there is to say of a page that reads as it did. An error says by itself that nothing happened.
    fn unchanged(&self, focus: Option<String>) -> String {
        let screen = self.after.screen.as_ref();
        if let Some(scrolled) = screen.and_then(|it| it.scrolled).filter(|_| !self.failed) {
            return glimpses::scrolled(self.after, scrolled, self.room);
        }
        match (screen.and_then(|it| glimpses::restyled(self.after, it)), focus) {
            _ if self.failed => String::new(),
            (Some(restyled), _) => restyled,
            (None, Some(focus)) => format!("{NO_CHANGES} The focus is on {focus}"),
            (None, None) => NO_CHANGES.into(),
        }
    }

    /// `lines`, and then the change.
    fn describe(&self, mut lines: Vec<String>, change: &Change, page: &Shown) -> Option<String> {
        let differing = change.added().max(change.removed());
        // A form that is sent twice can get the same answer twice, and that answer is still the news.
        let is_repeat = differing == 0 && self.tool != "browser_reload";
        if self.is_new_document() && (is_repeat || differing * NEAR_IDENTICAL > page.lines) {
            return None;
        }
        let remark = match (self.is_new_document(), differing) {
            (true, 0) => Some("No changes, but the page loaded again, so all refs are new."),
            (true, _) => Some("The page loaded again, so all refs are new."),
            (false, 0) if change.renewed() > 0 => {
                Some("No changes, but these controls have new refs:")
            }
            (false, _) => None,
        };
        lines.extend(remark.map(String::from));

        let room = self.room.minus(Size::of(&lines.join("\n"))).minus(FOOTER);
        let view = change.view(room, GONE_BYTES);
        if self.has_view && is_worse_than_view(&view, change, page, room) {
            return None;
        }
        let told = lines.len();
        lines.push(view.with_footer(FETCH));

        let url = &self.after.page.url;
        let has_only_scrolled =
            differing <= HIGHLIGHT_LINES && remark.is_none() && self.before.page.url != *url;
        if let Some(section) = has_only_scrolled.then(|| anchored(page.tree, url)).flatten() {
            let room = room.minus(Size::of(&lines[told])).at_most(SECTION_BYTES);
            lines.push(
                PageLines::within(page.tree, section)
                    .view(room, Folds::default())
                    .with_footer(FETCH),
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
            .map(|at| (url_parts::without_query(&at.page.url), at.page.http_status));
        old == new && !self.failed && RELOADING_TOOLS.contains(&self.tool)
    }
}

/// A first view starts at the top, so it would miss a change that is large but far down. Such a
/// change is sent folded, unless it is most of the page.
fn is_worse_than_view(view: &View, change: &Change, page: &Shown, room: Size) -> bool {
    let is_longer_than_page = || {
        let whole = page.page_lines.view(room, Folds::default());
        whole.left_out == 0 && whole.text.len() < view.text.len()
    };
    view.left_out > 0 && change.added() * 2 > page.lines
        || view.text.len() > SMALL_CHANGE_BYTES
            && page.lines <= room.lines.min(page.page_lines.line_count())
            && is_longer_than_page()
}

/// The lines for a new title or URL.
pub fn moves(before: &Snapshot, after: &Snapshot) -> Vec<String> {
    let title = (before.page.title != after.page.title).then(|| title_line(&after.page.title));
    let url = (before.page.url != after.page.url).then(|| url_line(&after.page.url));
    title.into_iter().chain(url).collect()
}

/// Moving the focus is all that some keys do.
fn focus_moved(old: &Tree, new: &Tree) -> Option<String> {
    let [was, is] =
        [old, new].map(|tree| tree.nodes().rfind(|node| node.attribute("active").is_some()));
    let is =
        is.filter(|is| is.is_control() && was.is_none_or(|was| was.reference() != is.reference()));
    is.map(|control| control.to_string())
}
