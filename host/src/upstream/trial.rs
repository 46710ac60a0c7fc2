//! Upstream and its browser on their own, with no chain and no history, for `doctor` and `setup`.

use std::process::Stdio;
use std::sync::Arc;

use anyhow::{Context, Error, Result, anyhow, ensure};
use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::process::Command;

use super::pinned::PINNED;
use super::provider::Provider;
use super::{Launcher, Profile, Supervisor};
use crate::chain::{Call, Chore, Endpoint, Replacement, Reply, Turn};
use crate::text;

const DRAW_A_BUTTON: &str =
    "() => { document.body.innerHTML = '<button>Trial</button>'; return navigator.userAgent; }";

pub struct Trial {
    launcher: Arc<Launcher>,
    supervisor: Arc<Supervisor>,
    missing: Mutex<Vec<String>>,
}

#[async_trait]
impl Endpoint for Trial {
    async fn run(&self, call: Call, turn: &Turn) -> Reply {
        self.supervisor.call(&call, turn).await
    }
}

impl Trial {
    pub fn new(launcher: Arc<Launcher>) -> Arc<Self> {
        let id = uuid::Uuid::new_v4().to_string();
        let supervisor = Supervisor::new(launcher.clone(), &id, Profile::default());
        Arc::new(Self { launcher, supervisor, missing: Mutex::default() })
    }

