//! Drafts what can be pressed, chosen or filled in.

use super::words::{self, Words};
use super::{Draft, Drafter, Kind};
use crate::{Node, flags, roles};

/// A control with no more text than this is named by all of it; a larger one is a card.
const MAX_NAME_BYTES: usize = 120;

const MAX_NESTED_CONTROLS: usize = 3;

/// An option of a native select.
fn is_native_option(node: Node) -> bool {
    node.role() == "option" && node.reference().is_none()
}

impl<'t> Drafter<'t> {
    pub fn control(&mut self, node: Node<'t>) -> Option<Draft<'t>> {
        let is_simple = |inner: Node| {
            !inner.is_control() && !inner.has(flags::LISTENS) && inner.role() != "heading"
        };
        let is_small = node.descendants().all(is_simple)
            && node.text_up_to(MAX_NAME_BYTES + 1).len() <= MAX_NAME_BYTES;
        if is_small || node.subtree().len() == 1 || node.is_field() && is_plain_field(node) {
            return Some(Self::plain_control(node));
        }
        let name = words::tidy(&node.name());
        let mut card =
            Draft::new(node, Kind::Control).with_name(name).with_children(self.contents(node));
        if matches!(node.role(), "button" | "link") {
            mute_parts(&mut card.children, &card.content.name);
        }
        if !card.name.is_empty() {
            drop_repeats(&mut card.children, &card.content.name);
        } else if let Some(title) =
            card.children.iter().take(2).find(|first| first.kind == Kind::Heading)
        {
            card.name = title.name.clone();
        } else if !node.is_field() && !node.descendants().any(|inner| inner.role() == "heading") {
            while let Some(block) =
                card.children.first_mut().filter(|first| first.kind == Kind::Group)
            {
                let inner = std::mem::take(&mut block.children);
                card.children.splice(..1, inner);
            }
            card.name = card.take_first_text().unwrap_or_default();
        }
        // A pointer cursor around real controls adds nothing to them.
        let has_listener = node.attribute("clickable").or(node.attribute("draggable")).is_some();
        card.is_minor = card.name.is_empty() && has_listener;
        card.is_detail = card.name.is_empty() && !roles::is_widget(node.role()) && !has_listener;
        Some(if card.is_detail || is_mere_wrapper(&card) { unwrapped(card) } else { card })
    }

    /// A control as one line, and one more for the choices of a select.
    pub fn plain_control(node: Node<'t>) -> Draft<'t> {
        let mut control = Draft::new(node, Kind::Control).with_name(words::tidy(&node.name()));
        let options = || node.descendants().filter(|&inner| is_native_option(inner));
        if options().next().is_some() {
            let selected = options().filter(|option| option.attribute("selected").is_some());
            control.value = selected.map(Node::text).collect::<Vec<_>>().join(" | ");
            let choice = |option: Node| match option.attribute("disabled") {
                Some(_) if node.attribute("disabled").is_none() => option.text() + " [disabled]",
                _ => option.text(),
            };
            let value = options().map(choice).collect::<Vec<_>>().join(" | ");
            if value != control.value {
                control.children.push(Draft::new(node, Kind::Options).with_value(value).in_part());
            }
        } else if node.is_field() && !roles::is_tick(node.role()) {
            control.value = field_text(node);
        } else {
            let content = words::inside(node);
            if control.name.is_empty()
                && (!roles::is_tick(node.role()) || words::has_words(&content))
            {
                match content.len() > MAX_NAME_BYTES && node.role() == "generic" {
                    true => control.value = content,
                    false => control.name = content.replace('\n', " "),
                }
            } else if adds_words(&content, &control.name)
                && (!roles::is_tick(node.role())
                    || words::has_words(&content)
                    || !node.is_guessed())
            {
                let beside_name =
                    content.strip_suffix(&control.name).or(content.strip_prefix(&control.name));
                control.value = beside_name
                    .filter(|rest| rest.trim().len() < rest.len())
                    .unwrap_or(&content)
                    .trim()
                    .into();
            }
        }
        if control.name.is_empty() && node.role() == "link" {
            control.value = node.property("url").unwrap_or_default().into();
        }
        let is_unreachable = node.reference().is_none() && node.attribute("disabled").is_none();
        let is_blank =
            control.name.is_empty() && control.value.is_empty() && !roles::is_widget(node.role());
        let only_listens = node.has(flags::LISTENS) && !node.is_control();
        control.is_minor =
            is_unreachable || is_blank && !roles::is_picture(node.role()) || only_listens;
        control
    }

    /// The controls in a node whose text is shown in another way.
    pub fn controls_in(node: Node<'t>) -> Vec<Draft<'t>> {
        let is_operated = |inner: Node| inner.is_control() || inner.has(flags::LISTENS);
        let controls = node
            .descendants()
            .filter(|&inner| is_operated(inner) && !is_native_option(inner) && !inner.is_unseen());
        // Each control repeats the text of those in it, so endless nesting would multiply a page.
        let mut open: Vec<Node> = Vec::new();
        let is_near_the_top = |control: &Node<'t>| {
            while open.pop_if(|outer| !outer.contains(*control)).is_some() {}
            open.push(*control);
            open.len() <= MAX_NESTED_CONTROLS
        };
        controls.filter(is_near_the_top).map(Self::plain_control).collect()
    }
}

/// Whether a box that listens says nothing beyond the controls in it.
fn is_mere_wrapper(card: &Draft) -> bool {
    let says_the_same = |inner: &Draft| {
        inner.kind == Kind::Control && (inner.name == card.name || card.node.is_guessed())
    };
    card.node.role() == "generic"
        && card.node.attribute("draggable").is_none()
        && !card.node.has(flags::PLACE)
        && (card.name.is_empty()
            || matches!(card.children.as_slice(), [only] if says_the_same(only)))
}

/// It keeps a line for its ref, which a view has only if there is room.
fn unwrapped(mut card: Draft) -> Draft {
    let mut children = std::mem::take(&mut card.children);
    let node = card.node;
    card.is_minor = true;
    children.insert(0, card);
    Draft::new(node, Kind::Group).in_part().with_children(children)
}

/// The icon and the label of a button are pressed with it.
fn mute_parts(drafts: &mut [Draft], name: &str) {
    for draft in drafts {
        mute_parts(&mut draft.children, name);
        let is_part = draft.kind == Kind::Control && matches!(draft.node.role(), "generic" | "img");
        if is_part && (draft.node.is_guessed() || name.contains(&draft.name)) {
            (draft.is_minor, draft.is_detail) = (true, !name.is_empty());
        }
    }
}

/// What a field holds, to the letter.
fn field_text(field: Node) -> String {
    if field.subtree().len() == 1 || field.value_node() != field {
        return field.value_node().value().into();
    }
    let is_editor = field.attribute("editor").is_some();
    let mut words = if is_editor { Words::in_lines() } else { Words::new(|_| false) };
    words.add_siblings(field.children());
    words.text
}

fn is_plain_field(field: Node) -> bool {
    field.descendants().all(|inner| !inner.is_control() || is_native_option(inner))
}

fn adds_words(content: &str, name: &str) -> bool {
    // A sign such as ★ is all that some buttons show of their state.
    let is_sign =
        |char: char| char > '\u{2000}' && !char.is_alphanumeric() && !"×✕✖…".contains(char);
    if content.chars().any(|char| is_sign(char) && !name.contains(char)) {
        return true;
    }
    let mut words = content.split(|char: char| !char.is_alphanumeric());
    words.any(|word| !name.contains(word) && !name.to_lowercase().contains(&word.to_lowercase()))
}

/// Drops the text that a control's name already holds.
fn drop_repeats(drafts: &mut Vec<Draft>, name: &str) {
    drafts.retain_mut(|draft| {
        drop_repeats(&mut draft.children, name);
        draft.is_minor |=
            draft.kind == Kind::Control && name.contains(&draft.name) && draft.name != name;
        let is_repeat =
            matches!(draft.kind, Kind::Text | Kind::Group) && name.contains(&draft.value);
        !is_repeat || !draft.children.is_empty()
    });
}
