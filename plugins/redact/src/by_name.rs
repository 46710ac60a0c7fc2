//! Configured secrets, which the agent types as `{{secret:NAME}}` and never sees.

use std::collections::BTreeSet;

use pwproxy_sdk::parts::Page;
use pwproxy_sdk::{Reply, secrets};
use tool_arguments::quote;

use crate::tree;

const OPEN: &str = "{{secret:";
const CLOSE: &str = "}}";

pub fn is_used(text: &str) -> bool {
    text.contains(OPEN)
}

/// Whether the text holds nothing secret itself, so can be stored and replayed.
pub fn is_only_a_name(text: &str) -> bool {
    let name = text.strip_prefix(OPEN).and_then(|rest| rest.strip_suffix(CLOSE));
    name.is_some_and(|name| names().iter().any(|known| known == name.trim()))
}

/// The text to type into a field of this origin, or why it may not be.
pub fn expand(mut text: &str, origin: Option<&str>) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, rest)) = text.split_once(OPEN) {
        let (name, after) = rest
            .split_once(CLOSE)
            .ok_or("A secret is written {{secret:NAME}}; the }} is missing.")?;
        expanded.extend([before, &reveal(name.trim(), origin)?]);
        text = after;
    }
    Ok(expanded + text)
}

fn reveal(name: &str, origin: Option<&str>) -> Result<String, String> {
    let known = names();
    if !known.iter().any(|known| known == name) {
        let advice = if known.is_empty() {
            "The user can add it to config.toml as [secrets.NAME].".into()
        } else {
            format!("These are configured: {}.", known.join(", "))
        };
        return Err(format!("There is no secret named {}. {advice}", quote(name)));
    }
    let origin = origin.ok_or(
        "A secret goes only into a text field whose site is known. \
         Give the field's own ref, from the current page, to browser_type or browser_fill_form.",
    )?;
    secrets::reveal(name, origin)
}

fn names() -> Vec<String> {
    secrets::names().unwrap_or_default()
}

/// Tells the agent of the secrets that it may use on a site, at the site's first text field.
#[derive(Default)]
pub struct Offers {
    origins: BTreeSet<String>,
}

impl Offers {
    pub fn for_page(&mut self, reply: &Reply, page_text: &str) -> Option<String> {
        let names = Some(names()).filter(|names| !names.is_empty())?;
        let url = reply.get::<Page>()?.url;
        let origin = url.split_inclusive('/').take(3).collect::<String>();
        let origin = origin.trim_end_matches('/');
        if self.origins.contains(origin) || !page_text.lines().any(tree::is_text_field) {
            return None;
        }
        self.origins.insert(origin.into());
        let allowed = names.iter().filter(|name| secrets::reveal(name, origin).is_ok());
        let written: Vec<_> = allowed.map(|name| format!("{OPEN}{name}{CLOSE}")).collect();
        (!written.is_empty()).then(|| format!("Secrets you can type here: {}", written.join(", ")))
    }
}
