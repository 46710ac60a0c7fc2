//! Finds an element of one snapshot in a later one, by its text alone. The reader does that by its
//! node, so this serves where upstream's snapshot stands in for it, and to name candidates.

use page_tree::Node;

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

/// The one element of `after` that is what `was` was. Similar is not enough.
pub fn find_again<'t>(before: &Elements<'t>, was: Node<'t>, after: &Elements<'t>) -> Search<'t> {
    let (kind, identity) = (before.kind(was), before.identity(was));
    let peers: Vec<Node> = after.peers(kind).iter().map(|&(_, index)| after.node(index)).collect();
    let alike: Vec<Node> =
        peers.iter().copied().filter(|&it| after.identity(it).core == identity.core).collect();
    let equal: Vec<Node> =
        alike.iter().copied().filter(|&it| after.identity(it) == identity).collect();

    match (before.count(kind, identity), &alike[..], &equal[..], &peers[..]) {
        ((1, _), &[only], ..) if before.details_agree(was, after, only) => Search::Found(only),
        ((_, 1), _, &[only], _) => Search::Found(only),
        (_, [], _, &[only])
            if before.peers(kind).len() == 1 && before.only_gained(was, after, only) =>
        {
            Search::Found(only)
        }
        (_, _, [_, ..], _) => Search::Ambiguous(equal),
        _ => Search::Missing(closest(before, was, after, peers)),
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
