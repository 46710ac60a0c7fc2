//! What the agent is told when a target cannot be used.

use element_identity::{Description, Elements};
use page_tree::{Node, clip};
use pwproxy_sdk::parts::{Refused, TREE};
use pwproxy_sdk::{Reply, Result};

use crate::sightings::Sighting;

const MAX_CANDIDATES: usize = 5;
const MAX_TEXT_BYTES: usize = 100;

pub struct Declined {
    pub part: Refused,
    pub text: String,
}

impl Declined {
    /// The page comes along, so that the agent is shown what has changed.
    pub fn reply(&self, current: &Sighting) -> Result<Reply> {
        let reply = Reply::error(&self.text);
        reply.put(&self.part)?;
        reply.put(&current.page)?;
        reply.set_part(TREE, &current.tree);
        Ok(reply)
    }
}

/// Lines to follow a sentence: the first few elements, and a count of the rest.
pub fn candidates<'t>(elements: &Elements<'t>, nodes: &[Node<'t>]) -> String {
    let mut usable = nodes.iter().filter(|it| it.reference().is_some());
    let mut lines: Vec<String> =
        usable.by_ref().take(MAX_CANDIDATES).map(|&it| placed(elements, it)).collect();
    match usable.count() {
        _ if lines.is_empty() => return " Nothing like it is on the page now.".into(),
        0 => {}
        rest => lines.push(format!("… and {rest} more")),
    }
    format!(" Candidates now:\n{}", lines.join("\n"))
}

/// `button "Delete" [ref=e12] in row "Alice"`
pub fn placed<'t>(elements: &Elements<'t>, node: Node<'t>) -> String {
    let Description { role, name, mut within } =
        Description::of(elements, node).unwrap_or_else(|| Description::sketch(elements, node));
    within.iter_mut().for_each(|it| it.text = clip(&it.text, MAX_TEXT_BYTES).into());
    let name = name.map(|it| clip(&it, MAX_TEXT_BYTES).into());
    let element = Description { role, name, within: Vec::new() };
    let place = Description { within, ..Description::default() };
    format!("{element} [ref={}] {place}", node.reference().unwrap_or_default()).trim_end().into()
}
