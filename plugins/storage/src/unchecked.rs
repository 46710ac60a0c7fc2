//! A call that was refused may be misspelled, so a password can stand anywhere in its arguments.

use pwproxy_sdk::Value;
use tool_arguments::WITHHELD;

/// A tool with one of these in its name may have been meant to type.
const TYPING: [&str; 9] =
    ["type", "fill", "press", "key", "dialog", "input", "login", "form", "_test"];

/// Arguments that say where or how to type, and never what.
const PLACES: [&str; 8] =
    ["target", "ref", "selector", "element", "name", "type", "tool", "session_id"];

const SECRETS: [&str; 4] = ["pass", "pwd", "secret", "token"];

pub fn withhold(tool: &str, arguments: &mut Value) {
    withhold_within(arguments, may_type(tool));
}

fn may_type(tool: &str) -> bool {
    has_any(tool, &TYPING)
}

fn has_any(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    words.iter().any(|word| name.contains(word))
}

fn withhold_within(value: &mut Value, is_typed: bool) {
    match value {
        Value::String(_) | Value::Number(_) if is_typed => *value = WITHHELD.into(),
        Value::Array(items) => items.iter_mut().for_each(|item| withhold_within(item, is_typed)),
        Value::Object(members) => {
            // A step of a batch names its tool, and so does a call of `more_tools`.
            let tool = ["tool", "name"].iter().find_map(|name| members.get(*name)?.as_str());
            let is_typed = is_typed || tool.is_some_and(may_type);
            for (name, member) in members {
                if !(member.is_string() && PLACES.contains(&name.as_str())) {
                    withhold_within(member, is_typed || has_any(name, &SECRETS));
                }
            }
        }
        _ => {}
    }
}
