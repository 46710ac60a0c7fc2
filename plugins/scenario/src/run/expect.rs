//! Compares the page with what a step expects.

use element_identity::{Description, Elements};
use page_tree::{Node, Tree, clip, inert, quote, roles};
use pwproxy_sdk::parts::Page;

use super::plan::Planned;
use crate::address;
use crate::scenario::Expect;

/// The first expectation that does not hold, in words. Parameters' values stay out of them.
pub fn unmet(
    planned: &Planned,
    base: Option<&str>,
    page: &Page,
    tree: Option<&str>,
) -> Option<String> {
    let (expect, shown) = (&planned.step.expect, &planned.shown.expect);
    let said = |text: &Option<String>| short(text.as_deref().unwrap_or_default());
    if expect.url.as_ref().is_some_and(|url| !address::matches(url, &page.url, base)) {
        return Some(format!(
            "Expected the URL {}, but it is {}.",
            said(&shown.url),
            short(&page.url)
        ));
    }
    if let Some(status) = expect.status.filter(|&status| page.http_status != Some(status)) {
        let seen = page.http_status.map_or("none".into(), |seen| seen.to_string());
        return Some(format!("Expected the HTTP status {status}, but it is {seen}."));
    }
    if expect.title.as_ref().is_some_and(|title| !holds(&squeeze(&page.title), title)) {
        let (wanted, seen) = (said(&shown.title), short(&page.title));
        return Some(format!("Expected {wanted} in the title, but it is {seen}."));
    }
    match tree {
        _ if !expect.needs_tree() => None,
        None => {
            Some("The page cannot be read. If a dialog is open, check after it is handled.".into())
        }
        Some(tree) => {
            let tree = Tree::parse(tree);
            unmet_text(expect, shown, &tree).or_else(|| unmet_element(expect, shown, &tree))
        }
    }
}

fn unmet_text(expect: &Expect, shown: &Expect, tree: &Tree) -> Option<String> {
    let page = squeeze(&displayed_text(tree));
    if let Some(index) = expect.text.iter().position(|text| !holds(&page, text)) {
        return Some(format!(
            "Expected the text {}, but it is not there.",
            short(&shown.text[index])
        ));
    }
    let index = expect.no_text.iter().position(|text| holds(&page, text))?;
    Some(format!("Expected no text {}, but it is there.", short(&shown.no_text[index])))
}

fn unmet_element(expect: &Expect, shown: &Expect, tree: &Tree) -> Option<String> {
    let elements = Elements::new(tree);
    let find =
        |target: &str| Description::parse(target).map_or(Vec::new(), |it| it.find(&elements));
    let miscounted = |target: &str, wanted: &str, found: usize| {
        Some(format!("Expected {wanted} {}, but found {found}.", inert(&clip(target, 200))))
    };
    for (target, shown) in expect.element.iter().zip(&shown.element) {
        match find(target).len() {
            1 => {}
            found => return miscounted(shown, "one", found),
        }
    }
    for (target, shown) in expect.no_element.iter().zip(&shown.no_element) {
        match find(target).len() {
            0 => {}
            found => return miscounted(shown, "no", found),
        }
    }
    for ((target, wanted), (shown, shown_value)) in expect.values().zip(shown.values()) {
        let found = find(target);
        let [field] = found[..] else { return miscounted(shown, "one", found.len()) };
        let seen = value_of(field);
        if !seen.split_whitespace().eq(wanted.split_whitespace()) {
            let (field, wanted) = (inert(shown), short(shown_value));
            return Some(format!(
                "Expected {field} to hold {wanted}, but it holds {}.",
                short(&seen)
            ));
        }
    }
    None
}

/// The page's text without what its fields hold: what was only typed has not taken effect.
fn displayed_text(tree: &Tree) -> String {
    let takes_typing = |node: Node| roles::is_typed_into(node.role());
    // The name of a row or a cell repeats its content, fields included.
    let mut repeats_a_field = vec![false; tree.len()];
    for holder in tree.nodes().filter(|&node| takes_typing(node)).flat_map(Node::ancestors) {
        repeats_a_field[holder.index()] = true;
    }
    let mut text = String::new();
    for node in tree.nodes() {
        let name = node.name();
        let repeats_children = !name.is_empty()
            && node.children().next().is_some()
            && (repeats_a_field[node.index()] || {
                let content: String = node.children().map(|it| it.text_up_to(name.len())).collect();
                squeeze(&content).starts_with(&squeeze(&name))
            });
        if !repeats_children {
            text += &name;
        }
        let field = if node.role() == "text" { node.parent().unwrap_or(node) } else { node };
        if !takes_typing(field) {
            text += &node.value();
        }
    }
    text
}

fn value_of(field: Node) -> String {
    let selected: Vec<_> =
        field.descendants().filter(|it| it.attribute("selected").is_some()).collect();
    match field.role() {
        role if roles::is_tick(role) => match field.attribute("checked") {
            None => "false".into(),
            Some("") => "true".into(),
            Some(state) => state.into(),
        },
        _ if selected.is_empty() => field.value_node().value().into(),
        _ => selected.iter().map(|option| option.name()).collect::<Vec<_>>().join(", "),
    }
}

/// Markup splits a sentence anywhere and styles change its case, so neither spaces nor case count.
fn squeeze(text: &str) -> String {
    text.chars().filter(|char| !char.is_whitespace()).flat_map(char::to_lowercase).collect()
}

fn holds(squeezed: &str, text: &str) -> bool {
    squeezed.contains(&squeeze(text))
}

fn short(text: &str) -> String {
    quote(&clip(text, 200))
}
