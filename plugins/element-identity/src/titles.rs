//! The heading or caption that each part of a page stands under.

use page_tree::{Node, Tree};

use crate::texts::{Source, Texts};

/// A longer block that starts with a heading is a section of its own, not a header.
const MAX_HEADER_TEXTS: usize = 8;

/// For each node, the index of the text that introduces it among its siblings.
pub fn captions(tree: &Tree, texts: &Texts) -> Vec<Option<u32>> {
    let mut captions = vec![None; tree.len()];
    let mut introduce = |siblings: &mut dyn Iterator<Item = Node>| {
        let mut siblings = siblings.peekable();
        let mut caption = None;
        while let Some(node) = siblings.next() {
            if node.role() != "heading" {
                captions[node.index()] = caption;
            }
            let span = texts.span(node.subtree());
            if !span.is_empty()
                && siblings.peek().is_some_and(|&next| is_caption(node, next, texts))
            {
                caption = Some(span.start as u32);
            }
        }
    };
    introduce(&mut tree.roots());
    tree.nodes().for_each(|parent| introduce(&mut parent.children()));
    captions
}

/// Whether two blocks begin the same way, as the cards of one series do.
pub fn look_alike<'t>(one: Node<'t>, other: Node<'t>) -> bool {
    let opening = |block: Node<'t>| {
        let first =
            block.children().next().filter(|it| !it.is_control() && it.subtree().len() == 1);
        first.map(|first| (block.role(), first.role()))
    };
    opening(one).is_some() && opening(one) == opening(other)
}

fn is_caption<'t>(node: Node<'t>, next: Node<'t>, texts: &Texts) -> bool {
    if node.role() == "heading" {
        return true;
    }
    let own = texts.of(node.subtree());
    let Some(parent) = node.parent().filter(|it| it.index() + 1 == node.index()) else {
        return false;
    };
    if own.len() > MAX_HEADER_TEXTS
        || !matches!(node.role(), "generic" | "banner" | "text" | "strong")
    {
        return false;
    }
    // The first of several cards is no header of the others.
    if starts_with_heading(node, texts) {
        return !starts_with_heading(next, texts);
    }
    if look_alike(node, next) {
        return false;
    }
    // Plain text leads a card. With a number in it, it is more likely to be a count.
    parent.role() == "generic"
        && parent.parent().is_some()
        && next.subtree().len() > 1
        && own.iter().all(|text| text.source == Source::Content)
        && !node.descendants().any(Node::is_control)
        && !own[0].text.bytes().any(|byte| byte.is_ascii_digit())
}

fn starts_with_heading(node: Node, texts: &Texts) -> bool {
    texts.of(node.subtree()).first().is_some_and(|first| {
        [Some(first.node), first.node.parent()]
            .into_iter()
            .flatten()
            .any(|it| it.role() == "heading")
    })
}

/// A title without the count that it keeps of what is under it: `Inbox (3)`, `12 results`.
pub fn without_count(title: &str) -> &str {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let bracketed = title.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
    match (bracketed, title.split_once(' ')) {
        (Some((rest, count)), _) if is_number(count) => rest,
        // A capital follows the number of a house or a chapter.
        (_, Some((count, rest))) if is_number(count) && rest.starts_with(char::is_lowercase) => {
            rest.trim_end_matches('s')
        }
        _ => title,
    }
}
