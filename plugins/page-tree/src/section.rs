//! The part of a page that a ref or a URL's fragment stands for.

use std::ops::Range;

use crate::{Node, Tree, clip, quote, roles};

/// The indexes of the nodes that a ref opens: an element's subtree, or a heading's section.
///
/// The error is a sentence that is fit for a reply.
pub fn section(tree: &Tree, target: &str) -> Result<Range<usize>, String> {
    let unknown = || {
        let target = quote(&clip(target, 60));
        format!(
            "No element of this page has the ref {target}. Give a ref such as e12 from a reply about this page."
        )
    };
    tree.find(bare_ref(target)).map(opened_by).ok_or_else(unknown)
}

/// The `e12` of `e12`, `ref=e12` or `[ref=e12]`.
pub fn bare_ref(target: &str) -> &str {
    target.trim().trim_matches(['[', ']']).trim_start_matches("ref=")
}

/// The section that a URL's fragment scrolls to, if a link on the page tells which it is.
pub fn anchored(tree: &Tree, url: &str) -> Option<Range<usize>> {
    let fragment = Some(&url[url.find('#')?..])
        .filter(|fragment| fragment.len() > 1 && !fragment.starts_with("#/"))?;
    let leads_there = |node: &Node| {
        node.role() == "link" && node.property("url").is_some_and(|url| url == fragment)
    };
    let is_heading = |node: &Node| node.role() == "heading";
    let links: Vec<_> = tree.nodes().filter(leads_there).take(20).collect();
    let titles: Vec<_> = links.iter().map(|link| link.text_up_to(200)).collect();
    let by_own_link = links.iter().rev().find_map(|link| link.ancestors().take(2).find(is_heading));
    let by_title = || {
        tree.nodes().filter(is_heading).find(|heading| titles.contains(&heading.text_up_to(200)))
    };
    by_own_link.or_else(by_title).map(opened_by)
}

pub(crate) fn level(heading: Node) -> usize {
    heading.attribute("level").and_then(|level| level.parse().ok()).unwrap_or(2)
}

fn opened_by(node: Node) -> Range<usize> {
    if node.role() != "heading" {
        return node.subtree();
    }
    let is_bound = |outer: &Node| {
        roles::is_region(outer.role()) || roles::is_region_if_named(outer.role()) || outer.is_row()
    };
    let bound = node.ancestors().find(is_bound).map_or(0..node.tree.len(), Node::subtree);
    let ends_it = |other: &Node| other.role() == "heading" && level(*other) <= level(node);
    match node.tree.range(node.subtree().end..bound.end).find(ends_it) {
        Some(next) => node.index()..next.index(),
        // What stands before the only heading of a small container, such as a date, belongs to it.
        None if node.index() - bound.start <= 8
            && !node.tree.range(bound.start..node.index()).any(|other| ends_it(&other)) =>
        {
            bound
        }
        None => node.index()..bound.end,
    }
}
