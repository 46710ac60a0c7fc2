//! A tree, indexed by what its elements are.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use page_tree::{Node, Tree};
use xxhash_rust::xxh3::xxh3_64;

use crate::scope::{Scope, Shape, stands_apart};
use crate::texts::{Source, Text, Texts, combine, is_subsequence, label, own_name, steady_hash};
use crate::titles::{captions, without_count};

/// Answers questions about the elements of one tree. Most of the work is done on demand.
pub struct Elements<'t> {
    pub(crate) tree: &'t Tree<'t>,
    pub(crate) texts: Texts<'t>,
    captions: Vec<Option<u32>>,
    kinds: Vec<u64>,
    /// Kind and index of every node, sorted.
    by_kind: Vec<(u64, usize)>,
    /// Hash and index of every text, sorted.
    by_text: OnceCell<Vec<(u64, usize)>>,
    title_hashes: OnceCell<Vec<u64>>,
    pub(crate) scopes: RefCell<BTreeMap<(usize, usize, Shape), Rc<Scope>>>,
    pub(crate) scope_of: Vec<OnceCell<Rc<Scope>>>,
    /// By kind: the identity of each element of that kind, sorted.
    identities_by_kind: RefCell<BTreeMap<u64, Rc<[Identity]>>>,
}

/// What an element is, as hashes that ticking clocks leave alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Identity {
    /// Role, label, titles, a link's address, and the data of its scope.
    pub core: u64,
    /// The controls and values of its scope.
    pub details: u64,
}

