//! A snapshot as a flat list of nodes in document order.

use std::ops::Range;

use crate::flags::{self, Flags};
use crate::layout::Visibility;
use crate::{Layout, Node, line, scan};

/// A parsed snapshot. It borrows the text, and any text parses: lines that are no nodes are skipped.
pub struct Tree<'a> {
    pub(crate) source: &'a str,
    pub(crate) slots: Vec<Slot>,
    /// There are none for upstream's snapshot. If they are empty, everything is in view.
    pub(crate) sights: Option<Vec<Visibility>>,
}

/// One node. Spans are bytes of the source; they are narrow because a page can have a million nodes.
#[derive(Clone)]
pub(crate) struct Slot {
    pub line_start: u32,
    pub role: Range<u32>,
    pub name: Range<u32>,
    /// The attributes lie between the name and this.
    pub key_end: u32,
    pub value: Range<u32>,
    /// Where the node's `/url` and `/placeholder` lines end. They follow its own.
    pub properties_end: u32,
    pub parent: Option<u32>,
    /// The index after its last descendant.
    pub end: u32,
    pub depth: u32,
    pub quoted: bool,
    pub flags: Flags,
}

impl<'a> Tree<'a> {
    pub fn parse(source: &'a str) -> Self {
        let source = &source[..source.floor_char_boundary(u32::MAX as usize)];
        let mut slots: Vec<Slot> = Vec::with_capacity(source.len() / 64);
        // The indent and index of each node that can still gain children.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut next_start = 0;
        for text in scan::whole_lines(source) {
            let start = next_start;
            next_start += text.len();
            let text = text.strip_suffix('\n').unwrap_or(text);
            let Some(pieces) = line::split(text.strip_suffix('\r').unwrap_or(text)) else {
                continue;
            };
            let span =
                |within: &Range<usize>| (start + within.start) as u32..(start + within.end) as u32;
            let value = span(&pieces.value);
            if text[pieces.role.clone()].starts_with('/') {
                if let Some(owner) = slots.last_mut() {
                    owner.properties_end = value.end;
                }
                continue;
            }
            while let Some((_, closed)) = open.pop_if(|(indent, _)| *indent >= pieces.indent) {
                slots[closed].end = slots.len() as u32;
            }
            // A text has no attributes, and is as unseen as what it is in.
            let flags = match open.last() {
                Some(&(_, parent)) if pieces.attributes.is_empty() => {
                    slots[parent].flags & flags::UNSEEN
                }
                _ => flags::of(&text[pieces.attributes.clone()]),
            };
            slots.push(Slot {
                flags,
                line_start: start as u32,
                role: span(&pieces.role),
                name: span(&pieces.name),
                key_end: span(&pieces.attributes).end,
                properties_end: value.end,
                value,
                parent: open.last().map(|&(_, index)| index as u32),
                end: 0,
                depth: open.len() as u32,
                quoted: pieces.quoted,
            });
            open.push((pieces.indent, slots.len() - 1));
        }
        for (_, closed) in open {
            slots[closed].end = slots.len() as u32;
        }
        Self { source, slots, sights: None }
    }

    /// For a tree of pwproxy's own reader, so that views go by what is on the screen.
    pub fn with_layout(mut self, layout: Option<Layout>) -> Self {
        self.sights = layout.map(|layout| layout.sights(&self));
        self
    }

    /// How many nodes there are.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The node with this [`Node::index`].
    pub fn get(&self, index: usize) -> Option<Node<'_>> {
        (index < self.len()).then_some(Node { tree: self, index })
    }

    /// Every node, in document order.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + Clone {
        self.range(0..self.len())
    }

    /// The nodes that have no parent.
    pub fn roots(&self) -> impl Iterator<Item = Node<'_>> + Clone {
        self.siblings(0..self.len())
    }

    /// The node with this ref, by a scan. For many look-ups, build a map from [`Self::nodes`].
    pub fn find(&self, reference: &str) -> Option<Node<'_>> {
        self.nodes().find(|node| node.reference() == Some(reference))
    }

    pub(crate) fn range(
        &self,
        range: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Node<'_>> + Clone {
        range.map(|index| Node { tree: self, index })
    }

    /// The outermost nodes of a range.
    pub(crate) fn siblings(&self, range: Range<usize>) -> impl Iterator<Item = Node<'_>> + Clone {
        let at = move |index: usize| (index < range.end).then_some(Node { tree: self, index });
        std::iter::successors(at(range.start), move |node| at(node.subtree().end))
    }
}
