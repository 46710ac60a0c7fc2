//! A client's own lists of the tools that a server may offer. The client sees only the outer call of
//! `more_tools`, a batch or a replay, so the proxy is told the lists too.

use serde_json::Value;

/// Replies send the agent to these, and they reach nothing that is turned off.
const READS_REPLIES: &str = "get_content";
const REACHES_UNLISTED: &str = "more_tools";

/// Playwright MCP's tool for the console, and ours for the same entries.
const CONSOLE: [&str; 2] = ["browser_console_messages", "get_console_content"];

pub struct ToolFilter {
    /// The entry's allow list as it is written, with `added` at its end.
    pub allow_list: Vec<String>,
    pub added: Vec<&'static str>,
    /// The settings that make the proxy keep to the lists.
    pub variables: Vec<(&'static str, String)>,
}

impl ToolFilter {
    /// `keys` are those of the allow list and of the deny list in `entry`.
    pub fn of(entry: &Value, keys: [&str; 2], fronts_browser: bool) -> Self {
        let [allowed, denied] = keys.map(|key| {
            let names = entry[key].as_array()?.iter().filter_map(Value::as_str);
            Some(Vec::from_iter(names))
        });
        let mut allow_list = Vec::from_iter(allowed.iter().flatten().map(|name| name.to_string()));
        let (mut added, mut variables) = (Vec::new(), Vec::new());
        let has_deny_list = denied.is_some();
        let mut denied = plain(denied.unwrap_or_default());
        if denied.contains(&CONSOLE[0]) && !denied.contains(&CONSOLE[1]) {
            denied.push(CONSOLE[1]);
        }
        // Gemini CLI also takes `name(…)` there.
        let names = allowed.iter().flatten().filter_map(|name| name.split('(').next());
        let mut allowed = plain(names);
        // A list that allows nothing stays so.
        if !allowed.is_empty() {
            added.push(READS_REPLIES);
            added.extend(fronts_browser.then_some(REACHES_UNLISTED));
            added.extend(allowed.contains(&CONSOLE[0]).then_some(CONSOLE[1]));
            added.retain(|name| !allowed.contains(name) && !denied.contains(name));
            allowed.extend(&added);
            allow_list.extend(added.iter().map(|name| name.to_string()));
            variables.push(("PWPROXY_ALLOW_TOOLS", allowed.join(",")));
        }
        if has_deny_list {
            variables.push(("PWPROXY_HIDE_TOOLS", denied.join(",")));
        }
        Self { allow_list, added, variables }
    }
}

/// To a client `browser_*` is the name of no tool, and it must not come to mean many.
fn plain<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let is_plain = |name: &&str| !name.is_empty() && !name.contains(['*', '?', ',', '$']);
    names.into_iter().filter(is_plain).collect()
}
