//! From a description to elements.

use page_tree::{Node, roles};

use crate::scope::{Scope, Shape};
use crate::texts::label;
use crate::titles::look_alike;
use crate::{Description, Elements, Within};

type NameTest<'a, 't> = dyn Fn(Node<'t>, &str) -> bool + 'a;

impl Description {
    /// The elements with a ref that fit. Act only if there is exactly one.
    pub fn find<'t>(&self, elements: &Elements<'t>) -> Vec<Node<'t>> {
        self.find_among(elements, |_| true)
    }

    /// The same, among some elements only, such as those that can be typed into.
    pub fn find_among<'t>(
        &self,
        elements: &Elements<'t>,
        wanted: impl Fn(Node) -> bool,
    ) -> Vec<Node<'t>> {
        let fitting = |is_named: &NameTest<'_, 't>| -> Vec<Node<'t>> {
            let fits = |&node: &Node<'t>| {
                self.role.as_ref().is_none_or(|role| plays(node, role))
                    && self.name.as_ref().is_none_or(|name| is_named(node, name))
                    && node.reference().is_some()
                    && wanted(node)
                    && self.within.iter().all(|within| elements.is_within(node, within))
            };
            let mut found: Vec<_> = elements.tree.nodes().filter(fits).collect();
            if found.iter().any(|it| !it.is_unseen()) {
                found.retain(|it| !it.is_unseen());
            }
            found
        };
        let has_role = self.role.is_some();
        let exactly = |node: Node<'t>, name: &str| {
            label(node) == name
                || (name.is_empty() && node.is_guessed())
                || (has_role && node.is_row() && elements.has_text(&elements.scope(node), name))
        };
        let loosely = |node: Node<'t>, name: &str| {
            (node.is_field() || (!has_role && node.is_control()))
                && is_same_label(&visible_label(elements, node), name)
        };
        // A bare label means a control before it means the text beside one.
        let steps: [&NameTest<'_, 't>; 4] = [
            &|node, name| (has_role || node.is_control()) && exactly(node, name),
            &loosely,
            &|node, name| !has_role && exactly(node, name),
            // Upstream's snapshot has other spaces between the pieces of a text.
            &|node, name| is_same_but_for_spaces(&label(node), name),
        ];
        steps.into_iter().map(fitting).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// For a description that fits nothing: the elements that come closest, best first.
    pub fn closest<'t>(&self, elements: &Elements<'t>) -> Vec<Node<'t>> {
        let anywhere = Self { within: Vec::new(), ..self.clone() };
        let mut nodes = anywhere.find(elements);
        if nodes.is_empty() {
            nodes =
                elements.resembling(self.role.as_deref(), self.name.as_deref().unwrap_or_default());
        }
        let wanted: Vec<String> = self.within.iter().map(|it| it.text.to_lowercase()).collect();
        nodes.sort_by_cached_key(|&node| {
            let scope = elements.scope(node);
            let has = |wanted: &&String| {
                scope
                    .data
                    .iter()
                    .any(|&at| elements.texts.all[at].text.to_lowercase().contains(*wanted))
            };
            std::cmp::Reverse(wanted.iter().filter(has).count())
        });
        nodes
    }
}

impl<'t> Elements<'t> {
    pub(crate) fn is_within(&self, node: Node<'t>, Within { role, text }: &Within) -> bool {
        let holds = |it: Node<'t>| {
            it.name() == *text || self.has_text(&self.scope_over(it.subtree(), Shape::Record), text)
        };
        let in_own_scope = || {
            let scope = self.scope(node);
            self.has_text(&scope, text) && !self.is_in_another_card(node, &scope, text)
        };
        match role.as_deref() {
            None => in_own_scope() || self.titles(node).iter().any(|(_, title)| title == text),
            // People say "row" or "card" whatever the markup is.
            Some("row" | "card" | "item") => {
                node.ancestors().any(|it| it.is_row() && holds(it))
                    || (self.scope(node).shape != Shape::Dialog && in_own_scope())
            }
            Some(role) => node.ancestors().any(|it| it.role() == role && holds(it)),
        }
    }

    /// The block around a lone control can take in cards beside its own, which have no such control.
    fn is_in_another_card(&self, node: Node<'t>, scope: &Scope, text: &str) -> bool {
        let beside_own = |card: Node<'t>| {
            !card.contains(node)
                && node
                    .ancestors()
                    .any(|own| own.parent() == card.parent() && look_alike(own, card))
        };
        let texts = scope.data.iter().chain(&scope.details).map(|&at| &self.texts.all[at]);
        scope.shape == Shape::Block
            && texts.filter(|it| it.text == text).all(|it| it.node.ancestors().any(beside_own))
    }

    fn has_text(&self, scope: &Scope, text: &str) -> bool {
        scope
            .data
            .iter()
            .chain(&scope.details)
            .any(|&at| is_same_but_for_spaces(&self.texts.all[at].text, text))
    }

    /// Elements that have this role or share a word with this name, best first.
    pub(crate) fn resembling(&self, role: Option<&str>, name: &str) -> Vec<Node<'t>> {
        let name = name.to_lowercase();
        let words: Vec<&str> = name
            .split(|it: char| !it.is_alphanumeric())
            .filter(|it| it.len() > 1)
            .take(16)
            .collect();
        let score = |node: Node| {
            let has_role = role == Some(node.role());
            let label = if has_role || node.is_control() {
                label(node).to_lowercase()
            } else {
                String::new()
            };
            2 * words.iter().filter(|word| label.contains(**word)).count() + usize::from(has_role)
        };
        let with_refs = self.tree.nodes().filter(|it| it.reference().is_some());
        let mut scored: Vec<_> =
            with_refs.map(|it| (score(it), it)).filter(|it| it.0 > 0).collect();
        scored.sort_by_key(|it| std::cmp::Reverse(it.0));
        scored.into_iter().map(|it| it.1).collect()
    }
}

/// A control's label or, for a field that has none, the text right before it.
fn visible_label<'t>(elements: &Elements<'t>, node: Node<'t>) -> String {
    let own = label(node);
    let before = node.index().checked_sub(1).map(|index| elements.node(index));
    // The text of a box to tick comes after it, so that before it is the previous one's.
    let is_ticked = roles::is_tick(node.role());
    match before.filter(|it| it.parent() == node.parent() && !it.is_control()) {
        Some(text) if (own.is_empty() || node.is_guessed()) && node.is_field() && !is_ticked => {
            text.value().into()
        }
        _ => own.into(),
    }
}

/// Upstream's snapshot calls an editor and a canvas `generic`, and stored descriptions may too.
fn plays(node: Node, role: &str) -> bool {
    role == node.role()
        || role == "generic"
            && (node.attribute("editor").is_some() || roles::is_picture(node.role()))
}

fn is_same_but_for_spaces(one: &str, other: &str) -> bool {
    let letters = |text| str::chars(text).filter(|it| !it.is_whitespace());
    !one.is_empty() && letters(one).eq(letters(other))
}

/// Case, a closing colon and the star of a required field are not part of what a label says.
fn is_same_label(one: &str, other: &str) -> bool {
    let letters = |text: &str| text.trim_matches([' ', ':', '*']).to_lowercase();
    !one.is_empty() && letters(one) == letters(other)
}
