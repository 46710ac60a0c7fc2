//! Finds the nodes that a page has reused for something else.

use std::collections::{BTreeMap, BTreeSet};

use page_tree::Node;

use crate::Elements;
use crate::scope::{Scope, Shape};
use crate::texts::{Text, is_subsequence};

/// What the agent did between two snapshots.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Acted {
    /// The refs that its actions named.
    pub on: Vec<String>,
    /// Whether an action went to the focused element, as a key press does.
    pub on_focus: bool,
}

enum Verdict {
    Same,
    /// It looks the same, but so does another element.
    Twin,
    Other,
}

/// The nodes of `after` that have a ref of `before`, but may no longer be what that ref stood for.
pub fn displaced<'t>(before: &Elements<'t>, after: &Elements<'t>, acted: &Acted) -> Vec<Node<'t>> {
    let mut old: BTreeMap<&str, Node> =
        before.tree.nodes().filter_map(|node| Some((node.reference()?, node))).collect();
    let mut touched: Vec<Node> = acted.on.iter().filter_map(|it| old.get(&**it).copied()).collect();
    if acted.on_focus {
        touched.extend(
            before.tree.nodes().filter(|it| it.attribute("active").is_some() && it.is_control()),
        );
    }
    let change = Change { before, after, touched };
    let by_agent = acted.on_focus || !acted.on.is_empty();

    let (mut displaced, mut twins) = (Vec::new(), Vec::new());
    // The kinds of element among which something moved, so that twins may have changed places.
    let mut stirred = BTreeSet::new();
    for node in after.tree.nodes() {
        let Some(reference) = node.reference() else { continue };
        match old.remove(reference).map(|was| (was, change.judge(was, node))) {
            Some((_, Verdict::Same)) => {}
            Some((_, Verdict::Twin)) => twins.push(node),
            Some((was, Verdict::Other)) => {
                stirred.extend([before.kind(was), after.kind(node)]);
                displaced.push(node);
            }
            None if by_agent => {}
            None => _ = stirred.insert(after.kind(node)),
        }
    }
    stirred.extend(old.into_values().map(|gone| before.kind(gone)));
    displaced.extend(twins.into_iter().filter(|&twin| stirred.contains(&after.kind(twin))));
    displaced.sort_unstable_by_key(|node| node.index());
    displaced
}

struct Change<'e, 't> {
    before: &'e Elements<'t>,
    after: &'e Elements<'t>,
    /// The nodes of `before` that the agent acted on.
    touched: Vec<Node<'t>>,
}

