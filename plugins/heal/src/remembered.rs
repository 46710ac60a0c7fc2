//! What descriptions came to on each site, so that a large page need not be parsed for them again.

use std::collections::BTreeMap;

use page_tree::{Node, Tree};

use crate::sightings::Sighting;

const MAX_ENTRIES: usize = 512;

struct Entry {
    role: String,
    name: String,
    description: String,
}

/// By site and question.
#[derive(Default)]
pub struct Remembered(BTreeMap<(String, String), Entry>);

impl Remembered {
    /// Notes an element that its role and name alone identify.
    pub fn keep(&mut self, current: &Sighting, question: String, node: Node, description: String) {
        if self.0.len() >= MAX_ENTRIES {
            self.0.clear();
        }
        let entry = Entry { role: node.role().into(), name: node.name().into(), description };
        self.0.insert((site(current), question), entry);
    }

    /// The ref and description of the remembered element, if it is certainly still the only fit:
    /// a word of its name is on its line and nowhere else in the page.
    pub fn check(&self, current: &Sighting, question: String) -> Option<(String, String)> {
        let Entry { role, name, description } = self.0.get(&(site(current), question))?;
        let text = &current.tree;
        let words = name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        let at = words.take(4).find_map(|word| {
            let mut places = text.match_indices(word);
            places.next().filter(|_| places.next().is_none()).map(|(at, _)| at)
        })?;
        let line = text[text[..at].rfind('\n').map_or(0, |it| it + 1)..].lines().next()?;
        let tree = Tree::parse(line);
        let node = tree.get(0).filter(|it| it.role() == role && it.name() == *name)?;
        Some((node.reference()?.into(), description.clone()))
    }
}

fn site(current: &Sighting) -> String {
    current.page.url.split('/').take(3).collect()
}
