//! What the model may not do: run code on the host, touch its files, or leave its own session.

use async_trait::async_trait;
use serde_json::Value;
use url::Url;

use super::browser_cli::BrowserCli;
use crate::chain::{Call, FILE_ARGUMENTS, Reply, Turn};
use crate::secrets::Secrets;
use crate::session::{self, Confinement};
use crate::upstream::Supervisor;

/// The starts of the tools' names.
const WITHHELD: [&str; 20] = [
    // Node code, and the host's settings.
    "browser_run_code",
    "browser_get_config",
    "browser_install",
    "browser_annotate",
    "browser_resume",
    // The host's files.
    "browser_file_upload",
    "browser_pdf_save",
    "browser_storage_state",
    "browser_set_storage_state",
    "browser_start_",
    "browser_stop_",
    "browser_video_",
    "browser_save_test",
    "browser_run_test",
    "browser_delete_test",
    "browser_test_library",
    "browser_find_similar_tests",
    // What other sessions share, and the browser's life.
    "browser_session_",
    "clear_cache",
    "browser_close",
];

pub struct Policy {
    pub cli: Option<BrowserCli>,
}

fn is_withheld(tool: &str) -> bool {
    session::TOOL_NAMES.contains(&tool)
        || tool == session::ASK_PERSON
        || WITHHELD.iter().any(|start| tool.starts_with(start))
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
        if is_withheld(&call.tool) {
            return Some(format!("{} is not available to this agent.", call.tool));
        }
        let given = |name: &str| call.arguments.get(name).filter(|value| !value.is_null());
        if let Some(name) = FILE_ARGUMENTS.into_iter().find(|name| given(name).is_some()) {
            return Some(format!("This agent cannot use files. Leave out `{name}`."));
        }
        refusal_to_open(given("url")?.as_str()?)
    }

    fn narrow(&self, tools: &mut Vec<Value>) {
        tools.retain(|tool| !is_withheld(tool["name"].as_str().unwrap_or_default()));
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
