//! The stretch of the page that says what an element is about.

use std::ops::Range;
use std::rc::Rc;

use page_tree::Node;

use crate::Elements;
use crate::texts::{Source, combine, is_widget};

/// An article or a dialog with more texts than this is a page in itself.
const MAX_CARD_TEXTS: usize = 64;
/// The largest block that is taken for a card although nothing marks it as one.
const MAX_BLOCK_NODES: usize = 24;
/// Texts beyond this many do not count.
const MAX_TEXTS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// One of a series: a row, or one of several cards. Its text is what tells it from the others.
    Record,
    Dialog,
    /// A small block with nothing like it around.
    Block,
    /// Only the text next to the element, or nothing.
    Neighbour,
}

pub struct Scope {
    pub shape: Shape,
    pub nodes: Range<usize>,
    /// Indexes of texts: its content and its first link.
    pub data: Vec<usize>,
    /// Indexes of its other texts: controls and values.
    pub details: Vec<usize>,
    pub data_hash: u64,
    pub details_hash: u64,
}

/// Whether its text is its own business, and not that of whatever stands around it.
pub fn stands_apart(node: Node) -> bool {
    node.is_row()
        || is_dialog(node)
        || matches!(
            node.role(),
            "alert" | "status" | "log" | "timer" | "marquee" | "progressbar" | "tooltip"
        )
}

fn is_dialog(node: Node) -> bool {
    matches!(node.role(), "dialog" | "alertdialog")
}

fn is_page_level(node: Node) -> bool {
    node.parent().is_none()
        || matches!(node.role(), "main" | "banner" | "navigation" | "contentinfo" | "complementary")
}

impl<'t> Elements<'t> {
    pub(crate) fn scope(&self, node: Node<'t>) -> Rc<Scope> {
        let found = || {
            if node.is_row()
                || (!node.is_control() && node.subtree().len() > 1 && self.holder(node).is_none())
            {
                return self.scope_over(node.subtree(), Shape::Record);
            }
            let holder = self.holder(node);
            self.card(node, holder.as_deref()).or(holder).unwrap_or_else(|| self.block(node))
        };
        self.scope_of[node.index()].get_or_init(found).clone()
    }

    /// The nearest row or dialog that says more than the element itself.
    pub(crate) fn holder(&self, node: Node<'t>) -> Option<Rc<Scope>> {
        node.ancestors().filter(|&it| stands_apart(it)).find_map(|holder| {
            let shape = if is_dialog(holder) { Shape::Dialog } else { Shape::Record };
            let scope = self.scope_over(holder.subtree(), shape);
            let fits = holder.role() == "row" || scope.data.len() <= MAX_CARD_TEXTS;
            // An entry of a menu needs nothing more: its address says what it does.
            let has_address = || node.property("url").is_some_and(|url| url.contains('/'));
            (fits && (!is_widget(node) || self.says_more(&scope, node) || has_address()))
                .then_some(scope)
        })
    }

    fn says_more(&self, scope: &Scope, node: Node) -> bool {
        let mut texts = scope.data.iter().chain(&scope.details).map(|&at| &self.texts.all[at]);
        texts.any(|text| !node.contains(text.node))
    }

    /// Where the markup has no rows, repetition shows them: a card is the largest block that holds
    /// this element and not the next one like it.
    fn card(&self, node: Node<'t>, holder: Option<&Scope>) -> Option<Rc<Scope>> {
        let peers = self.peers(self.kind(node));
        let at = peers.partition_point(|&(_, index)| index < node.index());
        let beside = [at.checked_sub(1), Some(at + 1)].map(|at| {
            let peer = self.node(peers.get(at?)?.1);
            holder.is_none_or(|holder| holder.nodes.contains(&peer.index())).then_some(())?;
            branches(node, peer).filter(|(own, other)| own.role() == other.role())
        });
        let card = beside.iter().flatten().map(|&(own, _)| own).max_by_key(|own| own.index())?;
        if self.texts.of(card.subtree()).len() > MAX_CARD_TEXTS {
            return None;
        }
        let scope = self.scope_over(card.subtree(), Shape::Record);
        if self.says_more(&scope, node) {
            return Some(scope);
        }
        if holder.is_some_and(|it| it.shape == Shape::Record) {
            return None;
        }
        let [before, after] = beside.map(|it| it.filter(|&(own, _)| own == card).map(|it| it.1));
        Some(self.scope_over(self.run(node, card, before, after), Shape::Record))
    }