    /// What to call the provider that browsers come from, unless they are local.
    pub fn provider(&self) -> Option<&'static str> {
        self.launcher.provider.as_ref().map(|provider| match provider {
            Provider::Cdp(_) => "the CDP endpoint",
            Provider::PlaywrightServer(_) => "the Playwright server",
            Provider::Grid(_) => "the Selenium Grid",
            Provider::Azure(_) => "Azure",
        })
    }

    /// Installs and starts upstream, and describes it.
    pub async fn upstream(&self) -> Result<String> {
        let mut found = self.launcher.name();
        if self.launcher.is_playwright() {
            let (node, cli) = self.launcher.prepare().await?;
            let mut command = Command::new(node);
            command.arg(cli).arg("--version").stdin(Stdio::null()).kill_on_drop(true);
            let output = command.output().await?;
            ensure!(output.status.success(), "{}", self.broken(&output.stderr));
            let printed = String::from_utf8_lossy(&output.stdout);
            found = format!("{found} {}", printed.trim().trim_start_matches("Version "));
        }
        // Starting it takes a session at such a provider, whose failure is not upstream's.
        if !self.launcher.has_remote_sessions() {
            self.supervisor
                .try_start()
                .await
                .map_err(|said| anyhow!("{}\n{}", without_stack(&said), self.mend()))?;
            let tools = self.supervisor.tools().await.map_err(Error::msg)?;
            found += &format!(", with {} tools", serde_json::from_str::<Vec<Value>>(&tools)?.len());
        }
        Ok(found)
    }

    fn broken(&self, stderr: &[u8]) -> String {
        let said = without_stack(&String::from_utf8_lossy(stderr));
        format!("Playwright MCP does not run: {}\n{}", text::clip(said.trim(), 600), self.mend())
    }

    fn mend(&self) -> String {
        match &self.launcher.settings.cli_path {
            _ if !self.launcher.is_playwright() => "Check the command after `--`.".into(),
            Some(_) => "Check its flags, and PLAYWRIGHT_MCP_CLI_PATH.".into(),
            None => format!(
                "Check its flags. To have it installed again, delete upstream/{} in pwproxy's data folder.",
                PINNED.version
            ),
        }
    }

    /// Draws a page in a tab of its own, reads it over the side channel, and names the browser.
    pub async fn browser(self: &Arc<Self>) -> Result<String> {
        self.supervisor.try_start().await.map_err(Error::msg)?;
        self.call("browser_tabs", json!({ "action": "new" })).await?;
        let said = self.call("browser_evaluate", json!({ "function": DRAW_A_BUTTON })).await?;
        let page = self.supervisor.side_channel().request("trial", "snapshot", "{}").await;
        self.note_missing_hooks().await;
        self.call("browser_tabs", json!({ "action": "close" })).await?;
        ensure!(
            page.is_ok_and(|page| page.contains("Trial")),
            "the browser runs, but pwproxy cannot read its pages through this Playwright MCP. \
             Unset PLAYWRIGHT_MCP_CLI_PATH to use {}.",
            PINNED.version
        );
        let products = ["Edg/", "Chrome/", "Firefox/", "Version/"];
        let named = |product: &&str| said.split([' ', '"']).find(|word| word.contains(product));
        Ok(products.iter().find_map(named).unwrap_or("a browser").replace('/', " "))
    }

    /// What is slower with this Playwright MCP, as [`Self::browser`] found, one line for each cause.
    pub fn missing_speed_ups(&self) -> Vec<String> {
        self.missing.lock().clone()
    }

    async fn note_missing_hooks(&self) -> Option<()> {
        let report = self.supervisor.side_channel().request("trial", "hooks", "{}").await.ok()?;
        let report: Value = serde_json::from_str(&report).ok()?;
        let line = |hook: &Value| {
            let [version, name, without] = [&report["version"], &hook["name"], &hook["without"]];
            let (version, name, without) = (version.as_str()?, name.as_str()?, without.as_str()?);
            Some(format!("Playwright MCP {version} has no `{name}`, so {without}."))
        };
        *self.missing.lock() = report["missing"].as_array()?.iter().filter_map(line).collect();
        Some(())
    }

    async fn call(self: &Arc<Self>, tool: &str, arguments: Value) -> Result<String> {
        let mut call = Call::new(tool, serde_json::from_value(arguments)?);
        call.taken_over = vec![Chore::Wait, Chore::Snapshot, Chore::ConsoleLog];
        let reply = self.run(call, &Turn::new(self.clone(), Arc::default())).await;
        let text = reply.text();
        let said = text.split("\nCall log:").next().unwrap_or_default();
        let said = said.trim_start_matches("### Error\n").trim_start_matches("Error: ");
        ensure!(!reply.is_error, "{}", text::clip(said.trim(), 800));
        Ok(text)
    }

    /// Has Playwright download the browser that is wanted, unless one is installed or remote.
    pub async fn download_browser(&self) -> Result<()> {
        let Some(flags) = self.launcher.flags().filter(|_| self.provider().is_none()) else {
            return Ok(());
        };
        let flags = self.launcher.with_defaults(flags.clone(), &Profile::default());
        let is_there = flags.has("executable-path") || flags.names_a_browser();
        let Some(name) = flags.value("browser").filter(|_| !is_there) else { return Ok(()) };
        // For any other, Playwright would run the vendor's installer as root.
        if !["chromium", "firefox", "webkit"].contains(&name.as_str()) {
            return Ok(());
        }
        let (node, cli) = self.launcher.prepare().await?;
        let mut command = Command::new(node);
        command.arg(cli).args(["install-browser", &name]).stdout(std::io::stderr());
        let status = command.kill_on_drop(true).status().await.context("Node cannot be started")?;
        ensure!(
            status.success(),
            "{name} could not be downloaded. Check the network, or install Chrome, Chromium or Edge \
             with the system's package manager."
        );
        Ok(())
    }

    pub async fn end(&self) {
        self.supervisor.stop(Replacement::Closed, "the trial is over").await;
        self.launcher.shut_down().await;
        if !self.launcher.was_given("output-dir") {
            // It is there only if upstream wrote a file.
            let _ = std::fs::remove_dir_all(&self.supervisor.output_folder);
        }
    }
}

/// Node's report of an exception, less the lines that only its authors can use.
fn without_stack(report: &str) -> String {
    let is_noise = |line: &str| {
        line.trim().is_empty() || line.starts_with("    at ") || line.starts_with("Node.js v")
    };
    Vec::from_iter(report.lines().filter(|line| !is_noise(line))).join("\n")
}
