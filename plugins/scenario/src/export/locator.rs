//! A target as Playwright locators.

use element_identity::Description;
use page_tree::roles;
use tool_arguments::quote;

use super::locator_code;
use super::text::{expression, literal};

/// A snapshot gives these roles to elements that `getByRole` does not know by them.
const ROLELESS: [&str; 2] = ["generic", "text"];

/// An expression for the one element that a target means.
pub fn one(target: &str) -> Result<String, String> {
    Ok(format!("await one(page, {})", search(target)?))
}

/// An expression for all elements that fit a target.
pub fn all(target: &str) -> Result<String, String> {
    Ok(format!("all(page, {})", search(target)?))
}

/// The role that a target states, if it is a description.
pub fn role(target: &str) -> Option<String> {
    Description::parse(target)?.role
}

/// The arguments, after the page, of `one` and `all` in support.ts.
fn search(target: &str) -> Result<String, String> {
    let Some(description) = Description::parse(target) else {
        return Ok(format!("(frame) => {}", selector(target)?));
    };
    let mut holders = Vec::new();
    let mut near = String::new();
    for within in &description.within {
        let text = expression(&within.text);
        match within.role.as_deref() {
            None | Some("generic" | "card") => near.extend([", ", &text]),
            Some(role) => holders.push(format!("holding(frame, {}, {text})", literal(role))),
        }
    }
    let mut ways =
        ways(&description, holders.first().map_or("frame", String::as_str)).ok_or_else(|| {
            format!("{} has no role or text that Playwright can find it by.", quote(target))
        })?;
    for holder in holders.iter().skip(1) {
        ways = format!("[{ways}].flat().map((way) => way.and({holder}.locator(\"*\")))");
    }
    Ok(format!("(frame) => {ways}{near}"))
}

fn ways(description: &Description, scope: &str) -> Option<String> {
    let name = description.name.as_deref().map(expression);
    let by_role =
        |role: &str, options: &str| format!("{scope}.getByRole({}{options})", literal(role));
    let exactly = |role, name| by_role(role, &format!(", {{ name: {name}, exact: true }}"));
    Some(match (description.role.as_deref(), name.as_deref()) {
        (Some(role), Some("\"\"")) if ROLELESS.contains(&role) => return None,
        (Some(role), Some("\"\"")) => by_role(role, ", { name: /^$/ }"),
        (None, name) => format!("labelled({scope}, {})", name?),
        (Some(role), name) if ROLELESS.contains(&role) => {
            let by = |method| Some(format!("{scope}.{method}({}, {{ exact: true }})", name?));
            let (text, label, title) = (by("getByText")?, by("getByLabel")?, by("getByTitle")?);
            format!("{text}.or({label}).or({title}).filter({{ visible: true }})")
        }
        (Some(role), None) => by_role(role, ""),
        (Some(role), Some(name)) if roles::is_field(role) => {
            format!(
                "[{}, {}]",
                exactly(role, name),
                by_role(role, &format!(", {{ name: label({name}) }}"))
            )
        }
        (
            Some(role @ ("button" | "link" | "heading" | "tab" | "menuitem" | "option" | "img")),
            Some(name),
        ) => exactly(role, name),
        // Other roles may have no name, and then their text stands for it.
        (Some(role), Some(name)) => {
            let by_text =
                format!("{}.and(holding(frame, {}, {name}))", by_role(role, ""), literal(role));
            format!("[{}, {by_text}]", exactly(role, name))
        }
    })
}

fn selector(target: &str) -> Result<String, String> {
    let is_code =
        ["getBy", "GetBy", "get_by", "page.", "locator(", "frameLocator(", "frame_locator("]
            .iter()
            .any(|start| target.trim_start().starts_with(start));
    match locator_code::rewrite(target) {
        Some(code) => Ok(code),
        None if is_code => Err(format!("{} is not a plain JavaScript locator.", quote(target))),
        None => Ok(format!("frame.locator({})", expression(target))),
    }
}