impl<'t> Elements<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Self {
        let texts = Texts::new(tree);
        let kind =
            |node: Node| xxh3_64(node.role().as_bytes()).rotate_left(1) ^ steady_hash(&label(node));
        let kinds: Vec<u64> = tree.nodes().map(kind).collect();
        let mut by_kind: Vec<_> = kinds.iter().copied().zip(0..).collect();
        by_kind.sort_unstable();
        Self {
            tree,
            captions: captions(tree, &texts),
            texts,
            kinds,
            by_kind,
            by_text: OnceCell::new(),
            title_hashes: OnceCell::new(),
            scopes: RefCell::default(),
            scope_of: vec![OnceCell::new(); tree.len()],
            identities_by_kind: RefCell::default(),
        }
    }

    pub fn tree(&self) -> &'t Tree<'t> {
        self.tree
    }

    pub(crate) fn node(&self, index: usize) -> Node<'t> {
        self.tree.get(index).expect("an index of this tree")
    }

    /// A hash of role and label.
    pub(crate) fn kind(&self, node: Node) -> u64 {
        self.kinds[node.index()]
    }

    /// The nodes of a kind, in document order.
    pub(crate) fn peers(&self, kind: u64) -> &[(u64, usize)] {
        equal_range(&self.by_kind, |it| it.0.cmp(&kind))
    }

    fn places_of(&self, text: &Text) -> &[(u64, usize)] {
        let by_text = self.by_text.get_or_init(|| {
            let mut all: Vec<_> = self.texts.all.iter().map(|it| it.steady).zip(0..).collect();
            all.sort_unstable();
            all
        });
        equal_range(by_text, |it| it.0.cmp(&text.steady))
    }

    pub(crate) fn hashes(&self, texts: &[usize]) -> Vec<u64> {
        texts.iter().map(|&at| self.texts.all[at].steady).collect()
    }

    /// The text that best says which record a scope is.
    pub(crate) fn key(&self, scope: &Scope) -> Option<&Text<'t>> {
        let data = || scope.data.iter().map(|&at| &self.texts.all[at]);
        // A search box that holds a row's name does not make that name a common one.
        let is_said = |it: &&(u64, usize)| self.texts.all[it.1].source != Source::Value;
        let unique =
            || data().filter(|text| self.places_of(text).iter().filter(is_said).nth(1).is_none());
        let is_words = |text: &&Text| text.text.contains(char::is_alphabetic);
        unique().find(is_words).or_else(|| unique().next()).or_else(|| data().next())
    }

    fn caption(&self, node: Node) -> Option<&Text<'t>> {
        self.captions[node.index()].map(|at| &self.texts.all[at as usize])
    }

    /// The names and captions above a node, nearest first. A name comes with its container.
    pub(crate) fn titles(&self, node: Node<'t>) -> Vec<(Option<Node<'t>>, Cow<'t, str>)> {
        let mut titles = Vec::new();
        for it in std::iter::once(node).chain(node.ancestors()) {
            let name = own_name(it);
            if it != node && !name.is_empty() {
                titles.push((Some(it), name));
            }
            titles.extend(self.caption(it).map(|caption| (None, caption.text.clone())));
        }
        titles
    }

    /// A hash of the element and of what stands above its scope: titles, and rows further out.
    pub(crate) fn setting(&self, node: Node<'t>) -> u64 {
        let titles = self.title_hashes.get_or_init(|| self.hash_titles());
        let scope = self.scope(node);
        let outer =
            node.ancestors().filter(|&it| it.index() < scope.nodes.start && stands_apart(it));
        let outer = outer.map(|it| {
            // An article or a dialog has other content, which may change.
            let scope = self.scope_over(it.subtree(), Shape::Record);
            let whole = matches!(it.role(), "row" | "listitem");
            if whole {
                scope.data_hash
            } else {
                combine(self.hashes(&scope.data[..scope.data.len().min(1)]))
            }
        });
        let url = node.property("url").map_or(0, |url| xxh3_64(url.as_bytes()));
        combine([self.kind(node), url, titles[node.index()]].into_iter().chain(outer))
    }

    fn hash_titles(&self) -> Vec<u64> {
        let with = |above: u64, title: &str| combine([above, steady_hash(without_count(title))]);
        let mut hashes = vec![0; self.tree.len()];
        for node in self.tree.nodes() {
            let mut hash = 0;
            if let Some(parent) = node.parent() {
                hash = hashes[parent.index()];
                // A control's text has another source, and a row's name is among its data.
                let first = self.texts.of(parent.index()..parent.index() + 1).first();
                if let Some(name) =
                    first.filter(|it| it.source == Source::Content && !parent.is_row())
                {
                    hash = with(hash, &name.text);
                }
            }
            hashes[node.index()] = self.caption(node).map_or(hash, |it| with(hash, &it.text));
        }
        hashes
    }

    pub(crate) fn identity(&self, node: Node<'t>) -> Identity {
        let scope = self.scope(node);
        Identity {
            core: combine([self.setting(node), scope.data_hash]),
            details: scope.details_hash,
        }
    }

    /// How many elements of a kind have this core, and how many have these details as well.
    pub(crate) fn count(&self, kind: u64, identity: Identity) -> (usize, usize) {
        let known = self.identities_by_kind.borrow().get(&kind).cloned();
        let identities = known.unwrap_or_else(|| {
            let peers = self.peers(kind);
            let mut all: Vec<_> =
                peers.iter().map(|&(_, index)| self.identity(self.node(index))).collect();
            all.sort_unstable();
            let identities: Rc<[Identity]> = all.into();
            if peers.len() > 1 {
                self.identities_by_kind.borrow_mut().insert(kind, identities.clone());
            }
            identities
        });
        let alike = equal_range(&identities, |it| it.core.cmp(&identity.core));
        (alike.len(), equal_range(alike, |it| it.cmp(&identity)).len())
    }

    /// Whether controls and values only came or only went around two elements: none was replaced.
    pub(crate) fn details_agree(&self, node: Node<'t>, other: &Self, other_node: Node<'t>) -> bool {
        let details = |elements: &Self, node: Node<'t>| {
            let scope = elements.scope(node);
            // What a field holds says which field it is only in a row that has nothing else.
            let is_all_it_has = scope.shape == Shape::Record && scope.data.is_empty();
            let texts = scope.details.iter().map(|&at| &elements.texts.all[at]);
            let counted = texts.filter(|it| is_all_it_has || !node.contains(it.node));
            counted.map(|it| it.steady).collect()
        };
        self.scope(node).details_hash == other.scope(other_node).details_hash || {
            let (one, two): (Vec<_>, Vec<_>) = (details(self, node), details(other, other_node));
            is_subsequence(&one, &two) || is_subsequence(&two, &one)
        }
    }

    /// Whether an element with nothing like it around has only gained text since, such as a message.
    pub(crate) fn only_gained(&self, node: Node<'t>, later: &Self, later_node: Node<'t>) -> bool {
        let (scope, later_scope) = (self.scope(node), later.scope(later_node));
        scope.shape != Shape::Record
            && later_scope.shape != Shape::Record
            && self.setting(node) == later.setting(later_node)
            && is_subsequence(&self.hashes(&scope.data), &later.hashes(&later_scope.data))
            && self.details_agree(node, later, later_node)
    }
}

fn equal_range<T>(sorted: &[T], compare: impl Fn(&T) -> std::cmp::Ordering) -> &[T] {
    let rest = &sorted[sorted.partition_point(|it| compare(it).is_lt())..];
    &rest[..rest.partition_point(|it| compare(it).is_eq())]
}