    /// In a flat list, the siblings from the last element like this one to the next. If the list
    /// shows on which side of its element an entry's text stands, only that side.
    fn run(
        &self,
        node: Node<'t>,
        own: Node<'t>,
        before: Option<Node>,
        after: Option<Node>,
    ) -> Range<usize> {
        let list = own.parent().map_or(0..self.tree.len(), |it| it.index() + 1..it.subtree().end);
        let peers = self.peers(self.kind(node));
        let within = |limit: usize| peers.partition_point(|&(_, index)| index < limit);
        let (first, last) = (peers[within(list.start)].1, peers[within(list.end) - 1].1);
        let silent = |nodes| self.texts.of(nodes).iter().all(|it| it.source == Source::Control);
        let start = before.map_or(list.start, |it| it.subtree().end);
        let end = after.map_or(list.end, Node::index);
        if silent(self.node(last).subtree().end..list.end) {
            start..own.subtree().end
        } else if silent(list.start..first) {
            own.index()..end
        } else {
            start..end
        }
    }

    /// For an element that is the only one of its kind: the small block around it that has text.
    /// The nearest one may be only a card's footer, so it is the largest that is no form or list.
    fn block(&self, node: Node<'t>) -> Rc<Scope> {
        let mut branch = node;
        let mut block = None;
        for parent in node.ancestors() {
            let mut beside = parent.descendants().filter(|&it| !branch.contains(it));
            if is_page_level(parent)
                || parent.subtree().len() > MAX_BLOCK_NODES
                || (block.is_some() && beside.any(|it| it.is_field() || it.is_row()))
            {
                break;
            }
            let scope = self.scope_over(parent.subtree(), Shape::Block);
            if scope.data.iter().any(|&at| !branch.contains(self.texts.all[at].node)) {
                block = Some(scope);
            }
            branch = parent;
        }
        block.unwrap_or_else(|| self.neighbour(node, branch))
    }

    /// The text right beside an element, or beside the wordless `branch` that holds it.
    fn neighbour(&self, node: Node<'t>, branch: Node<'t>) -> Rc<Scope> {
        let is_label = |it: &Node| {
            it.parent() == branch.parent()
                && it.subtree().len() == 1
                && !it.is_control()
                && match it.role() {
                    "paragraph" => it.index() == it.parent().map_or(0, |it| it.index() + 1),
                    role => matches!(role, "text" | "generic" | "strong" | "emphasis"),
                }
        };
        let before = branch.index().checked_sub(1).map(|index| self.node(index)).filter(is_label);
        let after = self.tree.get(branch.subtree().end).filter(is_label);
        let after = after.filter(|_| crate::texts::label(node).is_empty());
        let nodes = before.unwrap_or(branch).index()..after.unwrap_or(branch).subtree().end;
        self.scope_over(nodes, Shape::Neighbour)
    }

    /// The texts of some nodes, without those of the rows and notices among them.
    pub(crate) fn scope_over(&self, nodes: Range<usize>, shape: Shape) -> Rc<Scope> {
        let key = (nodes.start, nodes.end, shape);
        if let Some(scope) = self.scopes.borrow().get(&key) {
            return scope.clone();
        }
        let (mut data, mut details) = (Vec::new(), Vec::new());
        let mut has_link = false;
        let mut index = nodes.start;
        while index < nodes.end && data.len() + details.len() < MAX_TEXTS {
            let node = self.node(index);
            if node.subtree() != nodes && stands_apart(node) {
                index = node.subtree().end;
                continue;
            }
            for at in self.texts.span(index..index + 1) {
                match self.texts.all[at].source {
                    Source::Content => data.push(at),
                    Source::Link if !has_link => {
                        has_link = true;
                        data.push(at);
                    }
                    _ => details.push(at),
                }
            }
            index += 1;
        }
        let hash = |texts: &[usize]| combine(self.hashes(texts));
        let (data_hash, details_hash) = (hash(&data), hash(&details));
        let scope = Rc::new(Scope { shape, nodes, data, details, data_hash, details_hash });
        self.scopes.borrow_mut().insert(key, scope.clone());
        scope
    }
}

/// The two siblings that hold one node each, unless one node is in the other.
fn branches<'t>(mut one: Node<'t>, mut other: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
    while one.parent() != other.parent() {
        if one.depth() >= other.depth() {
            one = one.parent()?;
        } else {
            other = other.parent()?;
        }
    }
    (one != other).then_some((one, other))
}
