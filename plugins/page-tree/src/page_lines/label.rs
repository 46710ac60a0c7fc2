//! Writes an item's line: `role "name" [ref=e12] [state]: value`.

use super::{Content, Kind};
use crate::{clip, inert, quote, roles};

/// Text of at most this length may be something to drag or click, though nothing says so.
const SHORT_TEXT_BYTES: usize = 40;

/// Which lines of plain text show their ref.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TextRefs {
    /// Only those that are cut, since the ref opens the rest.
    Cut,
    Short,
    All,
}

#[derive(Clone, Copy)]
pub(crate) struct Style {
    /// The most bytes of a value. A name gets half as many.
    pub clip: usize,
    /// With `None`, the line has no ref at all and no box.
    pub refs: Option<TextRefs>,
}

impl Style {
    pub const WHOLE: Self = Self { clip: usize::MAX, refs: Some(TextRefs::Short) };
    /// What a line says, whichever element says it.
    pub const CONTENT: Self = Self { clip: usize::MAX, refs: None };
}

impl Content<'_> {
    pub fn line(&self, style: Style) -> String {
        self.line_with(&clip(&self.value, style.clip), style)
    }

    /// The line with an excerpt in place of the value.
    pub fn line_with(&self, value: &str, style: Style) -> String {
        let reference = style.refs.and_then(|refs| self.shown_ref(refs, value));
        let mut line = String::from(match self.kind {
            Kind::Options => "options",
            Kind::Text if self.node.role() != "img" => "text",
            _ => self.node.role(),
        });
        if !self.name.is_empty() {
            line.extend([" ", &quote(&clip(&self.name, style.clip / 2))]);
        }
        if let Some(reference) = reference {
            line.extend([" [ref=", reference, "]"]);
        }
        if self.is_whole_node {
            self.add_states(&mut line, style);
        }
        if self.node.is_unseen() {
            line.push_str(" [unseen]");
        }
        if !value.is_empty() {
            line.extend([": ", &inert(value)]);
        } else if let Some(placeholder) =
            self.node.property("placeholder").filter(|_| self.is_whole_node)
        {
            line.extend([" [placeholder=", &quote(&clip(&placeholder, 60)), "]"]);
        }
        line
    }

    fn add_states(&self, line: &mut String, style: Style) {
        for state in self.node.attributes() {
            let (name, amount) = state.split_once('=').unwrap_or((state, ""));
            match name {
                "ref" | "cursor" | "active" | "level" | "aria-hidden" | "inline" | "tight" => {}
                "clickable" | "listens" | "editor" | "password" | "unseen" => {}
                "struck" if self.value.contains("~~") => {}
                "box" if style.refs.is_none() => {}
                "total" if amount == "?" => line.push_str(" [has more rows: browser_scroll]"),
                "total" => line.extend([" [has ", amount, " rows in all: browser_scroll]"]),
                "cut" => line.extend([" [", amount, " more elements are too many to read]"]),
                "unread" => line.push_str(" [did not answer: browser_snapshot]"),
                _ => line.extend([" [", state, "]"]),
            }
        }
        for name in ["range", "column", "error"] {
            if let Some(value) = self.node.property(name) {
                line.extend([" [", name, "=", &quote(&clip(&value, 120)), "]"]);
            }
        }
        if roles::is_picture(self.node.role()) && self.node.role() != "audio" {
            line.push_str(" [not text: browser_take_screenshot]");
        }
    }

    pub fn is_cut(&self, style: Style) -> bool {
        clip(&self.value, style.clip) != self.value || clip(&self.name, style.clip / 2) != self.name
    }

    fn shown_ref(&self, refs: TextRefs, value: &str) -> Option<&str> {
        let may_be_operated = value.len() <= SHORT_TEXT_BYTES
            && self.node.subtree().len() == 1
            && matches!(self.node.role(), "generic" | "img");
        let is_shown = self.kind != Kind::Text
            || value.len() != self.value.len()
            || refs == TextRefs::All
            || refs == TextRefs::Short && may_be_operated;
        self.reference().filter(|_| is_shown)
    }
}
