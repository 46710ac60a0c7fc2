//! From an element to a description.

use page_tree::{Node, Tree, abridge};

use crate::clocks::without_clocks;
use crate::scope::Shape;
use crate::texts::{Source, Text, label};
use crate::{Description, Elements, Within};

/// Longer text is prose, which makes a poor name for a row.
const MAX_CONTEXT_BYTES: usize = 200;
const MAX_CONTEXTS: usize = 24;

impl Description {
    /// A short description that fits this element alone, if there is one.
    ///
    /// A control of a row always names its row, even where it is the only one so far.
    pub fn of<'t>(elements: &Elements<'t>, node: Node<'t>) -> Option<Self> {
        let sketch = Self::sketch(elements, node);
        // A guessed name may be another after the next build, and Playwright knows nothing of it.
        let nameless = node.is_guessed().then(|| Self { name: None, ..sketch.clone() });
        nameless.into_iter().chain([sketch]).find_map(|it| it.narrowed(elements, node))
    }

    /// The same for a ref of a snapshot. Of a long list, only the rows that could fit are read.
    pub fn of_ref(snapshot: &str, reference: &str) -> Option<Self> {
        let own = format!("[ref={reference}]");
        let describe = |snapshot: &str| {
            let tree = Tree::parse(snapshot);
            Self::of(&Elements::new(&tree), tree.find(reference)?)
        };
        let near = abridge(snapshot, &[&own]);
        let first = describe(&near)?;
        if near.len() == snapshot.len() {
            return Some(first);
        }
        let text = first.within.first().map(|it| &it.text).or(first.name.as_ref());
        let plain = text.and_then(|it| it.split(['"', '\\', '\'', '\n']).max_by_key(|it| it.len()));
        let again = plain.and_then(|plain| describe(&abridge(snapshot, &[&own, plain])));
        again.filter(|again| *again == first).or_else(|| describe(snapshot))
    }

    fn narrowed<'t>(self, elements: &Elements<'t>, node: Node<'t>) -> Option<Self> {
        let mut description = self;
        let mut fitting = description.find(elements);
        for within in contexts(elements, node) {
            if fitting.len() > 1 && fitting.iter().any(|&it| !elements.is_within(it, &within)) {
                fitting.retain(|&it| elements.is_within(it, &within));
                description.within.push(within);
            }
        }
        // A role alone would be read back as a CSS selector. An empty name says that it has none.
        if description.name.is_none() && (description.within.is_empty() || fitting.len() > 1) {
            description.name = Some(String::new());
            fitting = description.find(elements);
        }
        (fitting == [node]).then_some(description)
    }

    /// What the element is and which row it is in, for a reader. It may fit other elements too.
    pub fn sketch<'t>(elements: &Elements<'t>, node: Node<'t>) -> Self {
        let scope = elements.scope(node);
        let key = elements.key(&scope).filter(|it| scope.shape == Shape::Record && is_lasting(it));
        let mut name = Some(label(node).into_owned()).filter(|it| !it.is_empty());
        let mut within = Vec::new();
        match key {
            Some(key) if node.is_row() => name = Some(key.text.to_string()),
            Some(key) if name.is_none() || !node.contains(key.node) => {
                within
                    .push(Within { role: holder_role(elements, node), text: key.text.to_string() });
            }
            _ => {}
        }
        Self { role: Some(node.role().into()), name, within }
    }
}

fn is_lasting(text: &Text) -> bool {
    text.text.len() <= MAX_CONTEXT_BYTES && without_clocks(&text.text) == text.text
}

/// The role of the row or dialog that is the element's scope. A plain card has none worth naming.
fn holder_role<'t>(elements: &Elements<'t>, node: Node<'t>) -> Option<String> {
    let scope = elements.scope(node);
    let holder = elements.node(scope.nodes.start);
    let is_named = holder.is_row() || scope.shape == Shape::Dialog;
    (is_named && holder != node && holder.subtree() == scope.nodes).then(|| holder.role().into())
}

/// All that could be said about where an element is, with what lasts best first.
fn contexts<'t>(elements: &Elements<'t>, node: Node<'t>) -> Vec<Within> {
    let texts = |indexes: &[usize], role: Option<String>| -> Vec<Within> {
        let texts = indexes.iter().map(|&at| &elements.texts.all[at]);
        // What the field itself holds is about to change.
        let usable = texts.filter(|it| {
            it.text.len() <= MAX_CONTEXT_BYTES
                && !(it.source == Source::Value && node.contains(it.node))
        });
        let (lasting, ticking): (Vec<_>, Vec<_>) =
            usable.take(MAX_CONTEXTS).partition(|it| is_lasting(it));
        lasting
            .into_iter()
            .chain(ticking)
            .map(|it| Within { role: role.clone(), text: it.text.to_string() })
            .collect()
    };
    let (scope, role) = (elements.scope(node), holder_role(elements, node));
    let mut contexts = texts(&scope.data, role.clone());
    let titles =
        elements.titles(node).into_iter().filter(|(_, text)| text.len() <= MAX_CONTEXT_BYTES);
    let titles = titles.map(|(holder, text)| Within {
        role: holder.map(|it| it.role().into()),
        text: text.into(),
    });
    let at = if scope.shape == Shape::Record { contexts.len() } else { 0 };
    contexts.splice(at..at, titles);
    for row in node.ancestors().filter(|it| it.is_row() && it.index() < scope.nodes.start) {
        contexts.extend(texts(&elements.scope(row).data, Some(row.role().into())));
    }
    contexts.extend(texts(&scope.details, role));
    contexts
}
