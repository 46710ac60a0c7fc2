//! What `more_tools` says about tools.
//!
//! Nothing further out cuts these replies, so they keep within the default budget themselves. A
//! page can add tools, so names and descriptions are treated as page text.

use page_tree::{clip, inert};
use pwproxy_sdk::Tool;
use tool_arguments::quote;

use crate::plain_schema::plain;
use crate::signature::members;

const MAX_ENTRIES_BYTES: usize = 5000;
const MAX_ENTRIES: usize = 100;
const MAX_NAMES_BYTES: usize = 2000;
const MAX_NAME_BYTES: usize = 128;
const MAX_SIGNATURE_BYTES: usize = 3000;
const MAX_DESCRIPTION_BYTES: usize = 1000;

/// The tools that the client's list leaves out, then the names of the rest: that list may be old.
pub fn overview(unlisted: Vec<&Tool>, listed: Vec<&Tool>) -> String {
    if unlisted.is_empty() && listed.is_empty() {
        return "There are no tools to call.".into();
    }
    describe(&unlisted, &listed)
}

pub fn matching(glob: &str, tools: Vec<&Tool>) -> String {
    if tools.is_empty() {
        return format!("No tool matches {}.", quote(glob));
    }
    describe(&tools, &[])
}

/// One tool on one line: `name({argument: type, optional?: type}): description`.
pub fn entry(tool: &Tool) -> String {
    let signature = members(&plain(&tool.input_schema));
    let mut entry = format!("{}({})", name(tool), clip(&inert(&signature), MAX_SIGNATURE_BYTES));
    if let Some(description) = &tool.description {
        entry = format!("{entry}: {}", clip(&inert(description), MAX_DESCRIPTION_BYTES));
    }
    format!("- {entry}")
}

fn describe(in_full: &[&Tool], by_name: &[&Tool]) -> String {
    let mut lines =
        fitting(in_full.iter().take(MAX_ENTRIES).map(|tool| entry(tool)), MAX_ENTRIES_BYTES);
    let rest: Vec<&Tool> = in_full[lines.len()..].iter().chain(by_name).copied().collect();
    lines.insert(0, "Call any of these with more_tools(name, arguments).".into());
    if !rest.is_empty() {
        let mut names = fitting(rest.iter().map(|tool| name(tool)), MAX_NAMES_BYTES);
        if names.len() < rest.len() {
            names.push(format!("and {} more", rest.len() - names.len()));
        }
        lines.push(format!("Others (end `name` with * to see arguments): {}", names.join(", ")));
    }
    lines.join("\n")
}

fn name(tool: &Tool) -> String {
    clip(&inert(&tool.name), MAX_NAME_BYTES).into_owned()
}

/// The first items that fit, allowing for a separator after each.
fn fitting(items: impl Iterator<Item = String>, max_bytes: usize) -> Vec<String> {
    let mut used = 0;
    let fits = |item: &String| {
        used += item.len() + 2;
        used <= max_bytes
    };
    items.take_while(fits).collect()
}
