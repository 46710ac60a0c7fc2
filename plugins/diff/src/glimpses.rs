//! What a person would have noticed beside the change of the tree: a message that came and went, a new
//! colour or picture, and scrolling.

use page_tree::{
    FETCH, FOOTER, Folds, PageLines, Tree, clip, inert, line_with_ref, quote, roles, scan, section,
};
use pwproxy_sdk::parts::{Screen, Scrolled};
use reply_budget::Size;

use crate::Snapshot;

/// `button "Save" [ref=e12]`, or with its text for a node that has no name.
fn named(snapshot: &Snapshot, number: u64) -> Option<String> {
    let tree = Tree::parse(line_with_ref(&snapshot.tree, &format!("e{number}"))?);
    let node = tree.get(0)?;
    Some(match node.value() {
        text if node.name().is_empty() && !text.is_empty() => {
            format!("{} {} [ref=e{number}]", node.role(), quote(&clip(&text, 60)))
        }
        _ => node.to_string(),
    })
}

pub fn passed(screen: &Screen) -> Option<String> {
    let texts: Vec<_> = screen.passed.iter().map(|text| quote(&clip(text, 200))).collect();
    (!texts.is_empty()).then(|| format!("Shown briefly, and gone again: {}", texts.join(", ")))
}

/// What to say of a page whose text is as it was, if that is not all.
pub fn restyled(after: &Snapshot, screen: &Screen) -> Option<String> {
    let line = |it: &pwproxy_sdk::parts::Restyled| {
        Some(format!("\n  {}: {}", named(after, it.id)?, inert(&it.how)))
    };
    let lines: String = screen.restyled.iter().filter_map(line).collect();
    if !lines.is_empty() {
        return Some(format!("The text is the same, but these look different:{lines}"));
    }
    let picture = picture_in_view(after, screen)?;
    Some(format!(
        "The text is the same. To see whether {picture} has changed, call browser_take_screenshot."
    ))
}

fn picture_in_view(after: &Snapshot, screen: &Screen) -> Option<String> {
    if !["- canvas", "- 'canvas", "- video", "- embed"]
        .iter()
        .any(|role| scan::contains(&after.tree, role))
    {
        return None;
    }
    let tree = Tree::parse(&after.tree);
    let is_shown =
        |number: u64| screen.in_view.contains(&number) && !screen.covered.contains(&number);
    let mut pictures =
        tree.nodes().filter(|node| roles::is_picture(node.role()) && node.role() != "audio");
    pictures
        .find(|node| node.number().is_some_and(is_shown) && !node.is_unseen())
        .map(|node| node.to_string())
}

/// Where the page or a pane now stands, and what it shows there.
pub fn scrolled(after: &Snapshot, scrolled: Scrolled, room: Size) -> String {
    let screens =
        |pixels: u32| (f64::from(pixels) * 10.0 / f64::from(scrolled.height.max(1))).ceil() / 10.0;
    let what = scrolled.pane.and_then(|it| named(after, it)).unwrap_or_else(|| "The page".into());
    let mut place = match (scrolled.above > 1, scrolled.below > 1) {
        (false, false) => "shows all of its height".into(),
        (false, true) => format!("is at the top, with {} screens below", screens(scrolled.below)),
        (true, false) => "is at the bottom".into(),
        (true, true) => format!(
            "has {} screens above and {} below",
            screens(scrolled.above),
            screens(scrolled.below)
        ),
    };
    if scrolled.left + scrolled.right > 2 {
        place +=
            &format!(", and {} px to the left and {} to the right", scrolled.left, scrolled.right);
    }
    let header = format!("{what} {place}. On screen:");
    let tree = after.parse();
    let pane = scrolled.pane.and_then(|it| section(&tree, &format!("e{it}")).ok());
    let page_lines = PageLines::in_view(&tree, pane.unwrap_or(0..tree.len()));
    let view = page_lines.view(room.minus(Size::of(&header)).minus(FOOTER), Folds::default());
    format!("{header}\n{}", view.with_footer(FETCH))
}
