//! Where the nodes of a tree stand on the screen.

use std::collections::BTreeSet;

use crate::{Node, Tree};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Visibility {
    #[default]
    InView,
    /// In view, over something that covers the rest of the page.
    InFront,
    OffScreen,
    Covered,
}

/// What the part `screen@1` says, with refs by their numbers. Where nothing is in view, all counts as being so.
#[derive(Clone, Copy, Default)]
pub struct Layout<'a> {
    pub in_view: &'a [u64],
    pub covered: &'a [u64],
    pub is_modal: bool,
}

impl Layout<'_> {
    /// By the index of each node.
    pub(crate) fn sights(self, tree: &Tree) -> Vec<Visibility> {
        if self.in_view.is_empty() {
            return Vec::new();
        }
        let [in_view, covered] =
            [self.in_view, self.covered].map(|all| BTreeSet::from_iter(all.iter().copied()));
        let mut sights: Vec<Visibility> = Vec::with_capacity(tree.len());
        for node in tree.nodes() {
            let around = node.parent().map_or(Visibility::InView, |parent| sights[parent.index()]);
            sights.push(match node.number() {
                None => around,
                Some(number) if covered.contains(&number) => Visibility::Covered,
                Some(number) if in_view.contains(&number) => match around {
                    Visibility::Covered => Visibility::Covered,
                    _ => Visibility::InView,
                },
                Some(_) => Visibility::OffScreen,
            });
        }
        if self.is_modal {
            sights = split_by_cover(tree, &sights);
        }
        sights
    }
}

/// What is in front is each largest block that shows something and has nothing covered in it.
fn split_by_cover(tree: &Tree, sights: &[Visibility]) -> Vec<Visibility> {
    let mut split = vec![Visibility::Covered; tree.len()];
    let mut covered_before = vec![0];
    for &visibility in sights {
        covered_before.push(
            covered_before[covered_before.len() - 1]
                + usize::from(visibility == Visibility::Covered),
        );
    }
    let shows = |node: Node| {
        sights[node.index()] == Visibility::InView
            && node.subtree().len() == 1
            && !node.is_unseen()
            && !(node.name().is_empty() && node.value().is_empty())
    };
    let mut index = 0;
    while let Some(node) = tree.get(index) {
        let block = node.subtree();
        let is_clear = covered_before[block.end] == covered_before[block.start];
        if is_clear && tree.range(block.clone()).any(shows) {
            split[block.clone()].fill(Visibility::InFront);
        }
        index = if is_clear { block.end } else { index + 1 };
    }
    split
}
