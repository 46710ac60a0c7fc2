//! What descriptions came to on each site, so that a large page need not be parsed for them again.

use std::collections::BTreeMap;

use element_identity::Description;
use page_tree::Tree;

use crate::seen_pages::SeenPage;

const MAX_ENTRIES: usize = 512;

pub struct Question<'a> {
    pub description: &'a Description,
    /// Whether it is asked for a tool that types, which prefers fields.
    pub types: bool,
}

/// The role and name that each question came to.
#[derive(Default)]
pub struct DescriptionCache(BTreeMap<String, Description>);

impl DescriptionCache {
    /// Notes an answer, if its role and exact name alone identify the element.
    pub fn keep(&mut self, current: &SeenPage, question: &Question, found: Option<Description>) {
        let asked = question.description;
        let is_plain = |it: &Description| {
            it.within.is_empty() && asked.within.is_empty() && it.name == asked.name
        };
        if let Some(found) = found.filter(is_plain) {
            if self.0.len() >= MAX_ENTRIES {
                self.0.clear();
            }
            self.0.insert(key(current, question), found);
        }
    }

    /// The ref and description of the remembered element, if it is certainly still the only fit:
    /// a word of its name is on its line and nowhere else in the page.
    pub fn check(&self, current: &SeenPage, question: &Question) -> Option<(String, Description)> {
        let found = self.0.get(&key(current, question))?;
        let (role, name) = (found.role.as_ref()?, found.name.as_ref()?);
        let words = name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        let line = words.take(4).find_map(|word| {
            let mut lines = current.lines_with(word);
            lines.next().filter(|_| lines.next().is_none())
        })?;
        let tree = Tree::parse(line);
        let node = tree.get(0).filter(|it| it.role() == role && it.name() == *name)?;
        Some((node.reference()?.into(), found.clone()))
    }
}

fn key(current: &SeenPage, Question { description, types }: &Question) -> String {
    let site = url_parts::Url::split(&current.page.url).origin;
    format!("{site} {types} {description}")
}
