//! Joins the pieces of a sentence, which the snapshot splits at every link and emphasis.

use super::drafter::push;
use super::{Draft, Drafter, words};
use crate::{Node, roles};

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
            // Outside a paragraph a wrapper is a block, and only bare text shows that others share a line.
            let in_line = is_phrase(node) && (is_prose || node.role() != "generic");
            let joins = |last: &Node| is_prose || last.role() == "text" || node.role() == "text";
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
                run.len() > 1 && node.role() == "text" && !words::has_words(&node.value());
            if !is_separator {
                self.add(node, drafts);
            }
        }
    }

    /// The run as one text with its links below it, unless it is little more than links.
    fn sentence(run: &[Node<'t>]) -> Option<Draft<'t>> {
        let mut text = String::new();
        let mut links = Vec::new();
        for &node in run {
            words::join_node(&mut text, node, |_| false);
            match node.role() {
                "link" => links.push(Self::plain_control(node)),
                _ => links.append(&mut Self::controls_in(node)),
            }
        }
        let letters = |text: &str| text.chars().filter(|char| char.is_alphanumeric()).count();
        let linked: usize = links.iter().map(|link| letters(&link.name)).sum();
        let is_menu = run.windows(2).any(|pair| pair.iter().all(|node| node.role() == "link"));
        if text.is_empty()
            || is_menu && letters(&text) < linked + 40
            || !links.is_empty() && letters(&text) < linked + linked / 2 + 1
        {
            return None;
        }
        // A link that opens the text is its subject, as in a list of results.
        links.iter_mut().for_each(|link| link.is_minor = link.node != run[0]);
        Some(Draft::text(run[0], text).with_children(links).in_part())
    }
}

fn is_phrase(root: Node) -> bool {
    let fits = |node: Node| match node.role() {
        "text" | "link" => true,
        role => {
            (role == "generic" || role == "img" || roles::is_inline(role)) && !node.is_control()
        }
    };
    (root.subtree().len() <= MAX_PHRASE_NODES || roles::is_inline(root.role()))
        && fits(root)
        && root.descendants().all(fits)
}
