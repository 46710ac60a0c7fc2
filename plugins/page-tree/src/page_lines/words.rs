//! The text of nodes, as it reads on the page.

use crate::{Node, flags};

/// Below this many levels a node's text is joined without regard to its lines.
const MAX_NESTING: usize = 64;

/// Icon fonts draw their glyphs from Unicode's private use area.
fn is_icon(char: char) -> bool {
    ('\u{e000}'..='\u{f8ff}').contains(&char)
}

pub(super) fn has_words(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

/// Text that is nothing but such glyphs.
pub(super) fn is_ornament(node: Node) -> bool {
    node.role() == "text" && node.value().chars().all(|char| is_icon(char) || char.is_whitespace())
}

pub(super) fn tidy(text: &str) -> String {
    let mut tidy = String::new();
    join(&mut tidy, text, Gap::Unknown);
    tidy
}

/// What stands between two pieces of text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gap {
    /// Upstream's snapshot does not say, so punctuation decides.
    Unknown,
    None,
    Space,
    Line,
}

fn join(text: &mut String, piece: &str, gap: Gap) -> bool {
    if !piece.is_ascii() && piece.contains(is_icon) {
        return join(text, &piece.replace(is_icon, ""), gap);
    }
    let piece = if gap == Gap::Unknown || text.is_empty() { piece.trim() } else { piece };
    if piece.is_empty() {
        return false;
    }
    match gap {
        _ if text.is_empty() => {}
        Gap::Line => text.push('\n'),
        Gap::Space if !text.ends_with(' ') && !piece.starts_with(' ') => text.push(' '),
        Gap::Unknown if !clings(text, piece) => text.push(' '),
        _ => {}
    }
    text.push_str(piece);
    true
}

fn clings(text: &str, piece: &str) -> bool {
    let mut start = piece.chars();
    let closes = match start.next().unwrap_or(' ') {
        '.' | ':' => !start.next().is_some_and(char::is_alphanumeric),
        '<' => start.next().is_none_or(char::is_alphabetic) && text.ends_with(char::is_alphabetic),
        first => ",;!?)]”’".contains(first),
    };
    closes || text.ends_with(['(', '[', '“', '‘']) || text.ends_with("::")
}

/// Whether two siblings are known to share a line.
pub(super) fn share_line(first: Node, second: Node) -> bool {
    let is_in_line = |node: Node| node.has(flags::INLINE);
    let joins =
        |one: Node, other: Node| is_in_line(one) && (is_in_line(other) || other.role() == "text");
    joins(first, second) || joins(second, first)
}

/// Puts together the text of nodes, without that of the descendants for which `skip` holds.
pub(super) struct Words {
    pub text: String,
    skip: fn(Node) -> bool,
    /// What is between two blocks.
    block_gap: Gap,
    /// What will stand before the next piece.
    gap: Gap,
}

impl Words {
    pub fn new(skip: fn(Node) -> bool) -> Self {
        Self { text: String::new(), skip, block_gap: Gap::Unknown, gap: Gap::Unknown }
    }

    /// For an editor, in which each block is a line.
    pub fn in_lines() -> Self {
        Self { block_gap: Gap::Line, ..Self::new(|_| false) }
    }

    fn add_text(&mut self, piece: &str) {
        if join(&mut self.text, piece, self.gap) {
            self.gap = Gap::None;
        }
    }

    pub fn add_siblings<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>) {
        self.add_all(nodes, 0);
    }

    fn add_all<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>, nesting: usize) {
        let mut last: Option<Node> = None;
        for node in nodes {
            let gap = match last {
                None => Gap::None,
                Some(last) if !share_line(last, node) => self.block_gap,
                Some(last) if last.has(flags::TIGHT_END) || node.has(flags::TIGHT_START) => {
                    Gap::None
                }
                Some(_) => Gap::Space,
            };
            // A node that says nothing leaves the wider of the gaps around it.
            if gap != Gap::None {
                self.gap = gap;
            }
            last = Some(node);
            if (self.skip)(node) && nesting > 0 {
                self.gap = Gap::Unknown;
            } else {
                self.add(node, nesting);
            }
        }
    }

    fn add(&mut self, node: Node, nesting: usize) {
        let is_struck = (node.has(flags::STRUCK) || node.role() == "deletion") && !node.is_unseen();
        let start = self.text.len();
        let (name, value) = (node.name(), node.value());
        let is_leaf = node.subtree().len() == 1;
        // A name made from content repeats it; any other is a label, which matters where text is lacking.
        let is_named = !name.is_empty()
            && (node.role() == "link" || is_leaf && !has_words(&value))
            && (!node.has(flags::GUESSED) || node.role() == "img" && !node.is_control());
        if !node.is_unseen() {
            self.add_text(if is_named { &name } else { &value });
        }
        if nesting >= MAX_NESTING {
            for inner in node.descendants().filter(|inner| !inner.is_unseen()) {
                self.gap = Gap::Unknown;
                self.add_text(&inner.value());
            }
        } else if !is_leaf && !is_named {
            self.add_all(node.children(), nesting + 1);
        }
        if let Some(at) =
            self.text[start..].find(|char: char| !char.is_whitespace()).filter(|_| is_struck)
        {
            self.text.insert_str(start + at, "~~");
            self.text.push_str("~~");
        }
    }
}

pub(super) fn of(node: Node, skip: fn(Node) -> bool) -> String {
    let mut words = Words::new(skip);
    words.add(node, 0);
    words.text
}

/// The text on a node's own line.
pub(super) fn inside_line(node: Node) -> String {
    let text = tidy(&node.value());
    if node.has(flags::STRUCK) && !text.is_empty() { format!("~~{text}~~") } else { text }
}

/// The text of what is in a node.
pub(super) fn inside(node: Node) -> String {
    let mut words = Words::new(|_| false);
    words.add_text(&node.value());
    words.add_siblings(node.children());
    words.text
}

/// Whether two texts are one label, give or take a colon or a mark for "required".
pub(super) fn same_label(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|text| text.trim_end_matches([':', '*', ' ']));
    !first.is_empty() && first == second
}
