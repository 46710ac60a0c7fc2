//! An item that can still be merged with its neighbours.

use std::ops::{Deref, DerefMut};

use super::{Content, Kind};
use crate::Node;

pub(super) struct Draft<'t> {
    pub content: Content<'t>,
    pub children: Vec<Draft<'t>>,
}

impl<'t> Draft<'t> {
    pub fn new(node: Node<'t>, kind: Kind) -> Self {
        let (name, value, children) = Default::default();
        let content = Content {
            node,
            kind,
            name,
            value,
            is_whole_node: true,
            is_minor: false,
            is_detail: false,
        };
        Self { content, children }
    }

    pub fn text(node: Node<'t>, value: String) -> Self {
        let text = Self::new(node, Kind::Text).with_value(value);
        if node.role() == "text" { text.in_part() } else { text }
    }

    pub fn with_name(mut self, name: String) -> Self {
        self.name = name;
        self
    }

    pub fn with_value(mut self, value: String) -> Self {
        self.value = value;
        self
    }

    pub fn with_children(self, children: Vec<Self>) -> Self {
        Self { children, ..self }
    }

    /// Marks it as only a part of its node.
    pub fn in_part(mut self) -> Self {
        self.is_whole_node = false;
        self
    }

    /// Takes the text out of the first child that is text, and leaves that child's links.
    pub fn take_first_text(&mut self) -> Option<String> {
        let at = self.children.iter().position(|child| child.kind == Kind::Text)?;
        let Self { content, children } = self.children.remove(at);
        self.children.splice(at..at, children);
        Some(content.value)
    }
}

impl<'t> Deref for Draft<'t> {
    type Target = Content<'t>;

    fn deref(&self) -> &Self::Target {
        &self.content
    }
}

impl DerefMut for Draft<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.content
    }
}