impl<'t> Change<'_, 't> {
    fn judge(&self, was: Node<'t>, now: Node<'t>) -> Verdict {
        let Self { before, after, .. } = self;
        let same_if = |same| if same { Verdict::Same } else { Verdict::Other };
        if !was.is_control() && !now.is_control() && !is_in_record(before, was) {
            return same_if(was.role() == now.role() && !self.lead_moved(was, now));
        }
        let (old, new) = (before.identity(was), after.identity(now));
        if old.core != new.core {
            return same_if(
                self.is_own_edit(was, now)
                    || before.only_gained(was, after, now)
                    || self.is_page_status(was, now),
            );
        }
        let kind = before.kind(was);
        let (counted, counts) = (before.count(kind, old), after.count(kind, new));
        if counted.0 == 1 && counts.0 == 1 {
            same_if(before.details_agree(was, after, now, &[]) || self.is_own_edit(was, now))
        } else if old != new {
            same_if(self.is_own_edit(was, now))
        } else if counted.1 == 1 && counts.1 == 1 {
            Verdict::Same
        } else if data(before, &before.scope(was)).map(|it| &it.text).eq(data(
            after,
            &after.scope(now),
        )
        .map(|it| &it.text))
        {
            Verdict::Twin
        } else {
            // Only the time tells these apart, so here it is no clock.
            Verdict::Other
        }
    }

    /// Text and plain containers may change freely, unless their text has gone to or come from
    /// another place, as it does when a list is drawn again over the same nodes.
    fn lead_moved(&self, was: Node<'t>, now: Node<'t>) -> bool {
        let Self { before, after, .. } = self;
        match (before.texts.of(was.subtree()).first(), after.texts.of(now.subtree()).first()) {
            (Some(old), Some(new)) if old.steady != new.steady => {
                let outside = |node: Node, place: Option<usize>| {
                    place.is_some_and(|it| !node.subtree().contains(&it))
                };
                outside(now, self.places(old).map(|it| it.1))
                    || outside(was, self.places(new).map(|it| it.0))
            }
            _ => false,
        }
    }

    /// Where a text was and is, if each tree has it once.
    fn places(&self, text: &Text) -> Option<(usize, usize)> {
        Some((self.before.only_place_of(text)?, self.after.only_place_of(text)?))
    }

    /// Whether the agent changed this very row, card or dialog, and it is still the same one.
    fn is_own_edit(&self, was: Node<'t>, now: Node<'t>) -> bool {
        let Self { before, after, touched } = self;
        let (old, new) = (before.scope(was), after.scope(now));
        if !touched.iter().any(|it| old.nodes.contains(&it.index()))
            || before.setting(was) != after.setting(now)
        {
            return false;
        }
        let moved = old
            .data
            .iter()
            .chain(&old.details)
            .map(|&at| &before.texts.all[at])
            .chain(new.data.iter().chain(&new.details).map(|&at| &after.texts.all[at]))
            .filter_map(|text| self.places(text))
            .any(|(from, to)| old.nodes.contains(&from) != new.nodes.contains(&to));
        if old.shape == Shape::Record && new.shape == Shape::Record && moved {
            return false;
        }
        let is_alone = |scope: &Scope| matches!(scope.shape, Shape::Block | Shape::Neighbour);
        let keeps_key = if is_alone(&old) && is_alone(&new) {
            // Text before a control says what it is for. Text after it says what came of it.
            let lead = data(before, &old).next().filter(|it| it.node.index() < was.index());
            lead.is_none_or(|lead| data(after, &new).any(|it| letters(it).eq(letters(lead))))
        } else {
            before.key(&old).is_none_or(|key| data(after, &new).any(|it| it.steady == key.steady))
        };
        let is_another = old.data_hash != new.data_hash
            && before.count(after.kind(now), after.identity(now)).0 > 0;
        // A menu that opens or closes in it may take the key along.
        let (one, two) = (before.hashes(&old.data), after.hashes(&new.data));
        (keeps_key || is_subsequence(&one, &two) || is_subsequence(&two, &one)) && !is_another
    }

    /// Whether only the text next to a free-standing control changed, as a status line does: in its
    /// numbers, or after an action on another control beside it.
    fn is_page_status(&self, was: Node<'t>, now: Node<'t>) -> bool {
        let Self { before, after, touched } = self;
        let (old, new) = (before.scope(was), after.scope(now));
        let (words, new_words) =
            (data(before, &old).flat_map(letters), data(after, &new).flat_map(letters));
        (old.shape, new.shape) == (Shape::Neighbour, Shape::Neighbour)
            && before.setting(was) == after.setting(now)
            && (words.eq(new_words)
                || touched.iter().any(|&it| it != was && it.parent() == was.parent()))
    }
}

fn is_in_record<'t>(elements: &Elements<'t>, node: Node<'t>) -> bool {
    node.is_row() || elements.holder(node).is_some_and(|it| it.shape == Shape::Record)
}

fn data<'e, 't>(
    elements: &'e Elements<'t>,
    scope: &'e Scope,
) -> impl Iterator<Item = &'e Text<'t>> {
    scope.data.iter().map(|&at| &elements.texts.all[at])
}

fn letters<'e>(text: &'e Text) -> impl Iterator<Item = char> + 'e {
    text.text.chars().filter(|it| it.is_alphabetic())
}
