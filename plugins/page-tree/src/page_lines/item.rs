//! One of a page's lines.

use std::ops::Deref;

use super::Zone;
use crate::layout::Visibility;
use crate::{Node, roles};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A wrapper. It has no line, but keeps together what belongs together.
    Group,
    /// A landmark, dialog, table or other container that has a line.
    Region,
    /// A record, with its text on its line and its controls below.
    Row,
    Heading,
    Control,
    Text,
    /// The choices of a native select, which have no refs.
    Options,
}

/// What a line says, wherever it stands.
pub(crate) struct Content<'t> {
    pub node: Node<'t>,
    pub kind: Kind,
    pub name: String,
    pub value: String,
    /// Whether it is all of its node, so that the node's ref stands for it.
    pub is_whole_node: bool,
    /// Whether it adds little, like a link whose words are already in a sentence.
    pub is_minor: bool,
    /// Whether it is shown only when it is asked for, like each cell of a large grid.
    pub is_detail: bool,
}

/// [`Content`] at its place among a page's lines.
pub(crate) struct Item<'t> {
    pub content: Content<'t>,
    pub zone: Zone,
    pub parent: Option<usize>,
    /// The index after its last descendant.
    pub end: usize,
    /// How many of its ancestors have a line.
    pub level: usize,
}

impl<'t> Deref for Item<'t> {
    type Target = Content<'t>;

    fn deref(&self) -> &Self::Target {
        &self.content
    }
}

impl Content<'_> {
    pub fn has_line(&self) -> bool {
        self.kind != Kind::Group
    }

    pub fn visibility(&self) -> Visibility {
        self.node.visibility()
    }

    pub fn reference(&self) -> Option<&str> {
        self.node.reference().filter(|_| self.is_whole_node)
    }

    /// A field that takes text or a choice from a list, as opposed to a tick.
    pub fn is_entry(&self) -> bool {
        self.kind == Kind::Control && self.node.is_field() && !roles::is_tick(self.node.role())
    }

    /// A container that tells nothing about the place of what is in it.
    pub fn is_vague(&self) -> bool {
        self.name.is_empty()
            && matches!(self.node.role(), "main" | "table" | "generic")
            && self.kind == Kind::Region
    }

    pub fn is_page_title(&self) -> bool {
        self.kind == Kind::Heading && self.heading_level() == 1
    }

    pub fn heading_level(&self) -> usize {
        crate::section::level(self.node)
    }
}
