//! The refs of one document.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use element_identity::{Abridged, Acted, Elements, displaced};
use page_tree::{Node, Tree, ref_span, scan};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{UpstreamRef, number, saved};

/// A page that keeps replacing its content would otherwise fill the memory.
const MAX_HIDDEN: usize = 20_000;

type Numbers = FxHashMap<UpstreamRef, u64>;

#[derive(Default)]
pub struct Document {
    pub name: String,
    /// Our number for each ref of the last snapshot.
    pub live: Numbers,
    /// The numbers that were given out for it.
    pub issued: Vec<Range<u64>>,
    /// The last snapshot, with our refs. A document read from the store has none yet.
    pub tree: Option<String>,
    snapshot_hash: u64,
    /// Number and fingerprint of elements that left the snapshot, as those of a closed menu do.
    hidden: BTreeMap<UpstreamRef, (u64, u64)>,
}

impl Document {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn has_issued(&self, number: u64) -> bool {
        self.issued.iter().any(|range| range.contains(&number))
    }

    pub fn upstream(&self, number: u64) -> Option<UpstreamRef> {
        self.live.iter().find(|&(_, &it)| it == number).map(|(&upstream, _)| upstream)
    }

    /// Makes a snapshot the last one, taking new numbers from `next`. Says whether any ref changed.
    pub fn adopt(&mut self, snapshot: &str, acted: &Acted, next: &mut u64) -> bool {
        let hash = xxh3_64(snapshot.as_bytes());
        if self.tree.is_some() && self.snapshot_hash == hash {
            return false;
        }
        let first = *next;
        let earlier = self.tree.take().or_else(|| self.recover_tree());
        let was_live = std::mem::take(&mut self.live);
        let known =
            |it: &UpstreamRef| was_live.get(it).or_else(|| Some(&self.hidden.get(it)?.0)).copied();
        let (mut tree, mut live) = renumber(snapshot, known, next);

        if let Some(earlier) = earlier {
            let retired = self.retire(&earlier, &was_live, &tree, &live, acted);
            if !retired.is_empty() {
                let kept =
                    |it: &UpstreamRef| live.get(it).copied().filter(|it| !retired.contains(it));
                (tree, live) = renumber(snapshot, kept, next);
            }
        }
        match self.issued.last_mut() {
            Some(last) if last.end == first => last.end = *next,
            _ if *next > first => self.issued.push(first..*next),
            _ => {}
        }
        (self.tree, self.live, self.snapshot_hash) = (Some(tree), live, hash);
        self.live != was_live
    }

    /// After a reload, a ref can be kept only if history still shows what it stood for.
    fn recover_tree(&mut self) -> Option<String> {
        if self.live.is_empty() {
            return None;
        }
        let tree = saved::last_tree(&self.name);
        let lines = tree.iter().flat_map(|it| it.lines());
        let shown: BTreeSet<u64> =
            lines.filter_map(|line| number(&line[ref_span(line)?])).collect();
        self.live.retain(|_, number| shown.contains(number));
        tree
    }

    /// The numbers whose nodes now stand for something else. It also notes what has been hidden.
    fn retire(
        &mut self,
        earlier: &str,
        was_live: &Numbers,
        tree: &str,
        live: &Numbers,
        acted: &Acted,
    ) -> BTreeSet<u64> {
        let abridged = Abridged::new(earlier, tree);
        let (earlier, tree) = (Tree::parse(&abridged.before), Tree::parse(&abridged.after));
        let (before, after) = (Elements::new(&earlier), Elements::new(&tree));
        let mut retired: BTreeSet<u64> =
            displaced(&before, &after, acted).into_iter().filter_map(number_of).collect();
        let left_out =
            abridged.also_displaced(|it| number(it).is_some_and(|it| retired.contains(&it)));
        // Merging sorted sets is much quicker than inserting one number at a time.
        retired.append(&mut left_out.into_iter().filter_map(number).collect());

        let back: BTreeMap<u64, u64> =
            self.hidden.extract_if(.., |it, _| live.contains_key(it)).map(|(_, it)| it).collect();
        for (node, number, &fingerprint) in listed(&tree, &back) {
            if after.fingerprint(node) != Some(fingerprint) {
                retired.insert(number);
            }
        }

        let gone: BTreeMap<u64, UpstreamRef> = was_live
            .iter()
            .filter(|(it, _)| !live.contains_key(it))
            .map(|(&it, &number)| (number, it))
            .collect();
        if self.hidden.len() + gone.len() > MAX_HIDDEN {
            self.hidden.clear();
        }
        for (node, number, &upstream) in listed(&earlier, &gone).take(MAX_HIDDEN) {
            self.hidden.extend(before.fingerprint(node).map(|it| (upstream, (number, it))));
        }
        retired
    }
}

fn number_of(node: Node) -> Option<u64> {
    number(node.reference()?)
}

/// The nodes whose numbers are in a map, with their entries.
fn listed<'t, T>(
    tree: &'t Tree,
    map: &'t BTreeMap<u64, T>,
) -> impl Iterator<Item = (Node<'t>, u64, &'t T)> {
    let entries = tree.nodes().filter_map(|node| {
        let number = number_of(node)?;
        Some((node, number, map.get(&number)?))
    });
    entries.take(map.len())
}

/// The snapshot with our refs: the known ones, and new ones for the rest.
fn renumber(
    snapshot: &str,
    known: impl Fn(&UpstreamRef) -> Option<u64>,
    next: &mut u64,
) -> (String, Numbers) {
    let mut tree = String::with_capacity(snapshot.len());
    let mut numbers = Vec::new();
    for line in scan::whole_lines(snapshot) {
        let Some(span) = ref_span(line.trim_end()) else {
            tree.push_str(line);
            continue;
        };
        let upstream = UpstreamRef::parse(&line[span.clone()]);
        let number = upstream.as_ref().and_then(&known).unwrap_or_else(|| {
            *next += 1;
            *next - 1
        });
        numbers.extend(upstream.map(|it| (it, number)));
        tree.push_str(&line[..span.start]);
        tree.push('e');
        tree.push_str(itoa::Buffer::new().format(number));
        tree.push_str(&line[span.end..]);
    }
    (tree, numbers.into_iter().collect())
}
