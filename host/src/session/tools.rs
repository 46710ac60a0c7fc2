//! The host's own tools, and the `session_id` that it adds to all others.

use std::fmt::Write;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::{SessionInfo, ask_person, short};
use crate::chain::{Catalog, JsonObject};
use crate::pipeline::Pipeline;
use crate::text;
use crate::upstream::Profile;

pub const CREATE: &str = "create_new_session";
pub const LIST: &str = "list_sessions";
pub const RESUME: &str = "resume_session";
pub const NAMES: [&str; 3] = [CREATE, LIST, RESUME];

pub const SESSION_ID: &str = "session_id";

const DEFINITIONS: &str = include_str!("tools.json");
/// Another server has no login to copy and no screen. A caller that passes these is still answered.
const BROWSER_ARGUMENTS: [&str; 3] = ["from", "device", "viewport"];
const MOST_LISTED: usize = 30;

pub fn parse_list(tools: &str) -> Vec<Value> {
    serde_json::from_str(tools).unwrap_or_default()
}

fn is_ours(tool: &Value) -> bool {
    NAMES.iter().any(|name| tool["name"] == *name)
}

fn definitions(fronts_browser: bool) -> Vec<Value> {
    let mut tools = parse_list(DEFINITIONS);
    for tool in tools.iter_mut().filter(|_| !fronts_browser) {
        if let Value::Object(properties) = &mut tool["inputSchema"]["properties"] {
            properties.retain(|name, _| !BROWSER_ARGUMENTS.contains(&name.as_str()));
        }
        if tool["name"] == CREATE {
            tool["description"] = "Start a separate copy of the server and make it current".into();
        } else if tool["name"] == RESUME {
            tool["description"] = "Make a session current".into();
        }
    }
    tools
}

/// The host's tools stand at the end of the chain with upstream's, so that a plugin can hide them.
pub async fn catalog(
    pipeline: &Pipeline,
    upstream_tools: &str,
    fronts_browser: bool,
) -> Result<Arc<Catalog>, String> {
    let mut innermost = parse_list(upstream_tools);
    innermost.retain(|tool| !is_ours(tool));
    innermost.extend(definitions(fronts_browser));
    innermost.extend(fronts_browser.then(ask_person::definition));
    pipeline
        .catalog(Value::from(innermost).to_string().into())
        .await
        .map_err(|error| format!("{error:#}"))
}

/// The list for the client.
pub fn with_session_id(catalog: &Catalog) -> Vec<Value> {
    let mut tools = parse_list(catalog.at(0));
    // It takes no room even in a chain that hides nothing, and can be called by name.
    tools.retain(|tool| tool["name"] != ask_person::NAME || tool["_meta"]["pwproxy/rare"] != true);
    for tool in tools.iter_mut().filter(|tool| !is_ours(tool)) {
        let Some(schema) = tool.get_mut("inputSchema").and_then(Value::as_object_mut) else {
            continue;
        };
        if let Value::Object(properties) = schema.entry("properties").or_insert(json!({})) {
            properties.entry(SESSION_ID).or_insert(json!({ "type": "string" }));
        }
    }
    tools
}

pub fn find(tools: &str, name: &str) -> Option<Value> {
    parse_list(tools).into_iter().find(|tool| tool["name"] == name)
}

/// Whether `session_id` is this tool's own argument, as it may be on another server.
pub fn has_own_session_id(tools: &str, name: &str) -> bool {
    tools.contains("\"session_id\"")
        && find(tools, name)
            .is_some_and(|tool| tool["inputSchema"]["properties"].get(SESSION_ID).is_some())
}

pub fn check_arguments(tool: &str, arguments: &JsonObject) -> Result<()> {
    let definition = find(DEFINITIONS, tool).unwrap_or_default();
    let known: Vec<_> = definition["inputSchema"]["properties"]
        .as_object()
        .into_iter()
        .flat_map(|all| all.keys())
        .map(String::as_str)
        .collect();
    // Agents that pass `session_id` to every other tool pass it to these too.
    match arguments.keys().find(|name| {
        !known.contains(&name.as_str()) && ![SESSION_ID, "_meta"].contains(&name.as_str())
    }) {
        Some(name) => bail!(
            "{tool} has no argument {:?}. It takes: {}.",
            text::clip(name, 40),
            known.join(", ")
        ),
        None => Ok(()),
    }
}

/// An optional argument that is text. An id of only digits may come as a number.
pub fn text_argument(arguments: &JsonObject, name: &str) -> Result<Option<String>> {
    match arguments.get(name) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => {
            Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
        }
        Some(Value::Number(number)) => Ok(Some(number.to_string())),
        Some(_) => bail!("`{name}` must be a string."),
    }
}

/// Nothing if neither is given.
pub fn parse_profile(device: Option<String>, viewport: Option<String>) -> Result<Option<Profile>> {
    let size = |given: String| {
        let sides: Vec<_> = given
            .split(['x', 'X', '×', ','])
            .map(|side| side.trim().parse::<u32>().unwrap_or(0))
            .collect();
        let is_size = sides.len() == 2 && sides.iter().all(|side| (1..=10_000).contains(side));
        ensure!(
            is_size,
            "{:?} is not a viewport. Write it as 800x600, with sides up to 10000.",
            text::clip(&given, 40)
        );
        Ok(format!("{}x{}", sides[0], sides[1]))
    };
    let profile = Profile {
        device: device.map(|device| text::clip(&device, 100).into()),
        viewport: viewport.map(size).transpose()?,
    };
    Ok(Some(profile).filter(|profile| *profile != Profile::default()))
}

pub fn describe(sessions: &[SessionInfo], current: Option<&str>) -> String {
    let mut text = String::new();
    for session in sessions.iter().take(MOST_LISTED) {
        let mark = if current == Some(&session.session_id) { " (current)" } else { "" };
        let _ = write!(text, "{} {}{mark}", short(&session.session_id), session.state);
        let _ = match (&session.url, session.snapshot_age_seconds) {
            (Some(url), Some(age)) => writeln!(
                text,
                " {} snapshot {} old",
                text::clip(url, 150).replace(char::is_whitespace, ""),
                text::age(age)
            ),
            _ => writeln!(text, ", no snapshot"),
        };
    }
    match sessions.len().checked_sub(MOST_LISTED) {
        Some(more @ 1..) => format!(
            "{text}… and {more} older. `state` narrows the list, and `pwproxy sessions list` shows all."
        ),
        _ if sessions.is_empty() => "No sessions match.".into(),
        _ => text.trim_end().into(),
    }
}
