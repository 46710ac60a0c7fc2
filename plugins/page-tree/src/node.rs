//! One node of a tree.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use crate::escape::decode;
use crate::flags::{self, Flags};
use crate::layout::Visibility;
use crate::tree::{Slot, Tree};
use crate::{clip, line, quote, roles, yaml_value};

/// An element, or a run of text (role `text`). It is a cheap handle.
///
/// It displays as `role "name" [ref=e12]`, safe for a reply, with a long name cut.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub(crate) tree: &'t Tree<'t>,
    pub(crate) index: usize,
}

impl<'t> Node<'t> {
    fn slot(self) -> &'t Slot {
        &self.tree.slots[self.index]
    }

    fn slice(self, span: Range<u32>) -> &'t str {
        &self.tree.source[span.start as usize..span.end as usize]
    }

    /// Its place in document order.
    pub fn index(self) -> usize {
        self.index
    }

    /// How many ancestors it has.
    pub fn depth(self) -> usize {
        self.slot().depth as usize
    }

    pub fn role(self) -> &'t str {
        self.slice(self.slot().role.clone())
    }

    /// The accessible name, or empty.
    pub fn name(self) -> Cow<'t, str> {
        decode(self.slice(self.slot().name.clone()), self.slot().quoted)
    }

    /// Where [`Self::name`] is in the source, and what must stand there for another name.
    pub fn renamed(self, name: &str) -> (Range<usize>, String) {
        let (span, name) = (&self.slot().name, yaml_value(name));
        let name = if self.slot().quoted { name.replace('\'', "''") } else { name };
        (span.start as usize..span.end as usize, name)
    }

    /// The text after the colon, or empty: a field's value, or an element's only text.
    ///
    /// A field with a placeholder has its value in a `text` child instead: see [`Self::value_node`].
    pub fn value(self) -> Cow<'t, str> {
        decode(self.slice(self.slot().value.clone()), false)
    }

    /// Where [`Self::value`] is in the source, with its quotes.
    pub fn value_span(self) -> Option<Range<usize>> {
        let span = &self.slot().value;
        (!span.is_empty()).then_some(span.start as usize..span.end as usize)
    }

    /// The node whose [`Self::value`] is this one's: itself, or an only child that is text.
    pub fn value_node(self) -> Node<'t> {
        self.children()
            .next()
            .filter(|only| self.subtree().len() == 2 && only.role() == "text")
            .unwrap_or(self)
    }

    /// What stands in square brackets, such as `checked`, `level=2` and `ref=e1`.
    pub fn attributes(self) -> impl Iterator<Item = &'t str> {
        let all = self.slice(self.slot().name.end..self.slot().key_end);
        all.split_ascii_whitespace().filter_map(|word| word.strip_prefix('[')?.strip_suffix(']'))
    }

    /// An attribute's value, which is empty for a flag such as `checked`.
    pub fn attribute(self, name: &str) -> Option<&'t str> {
        self.attributes().find_map(|attribute| match attribute.strip_prefix(name)? {
            "" => Some(""),
            rest => rest.strip_prefix('='),
        })
    }

    /// A property such as `url` or `placeholder`. Properties are not nodes.
    pub fn property(self, name: &str) -> Option<Cow<'t, str>> {
        self.slice(self.slot().value.end..self.slot().properties_end).lines().find_map(|text| {
            let pieces = line::split(text)?;
            (text[pieces.role].strip_prefix('/') == Some(name))
                .then(|| decode(&text[pieces.value], false))
        })
    }

    /// Its ref, such as `e12`.
    pub fn reference(self) -> Option<&'t str> {
        let attributes = self.slot().name.end as usize..self.slot().key_end as usize;
        line::ref_within(self.tree.source, attributes).map(|span| &self.tree.source[span])
    }

    /// The `12` of its ref `e12`.
    pub fn number(self) -> Option<u64> {
        self.reference()?.strip_prefix('e')?.parse().ok()
    }

    pub(crate) fn has(self, flags: Flags) -> bool {
        self.slot().flags & flags != 0
    }

    pub(crate) fn visibility(self) -> Visibility {
        self.tree.sights.as_ref().and_then(|all| all.get(self.index).copied()).unwrap_or_default()
    }

    /// Whether the page keeps it where no person can see it.
    pub fn is_unseen(self) -> bool {
        self.has(flags::UNSEEN)
    }

    /// Whether its name is the reader's guess, and not the page's.
    pub fn is_guessed(self) -> bool {
        self.has(flags::GUESSED)
    }

    /// Its line of the source, with the indent.
    pub fn line(self) -> &'t str {
        &self.tree.source[self.line_span()]
    }

    pub(crate) fn line_span(self) -> Range<usize> {
        self.slot().line_start as usize..self.slot().value.end as usize
    }

    pub fn parent(self) -> Option<Node<'t>> {
        self.slot().parent.map(|index| Node { tree: self.tree, index: index as usize })
    }

    /// From the parent outward.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'t>> + Clone {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.tree.siblings(self.index + 1..self.subtree().end)
    }

    /// All that is in it, in document order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Node<'t>> + Clone {
        self.tree.range(self.index + 1..self.subtree().end)
    }

    /// The indexes of the node and its descendants.
    pub fn subtree(self) -> Range<usize> {
        self.index..self.slot().end as usize
    }

    /// Whether `other` is this node or in it.
    pub fn contains(self, other: Node) -> bool {
        self.subtree().contains(&other.index)
    }

    /// The names and values of the node and all that is in it, joined by spaces.
    pub fn text(self) -> String {
        self.text_up_to(usize::MAX)
    }

    /// The start of [`Self::text`], at a cost that does not grow with the text.
    pub fn text_up_to(self, max_bytes: usize) -> String {
        let mut text = String::new();
        for piece in self.tree.range(self.subtree()).flat_map(|node| [node.name(), node.value()]) {
            if text.len() >= max_bytes {
                break;
            }
            if !piece.is_empty() {
                text.push_str(if text.is_empty() { "" } else { " " });
                text.push_str(&piece[..piece.floor_char_boundary(max_bytes)]);
            }
        }
        text.truncate(text.floor_char_boundary(max_bytes));
        text
    }

    /// Whether it can be pressed, chosen or filled in: by its role, its cursor or a listener.
    pub fn is_control(self) -> bool {
        roles::is_widget(self.role()) || self.has(flags::OPERATED)
    }

    /// Whether it is a control that holds a value.
    pub fn is_field(self) -> bool {
        roles::is_field(self.role())
    }

    /// Whether it is one of a series of records: a row, list item, article or tree item.
    pub fn is_row(self) -> bool {
        roles::is_row(self.role())
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.tree, other.tree) && self.index == other.index
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.line().trim_start())
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.role())?;
        let name = self.name();
        if !name.is_empty() {
            write!(out, " {}", quote(&clip(&name, 100)))?;
        }
        self.reference().map_or(Ok(()), |reference| write!(out, " [ref={reference}]"))
    }
}
