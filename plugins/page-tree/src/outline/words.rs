//! The text of nodes, as it reads on the page.

use crate::Node;

/// Icon fonts draw their glyphs from Unicode's private use area.
fn is_icon(char: char) -> bool {
    ('\u{e000}'..='\u{f8ff}').contains(&char)
}

pub(super) fn has_words(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

/// A lone shape or dingbat between elements, which is nearly always drawn by a style sheet.
pub(super) fn is_ornament(node: Node) -> bool {
    if node.role() != "text" {
        return false;
    }
    let value = node.value();
    let mut glyphs = value.chars().filter(|&char| !is_icon(char) && !char.is_whitespace());
    glyphs
        .next()
        .is_none_or(|glyph| ('\u{25a0}'..='\u{27bf}').contains(&glyph) && glyphs.next().is_none())
}

pub(super) fn tidy(text: &str) -> String {
    let mut tidy = String::new();
    join(&mut tidy, text);
    tidy
}

/// Adds a piece of text. The snapshot has lost the spaces between pieces, so punctuation decides.
pub(super) fn join(text: &mut String, piece: &str) {
    if !piece.is_ascii() && piece.contains(is_icon) {
        return join(text, &piece.replace(is_icon, ""));
    }
    let piece = piece.trim();
    let mut start = piece.chars();
    let closes = match start.next() {
        None => return,
        Some('.' | ':') => !start.next().is_some_and(char::is_alphanumeric),
        Some('<') => {
            start.next().is_none_or(char::is_alphabetic) && text.ends_with(char::is_alphabetic)
        }
        Some(first) => ",;!?)]”’".contains(first),
    };
    if !text.is_empty() && !closes && !text.ends_with(['(', '[', '“', '‘']) && !text.ends_with("::")
    {
        text.push(' ');
    }
    text.push_str(piece);
}

/// Adds the text of a node, without that of the descendants for which `skip` holds.
pub(super) fn join_node(text: &mut String, root: Node, skip: fn(Node) -> bool) {
    let mut resume = root.index();
    for node in root.tree.range(root.subtree()) {
        if node.index() < resume {
            continue;
        }
        if node != root && (skip(node) || is_ornament(node)) {
            resume = node.subtree().end;
            continue;
        }
        let (name, value) = (node.name(), node.value());
        let is_leaf = node.subtree().len() == 1;
        // A name made from content repeats it; any other is a label, which matters where text is lacking.
        if !name.is_empty() && (node.role() == "link" || is_leaf && !has_words(&value)) {
            join(text, &name);
            resume = node.subtree().end;
        } else {
            join(text, &value);
        }
    }
}

pub(super) fn of(node: Node, skip: fn(Node) -> bool) -> String {
    let mut text = String::new();
    join_node(&mut text, node, skip);
    text
}

/// Whether two texts are one label, give or take a colon or a mark for "required".
pub(super) fn same_label(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|text| text.trim_end_matches([':', '*', ' ']));
    !first.is_empty() && first == second
}
