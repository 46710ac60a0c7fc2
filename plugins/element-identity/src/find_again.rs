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

/// A snapshot that came after the one in which an element was seen.
#[derive(Clone, Copy)]
pub struct Later<'t> {
    pub tree: &'t Tree<'t>,
    /// The refs named by the action that led to it.
    pub acted_on: &'t [String],
}

/// The one element of the last snapshot that is what `was` was. Similar is not enough.
///
/// It is followed from one snapshot to the next: if it had a twin on the way, the one that is left
/// may be the twin.
pub fn find_again<'t>(before: &Elements<'t>, mut was: Node<'t>, later: &[Later<'t>]) -> Search<'t> {
    let mut holder: Option<Elements> = None;
    let (mut outcome, mut had_twin) = (Search::Missing(Vec::new()), false);
    for Later { tree, acted_on } in later {
        let (before, after) = (holder.as_ref().unwrap_or(before), Elements::new(tree));
        outcome = match was.reference().and_then(|it| tree.find(it)) {
            Some(kept) => Search::Found(kept),
            None => {
                let fields = acted_on.iter().filter_map(|it| before.tree.find(it));
                let edited: Vec<u64> =
                    fields.filter(|it| it.is_field()).map(|it| before.kind(it)).collect();
                search(before, was, &after, &edited)
            }
        };
        match outcome {
            Search::Found(node) => (was, holder) = (node, Some(after)),
            Search::Ambiguous(_) => had_twin = true,
            Search::Missing(_) => {}
        }
    }
    match outcome {
        Search::Found(node) if had_twin => Search::Ambiguous(vec![node]),
        outcome => outcome,
    }
}

/// `edited` are the kinds of the fields whose values the agent has changed in between.
fn search<'t>(
    before: &Elements<'t>,
    was: Node<'t>,
    after: &Elements<'t>,
    edited: &[u64],
) -> Search<'t> {
    let (kind, identity) = (before.kind(was), before.identity(was));
    let peers: Vec<Node> = after.peers(kind).iter().map(|&(_, index)| after.node(index)).collect();
    let alike: Vec<Node> =
        peers.iter().copied().filter(|&it| after.identity(it).core == identity.core).collect();
    let equal: Vec<Node> =
        alike.iter().copied().filter(|&it| after.identity(it) == identity).collect();

    let found = match (before.count(kind, identity), &alike[..], &equal[..], &peers[..]) {
        ((1, _), &[only], ..) if before.details_agree(was, after, only, edited) => Some(only),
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
