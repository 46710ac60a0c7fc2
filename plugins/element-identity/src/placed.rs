//! An element as a reply names it among others like it.

use page_tree::{Node, clip};

use crate::texts::label;
use crate::{Description, Elements};

const MAX_TEXT_BYTES: usize = 100;

/// `button "Delete" [ref=e12] in row "Alice"`
pub fn placed<'t>(elements: &Elements<'t>, node: Node<'t>) -> String {
    let Description { role, name, mut within } =
        Description::of(elements, node).unwrap_or_else(|| Description::sketch(elements, node));
    within.iter_mut().for_each(|it| it.text = clip(&it.text, MAX_TEXT_BYTES).into());
    let name = if node.is_guessed() { Some(label(node).into()) } else { name };
    let name = name.map(|it| clip(&it, MAX_TEXT_BYTES).into());
    let element = Description { role, name, within: Vec::new() };
    let place = Description { within, ..Description::default() };
    format!("{element} [ref={}] {place}", node.reference().unwrap_or_default()).trim_end().into()
}
