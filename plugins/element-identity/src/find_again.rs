//! Finds an element of an earlier tree in a later one, after its node was replaced.

use page_tree::{Node, Tree};

use crate::Elements;
use crate::texts::label;

/// What a search for one element came to.
#[derive(Debug, PartialEq)]
pub enum Search<'t> {
    Found(Node<'t>),
    /// These elements cannot be told from it, or it could not be told from another to begin with.
    Ambiguous(Vec<Node<'t>>),
    /// It is not there. These come closest.
    Missing(Vec<Node<'t>>),
}

impl<'t> Search<'t> {
    /// Whatever was found, as candidates.
    pub fn into_nodes(self) -> Vec<Node<'t>> {
        match self {
            Self::Found(node) => vec![node],
            Self::Ambiguous(nodes) | Self::Missing(nodes) => nodes,
        }
    }
}

/// The one element of `after` that is what `was` was in `before`. Similar is not enough.
///
/// `between` are the snapshots from the meantime. If the element had a twin in any of them, the one
/// that is left may be the twin.
pub fn find_again<'t>(
    before: &Elements<'t>,
    was: Node<'t>,
    between: &[&str],
    after: &Elements<'t>,
) -> Search<'t> {
    let had_twin = |snapshot: &&str| {
        let tree = Tree::parse(snapshot);
        let elements = Elements::new(&tree);
        let (kind, identity) = (before.kind(was), before.identity(was));
        let (alike, equal) = elements.count(kind, identity);
        equal > 1 || (alike > 1 && equal == 0 && before.count(kind, identity).0 == 1)
    };
    match search(before, was, after) {
        Search::Found(node) if between.iter().any(had_twin) => Search::Ambiguous(vec![node]),
        search => search,
    }
}

fn search<'t>(before: &Elements<'t>, was: Node<'t>, after: &Elements<'t>) -> Search<'t> {
    let (kind, identity) = (before.kind(was), before.identity(was));
    let peers: Vec<Node> = after.peers(kind).iter().map(|&(_, index)| after.node(index)).collect();
    let alike: Vec<Node> =
        peers.iter().copied().filter(|&it| after.identity(it).core == identity.core).collect();
    let equal: Vec<Node> =
        alike.iter().copied().filter(|&it| after.identity(it) == identity).collect();

    let found = match (before.count(kind, identity), &alike[..], &equal[..], &peers[..]) {
        ((1, _), &[only], ..) if before.details_agree(was, after, only) => Some(only),
        ((_, 1), _, &[only], _) => Some(only),
        (_, [], _, &[only])
            if before.peers(kind).len() == 1 && before.only_gained(was, after, only) =>
        {
            Some(only)
        }
        (_, _, [_, ..], _) => return Search::Ambiguous(equal),
        _ => None,
    };
    // An element that was there beside it is another element, however like it it has become.
    let is_new = |it: &Node| {
        it.reference().is_some_and(|it| before.tree.find(it).is_none_or(|it| it == was))
    };
    match found.filter(is_new) {
        Some(node) => Search::Found(node),
        None => Search::Missing(closest(before, was, after, peers)),
    }
}

/// Elements of the same role, with those first that share most of its name and its scope's text.
fn closest<'t>(
    before: &Elements<'t>,
    was: Node<'t>,
    after: &Elements<'t>,
    peers: Vec<Node<'t>>,
) -> Vec<Node<'t>> {
    let mut nodes =
        if peers.is_empty() { after.resembling(Some(was.role()), &label(was)) } else { peers };
    let texts = before.hashes(&before.scope(was).data);
    nodes.sort_by_cached_key(|&node| {
        let shared =
            after.hashes(&after.scope(node).data).iter().filter(|it| texts.contains(it)).count();
        std::cmp::Reverse(shared)
    });
    nodes
}
