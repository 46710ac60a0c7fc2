//! Compares the page with what a step expects.

use element_identity::{Description, Elements};
use page_tree::{Node, Tree, clip, inert, quote, roles};
use pwproxy_sdk::parts::Page;

use crate::address;
use crate::scenario::Expect;

/// An expectation that does not hold.
pub struct Unmet {
    /// Its key under `expect`, or none.
    pub key: &'static str,
    pub words: String,
}

fn found(key: &'static str, words: String) -> Option<Unmet> {
    Some(Unmet { key, words })
}

/// The first expectation that does not hold. Its words come from `shown`, which holds no secret.
pub fn unmet(
    expect: &Expect,
    shown: &Expect,
    base: Option<&str>,
    page: &Page,
    tree: Option<&str>,
) -> Option<Unmet> {
    let said = |text: &Option<String>| short(text.as_deref().unwrap_or_default());
    if expect.url.as_ref().is_some_and(|url| !address::matches(url, &page.url, base)) {
        let (wanted, seen) = (said(&shown.url), short(&page.url));
        return found("url", format!("Expected the URL {wanted}, but it is {seen}."));
    }
    if let Some(status) = expect.status.filter(|&status| page.http_status != Some(status)) {
        let seen = page.http_status.map_or("none".into(), |seen| seen.to_string());
        return found("status", format!("Expected the HTTP status {status}, but it is {seen}."));
    }
    if expect.title.as_ref().is_some_and(|title| !holds(&squeeze(&page.title), title)) {
        let (wanted, seen) = (said(&shown.title), short(&page.title));
        return found("title", format!("Expected {wanted} in the title, but it is {seen}."));
    }
    match tree {
        _ if !expect.needs_tree() => None,
        None => found(
            "",
            "The page cannot be read. If a dialog is open, check after it is handled.".into(),
        ),
        Some(tree) => {
            let tree = Tree::parse(tree);
            unmet_text(expect, shown, &tree).or_else(|| unmet_element(expect, shown, &tree))
        }
    }
}

fn unmet_text(expect: &Expect, shown: &Expect, tree: &Tree) -> Option<Unmet> {
    let page = squeeze(&displayed_text(tree));
    if let Some(index) = expect.text.iter().position(|text| !holds(&page, text)) {
        let text = short(&shown.text[index]);
        return found("text", format!("Expected the text {text}, but it is not there."));
    }
    let index = expect.no_text.iter().position(|text| holds(&page, text))?;
    let text = short(&shown.no_text[index]);
    found("no_text", format!("Expected no text {text}, but it is there."))
}

fn unmet_element(expect: &Expect, shown: &Expect, tree: &Tree) -> Option<Unmet> {
    let elements = Elements::new(tree);
    let find =
        |target: &str| Description::parse(target).map_or(Vec::new(), |it| it.find(&elements));
    let miscounted = |key, target: &str, wanted: &str, count: usize| {
        found(key, format!("Expected {wanted} {}, but found {count}.", inert(&clip(target, 200))))
    };
    for (target, shown) in expect.element.iter().zip(&shown.element) {
        match find(target).len() {
            1 => {}
            count => return miscounted("element", shown, "one", count),
        }
    }
    for (target, shown) in expect.no_element.iter().zip(&shown.no_element) {
        match find(target).len() {
            0 => {}
            count => return miscounted("no_element", shown, "no", count),
        }
    }
    for ((target, wanted), (shown, shown_value)) in expect.values().zip(shown.values()) {
        let fields = find(target);
        let [field] = fields[..] else { return miscounted("value", shown, "one", fields.len()) };
        let seen = value_of(field);
        if !seen.split_whitespace().eq(wanted.split_whitespace()) {
            let (field, wanted, seen) = (inert(shown), short(shown_value), short(&seen));
            return found(
                "value",
                format!("Expected {field} to hold {wanted}, but it holds {seen}."),
            );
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
