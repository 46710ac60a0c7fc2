//! Joins the pieces of a sentence, which the snapshot splits at every link and emphasis.

use super::drafter::push;
use super::words::{self, Words};
use super::{Draft, Drafter};
use crate::{Node, flags, roles};

/// A wrapper or link with more nodes than this is a block, not a part of a sentence.
const MAX_PHRASE_NODES: usize = 8;

impl<'t> Drafter<'t> {
    /// Drafts siblings. `is_prose` says that their parent is a paragraph or the like.
    pub fn siblings(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
        is_prose: bool,
    ) -> Vec<Draft<'t>> {
        let mut drafts = Vec::new();
        let mut run: Vec<Node<'t>> = Vec::new();
        for node in nodes.filter(|&node| !words::is_ornament(node)) {
            let is_known = node.tree.sights.is_some() || node.has(flags::INLINE);
            // Upstream's snapshot does not say what shares a line. Outside a paragraph a wrapper is
            // taken for a block there, and only bare text shows that others are in a sentence.
            let in_line = is_phrase(node)
                && match is_known {
                    true => node.has(flags::INLINE) || node.role() == "text",
                    false => is_prose || node.role() != "generic",
                };
            let joins = |&last: &Node| {
                words::share_line(last, node)
                    || !is_known && (is_prose || last.role() == "text" || node.role() == "text")
            };
            if !in_line || !run.last().is_some_and(joins) {
                self.add_run(&run, &mut drafts);
                run.clear();
            }
            if in_line { run.push(node) } else { self.add(node, &mut drafts) }
        }
        self.add_run(&run, &mut drafts);
        drafts
    }

    fn add_run(&mut self, run: &[Node<'t>], drafts: &mut Vec<Draft<'t>>) {
        if run.len() > 1
            && let Some(sentence) = Self::sentence(run)
        {
            return push(drafts, sentence);
        }
        for &node in run {
            let is_separator =
                run.len() > 1 && node.role() == "text" && is_separator(&node.value());
            if !is_separator {
                self.add(node, drafts);
            }
        }
    }

    /// The run as one text with its links below it, unless it is little more than links.
    fn sentence(run: &[Node<'t>]) -> Option<Draft<'t>> {
        let mut words = Words::new(|_| false);
        words.add_siblings(run.iter().copied());
        let text = words.text;
        let mut links = Vec::new();
        for &node in run.iter().filter(|node| !node.is_unseen()) {
            match node.is_control() || node.has(flags::LISTENS) {
                true => links.push(Self::plain_control(node)),
                false => links.append(&mut Self::controls_in(node)),
            }
        }
        let letters = |text: &str| text.chars().filter(|char| char.is_alphanumeric()).count();
        let linked: usize = links.iter().map(|link| letters(&link.name)).sum();
        let is_menu = run.windows(2).any(|pair| pair.iter().all(|node| node.is_control()));
        // A sign such as `-` or `$` belongs to the word that it touches.
        let has_sign = run.windows(2).any(|pair| {
            pair[0].role() == "text"
                && pair[1].has(flags::TIGHT_START)
                && pair[0].value().ends_with(['-', '+', '−', '$', '€', '£'])
        });
        // Separate labels in a row, such as tags, may each be something to press.
        let is_list = run.iter().all(|node| {
            node.role() == "generic" && !node.has(flags::STRUCK) && !node.has(flags::TIGHT_START)
        });
        if text.is_empty()
            || is_list && run[0].has(flags::INLINE)
            || is_menu && letters(&text) < linked + 40
            || !links.is_empty() && !has_sign && letters(&text) < linked + linked / 2 + 1
        {
            return None;
        }
        // A link that opens the text is its subject, as in a list of results.
        links.iter_mut().for_each(|link| {
            link.is_minor |= link.node != run[0] && link.node.role() == "link" && !has_sign
        });
        Some(Draft::text(run[0], text).with_children(links).in_part())
    }
}

/// Only punctuation between links, which says nothing by itself.
fn is_separator(text: &str) -> bool {
    text.chars().all(|char| char.is_whitespace() || "|·•,;/\\-–—()[]:.>»›".contains(char))
}

fn is_phrase(root: Node) -> bool {
    let fits = |node: Node| match node.role() {
        "text" | "link" => true,
        role => {
            let is_word =
                node.has(flags::INLINE) && node.subtree().len() == 1 && !node.is_guessed();
            (role == "generic" || role == "img" || roles::is_inline(role))
                && (!node.is_control() || is_word)
                && !node.has(flags::PLACE)
        }
    };
    (root.subtree().len() <= MAX_PHRASE_NODES || roles::is_inline(root.role()))
        && fits(root)
        && root.descendants().all(fits)
}
