//! Capabilities in plain words.

use globset::Glob;
use serde::Serialize;

use super::summary::one_line;
use crate::cli::output::say;

/// Tools that run code, and so can do all that any other capability gives.
const RUNS_NODE: [&str; 2] = ["browser_run_code", "browser_run_code_unsafe"];
const RUNS_IN_PAGE: [&str; 1] = ["browser_evaluate"];
const READS_LOGINS: [&str; 6] = [
    "browser_cookie_list",
    "browser_cookie_get",
    "browser_storage_state",
    "browser_localstorage_list",
    "browser_localstorage_get",
    "browser_network_request",
];

#[derive(Serialize)]
pub struct Explained<'a> {
    capability: &'a str,
    meaning: String,
    danger: Option<&'static str>,
}

pub fn explain(capability: &str) -> Explained<'_> {
    let (kind, detail) = capability.split_once(':').unwrap_or((capability, ""));
    let matcher = Glob::new(detail).ok().map(|glob| glob.compile_matcher());
    let covers = |names: &[&str]| {
        names.iter().any(|name| matcher.as_ref().is_some_and(|matcher| matcher.is_match(name)))
    };
    let which = |one: &str| match detail {
        "*" => format!("any {one}"),
        _ if detail.contains(['*', '?', '[', '{']) => format!("any {one} that matches {detail}"),
        _ => format!("the {one} {detail}"),
    };
    let logins = Some("it can take the logins of the sites that you are signed in to");
    let (meaning, danger) = match (kind, detail) {
        ("history", "read") => ("read stored calls, replies and pages".into(), None),
        ("history", _) => ("write to the stored history".into(), None),
        ("checkpoints", _) => ("read and write saved browser state".into(), logins),
        ("secrets", _) => {
            ("use the secrets that you have configured".into(), Some("it can learn your passwords"))
        }
        ("output-files", _) => ("take files from the session's output folder".into(), None),
        ("network", _) => (
            "block or hold what the browser sends, and see the addresses that it catches".into(),
            None,
        ),
        ("person", _) => ("put questions to you".into(), None),
        ("page-script", _) => (
            "run a script of its own in every frame".into(),
            Some("it can read and do anything in your pages, and take their logins"),
        ),
        ("http", _) => (
            format!("send requests to {}", which("host")),
            Some("it can send there whatever it sees of your pages"),
        ),
        ("dir", "*") => (
            "name any file in the calls that it makes".into(),
            Some("it can have the browser upload or overwrite any of your files"),
        ),
        ("dir", _) => (
            format!("read and write in the folder {detail}"),
            Some("it can read, change and delete all that is there"),
        ),
        ("browser", _) => (
            format!("ask the browser directly for {}", which("operation")),
            match () {
                () if covers(&["capture", "restore"]) => logins,
                () if covers(&["fields", "snapshot"]) => Some("it can read passwords in the page"),
                () => None,
            },
        ),
        ("call", _) => (
            format!("make and change calls of {}", which("tool")),
            match () {
                () if covers(&RUNS_NODE) => {
                    Some("it can run any program as you, outside the sandbox")
                }
                () if covers(&RUNS_IN_PAGE) => Some("it can run any script in your pages"),
                () if covers(&READS_LOGINS) => logins,
                () => None,
            },
        ),
        _ => ("not a capability".into(), None),
    };
    Explained { capability, meaning, danger }
}

/// Prints a heading and a line for each capability, with a warning below each dangerous one.
pub fn show(heading: &str, capabilities: &[impl AsRef<str>]) {
    say(format!("  {heading}:{}", if capabilities.is_empty() { " none" } else { "" }));
    let width =
        capabilities.iter().map(|name| name.as_ref().len()).max().unwrap_or_default().min(40);
    for Explained { capability, meaning, danger } in
        capabilities.iter().map(|name| explain(name.as_ref()))
    {
        say(format!("    {:width$}  {}", one_line(capability), one_line(&meaning)));
        if let Some(danger) = danger {
            say(format!("    {:width$}  DANGEROUS: {danger}", ""));
        }
    }
}
