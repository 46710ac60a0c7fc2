//! Which part of the page each node is in.

use crate::layout::Visibility;
use crate::{Node, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zone {
    /// In a dialog, alert or status message.
    Urgent,
    Main,
    /// Outside the `main` landmark of a page that has one, and in no other.
    Outside,
    /// In the banner, navigation or a sidebar.
    Frame,
    Footer,
    /// Under something else. Upstream's snapshot tells that only by hiding it from assistive
    /// technology, and its elements lose their names meanwhile.
    Covered,
}

/// Whether it asks for attention before the rest of the page.
pub(super) fn interrupts(node: Node) -> bool {
    matches!(node.role(), "dialog" | "alertdialog" | "alert")
}

/// Icons and other decoration are hidden in the same way, but hold no controls.
fn is_covered(node: Node) -> bool {
    node.tree.sights.is_none()
        && node.subtree().len() > 2
        && node.attribute("aria-hidden").is_some()
        && node.descendants().any(Node::is_control)
}

/// The zone of every node, by index.
pub(super) fn of(tree: &Tree) -> Vec<Zone> {
    let has_main = tree.nodes().any(|node| node.role() == "main");
    let outermost = if has_main { Zone::Outside } else { Zone::Main };
    let mut zones: Vec<Zone> = Vec::with_capacity(tree.len());
    for node in tree.nodes() {
        let around = node.parent().map_or(outermost, |parent| zones[parent.index()]);
        zones.push(match (node.role(), around) {
            _ if node.visibility() == Visibility::Covered => Zone::Covered,
            _ if interrupts(node) || node.visibility() == Visibility::InFront => Zone::Urgent,
            (_, Zone::Urgent | Zone::Covered) => around,
            _ if is_covered(node) => Zone::Covered,
            ("status", _) => Zone::Urgent,
            ("contentinfo", _) | (_, Zone::Footer) => Zone::Footer,
            ("main", _) => Zone::Main,
            ("banner" | "navigation" | "complementary", _) => Zone::Frame,
            _ => around,
        });
    }
    zones
}
