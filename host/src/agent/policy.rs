//! What the model may do. It may not run code on the host, touch its files, or leave its own session.

use std::collections::HashSet;

use async_trait::async_trait;
use parking_lot::RwLock;
use serde_json::Value;
use url::Url;

use super::browser_cli::BrowserCli;
use crate::chain::{Call, FILE_ARGUMENTS, Reply, Turn};
use crate::secrets::Secrets;
use crate::session::Confinement;
use crate::upstream::Supervisor;

/// One name a line. A tool that a newer upstream adds is withheld until it is listed here.
const ALLOWED: &str = include_str!("allowed-tools.txt");

/// How upstream starts the name of a tool that a page offers.
const PAGE_TOOL: &str = "webmcp_";

pub struct Policy {
    pub cli: Option<BrowserCli>,
    allowed: RwLock<HashSet<String>>,
}

impl Policy {
    pub fn new(cli: Option<BrowserCli>) -> Self {
        let listed = ALLOWED.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let own = cli.as_ref().and_then(|cli| cli.tool["name"].as_str());
        let allowed = RwLock::new(listed.chain(own).map(String::from).collect());
        Self { cli, allowed }
    }

    fn allows(&self, tool: &str) -> bool {
        tool.starts_with(PAGE_TOOL) || self.allowed.read().contains(tool)
    }
}

/// Why the browser may not be sent to `address`. Pages cannot link to other schemes themselves.
pub fn refusal_to_open(address: &str) -> Option<String> {
    // What is no URL, or only a host and a port, is given https:// or http:// further in.
    let url = Url::parse(address.trim()).ok()?;
    let is_host = url.scheme() == "localhost" || url.scheme().contains('.');
    let is_web = ["http", "https", "data"].contains(&url.scheme()) || url.as_str() == "about:blank";
    (!is_web && !is_host).then(|| "Only http and https addresses can be opened here.".into())
}

#[async_trait]
impl Confinement for Policy {
    fn refusal(&self, call: &Call) -> Option<String> {
        if !self.allows(&call.tool) {
            return Some(format!("{} is not available to this agent.", call.tool));
        }
        let given = |name: &str| call.arguments.get(name).filter(|value| !value.is_null());
        if let Some(name) = FILE_ARGUMENTS.into_iter().find(|name| given(name).is_some()) {
            return Some(format!("This agent cannot use files. Leave out `{name}`."));
        }
        refusal_to_open(given("url")?.as_str()?)
    }

    fn allow(&self, tools: Vec<String>) {
        self.allowed.write().extend(tools);
    }

    fn narrow(&self, tools: &mut Vec<Value>) {
        tools.retain(|tool| self.allows(tool["name"].as_str().unwrap_or_default()));
        for tool in tools {
            if let Some(Value::Object(properties)) = tool.pointer_mut("/inputSchema/properties") {
                properties.retain(|name, _| !FILE_ARGUMENTS.contains(&name.as_str()));
            }
        }
    }

    fn own_tool(&self) -> Option<&Value> {
        self.cli.as_ref().map(|cli| &cli.tool)
    }

    async fn run(
        &self,
        call: &Call,
        turn: &Turn,
        upstream: &Supervisor,
        secrets: &Secrets,
    ) -> Reply {
        match &self.cli {
            Some(cli) => cli.run(call, turn, upstream, secrets).await,
            None => Reply::error("No CLI is configured."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_refused_unless_it_is_listed_or_a_page_or_a_plugin_adds_it() {
        let policy = Policy::new(None);
        policy.allow(vec!["word_count".into()]);
        let refusal = |tool: &str| policy.refusal(&Call::new(tool, Default::default()));
        for tool in ["browser_click", "browser_batch", "webmcp_search", "word_count"] {
            assert_eq!(refusal(tool), None, "{tool}");
        }
        for tool in ["browser_run_code_unsafe", "browser_close", "ask_person", "browser_new", ""] {
            assert!(refusal(tool).is_some(), "{tool}");
        }
    }

    #[test]
    fn only_web_addresses_can_be_opened() {
        for address in ["https://a.test/", "a.test", "a.test:8080/x", "localhost:3000", "/cart"] {
            assert_eq!(refusal_to_open(address), None, "{address}");
        }
        let others = [
            "file:///a",
            " FILE:/a",
            "fi\nle:a",
            "view-source:file:///a",
            "chrome://version",
            "about:version",
        ];
        for address in others {
            assert!(refusal_to_open(address).is_some(), "{address}");
        }
    }
}
