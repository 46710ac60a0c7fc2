//! The texts of a page, one by one.

use std::borrow::Cow;
use std::ops::Range;

use page_tree::{Node, Tree};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::clocks::without_clocks;

/// Longer text of a nameless control does not make a better label.
const MAX_LABEL_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// What the page says.
    Content,
    Link,
    /// The name of any other control, or an icon. These come and go with the pointer and the focus.
    Control,
    /// What a field holds.
    Value,
}

pub struct Text<'t> {
    pub node: Node<'t>,
    pub text: Cow<'t, str>,
    pub source: Source,
    /// A hash that stays the same while clocks tick.
    pub steady: u64,
}

/// Every text, in document order.
pub struct Texts<'t> {
    pub all: Vec<Text<'t>>,
    /// For each node, and for the end of the tree, how many texts come before it.
    before: Vec<u32>,
}

impl<'t> Texts<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Self {
        let mut all = Vec::with_capacity(tree.len());
        let mut before = Vec::with_capacity(tree.len() + 1);
        let mut widget: Option<Node> = None;
        for node in tree.nodes() {
            before.push(all.len() as u32);
            widget = widget.filter(|it| it.contains(node)).or(is_widget(node).then_some(node));
            let (of_name, of_value) = match widget {
                None => (Source::Content, Source::Content),
                Some(link) if link.role() == "link" => (Source::Link, Source::Link),
                Some(field) if field == node && field.is_field() => {
                    (Source::Control, Source::Value)
                }
                Some(field) if field.is_field() => (Source::Value, Source::Value),
                Some(_) => (Source::Control, Source::Control),
            };
            // A closed list shows only what is chosen.
            if node.role() == "option"
                && node.reference().is_none()
                && node.attribute("selected").is_none()
            {
                continue;
            }
            for (text, source) in [(own_name(node), of_name), (node.value(), of_value)] {
                if !text.is_empty() {
                    let is_icon =
                        source == Source::Content && !text.contains(char::is_alphanumeric);
                    let source = if is_icon { Source::Control } else { source };
                    all.push(Text { node, steady: steady_hash(&text), text, source });
                }
            }
        }
        before.push(all.len() as u32);
        Self { all, before }
    }

    /// Where in [`Self::all`] the texts of a range of nodes are.
    pub fn span(&self, nodes: Range<usize>) -> Range<usize> {
        self.before[nodes.start] as usize..self.before[nodes.end] as usize
    }

    pub fn of(&self, nodes: Range<usize>) -> &[Text<'t>] {
        &self.all[self.span(nodes)]
    }
}

/// A control by its role. A pointer cursor is not enough: it may be on a whole row of data.
pub fn is_widget(node: Node) -> bool {
    node.is_field()
        || matches!(node.role(), "button" | "link" | "tab" | "option")
        || node.role().starts_with("menuitem")
}

/// What an element is called: its name or, where the snapshot leaves that out, its text.
pub fn label(node: Node<'_>) -> Cow<'_, str> {
    let name = node.name();
    if !name.is_empty() || node.is_field() {
        name
    } else if node.subtree().len() == 1 {
        node.value()
    } else if !node.is_row() && (node.is_control() || node.role() == "heading") {
        node.text_up_to(MAX_LABEL_BYTES).into()
    } else {
        name
    }
}

/// A node's name, unless it only repeats what is in the node, as the name of a row does.
pub fn own_name(node: Node<'_>) -> Cow<'_, str> {
    let name = node.name();
    // A guess is no text of the page's, and says nothing of what is around it.
    if node.is_guessed() {
        return "".into();
    }
    if name.is_empty() || node.is_field() {
        return name;
    }
    let first = node
        .descendants()
        .take(8)
        .map(|it| [it.name(), it.value()])
        .find(|texts| texts.iter().any(|text| !text.is_empty()));
    let repeats =
        matches!(
            node.role(),
            "row" | "cell" | "gridcell" | "rowheader" | "columnheader" | "treeitem"
        ) && first.iter().flatten().any(|text| !text.is_empty() && name.starts_with(&**text));
    if repeats { "".into() } else { name }
}

pub fn steady_hash(text: &str) -> u64 {
    xxh3_64(without_clocks(text).as_bytes())
}

/// One hash of several, which depends on their order.
pub fn combine(hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(0, |all, next| xxh3_64_with_seed(&next.to_le_bytes(), all))
}

/// Whether `all` has everything of `some`, in the same order.
pub fn is_subsequence(some: &[u64], all: &[u64]) -> bool {
    let mut rest = all.iter();
    some.iter().all(|wanted| rest.any(|it| it == wanted))
}
