//! `run_browser_command`: a real browser CLI, attached to a task's browser, at the end of the chain.

mod output;
mod usage;

use std::path::PathBuf;
use std::process::{Output, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;
use tokio::sync::OnceCell;

use self::usage::Checked;
use crate::chain::{Call, JsonObject, Reply, Turn};
use crate::config::Sources;
use crate::platform::{self, ProcessTree};
use crate::secrets::{SHORTEST_MASKED, Secrets};
use crate::upstream::Supervisor;

const TOOL: &str = "run_browser_command";

/// The chain cuts long output and points to this tool, so it is offered as a command.
const GET_CONTENT: &str = "get_content";

/// A command that is starting the CLI's daemon gets this long to finish, so that it can be told to end.
const GRACE: Duration = Duration::from_secs(3);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(20);

/// All that a CLI sees of our environment.
const INHERITED: [&str; 5] = ["PATH", "LANG", "LD_LIBRARY_PATH", "SYSTEMROOT", "PATHEXT"];

/// Where a CLI would keep its sockets, tokens and logs.
const FOLDERS: [&str; 7] =
    ["HOME", "USERPROFILE", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP", "BROWSER_USE_HOME"];

/// No telemetry, and no check for updates.
const QUIET: [(&str, &str); 5] = [
    ("NO_UPDATE_NOTIFIER", "1"),
    ("ANONYMIZED_TELEMETRY", "false"),
    ("BROWSER_USE_CLOUD_SYNC", "false"),
    ("BROWSER_USE_VERSION_CHECK", "false"),
    ("PYTHONUTF8", "1"),
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Playwright,
    BrowserUse,
}

#[derive(Clone)]
pub struct Program {
    kind: Kind,
    name: &'static str,
    usage: &'static str,
    path: PathBuf,
}

impl Program {
    /// Nothing if the model is to use the pipeline's tools.
    pub fn from_settings(sources: &Sources) -> Result<Option<Self>> {
        let mode = sources.text("BROWSER_CLI_MODE").map(str::to_lowercase);
        let (kind, name, usage, install) = match mode.as_deref() {
            None | Some("tools") => return Ok(None),
            Some("playwright-cli") => (
                Kind::Playwright,
                "playwright-cli",
                include_str!("playwright-cli.txt"),
                "npm install -g @playwright/cli@0.1.22",
            ),
            Some("browser-use") => (
                Kind::BrowserUse,
                "browser-use",
                include_str!("browser-use.txt"),
                "pip install browser-use==0.12.9",
            ),
            Some(other) => bail!(
                "BROWSER_CLI_MODE is {other:?}, but must be tools, playwright-cli or browser-use."
            ),
        };
        let path = which::which(name).ok();
        let path =
            path.with_context(|| format!("BROWSER_CLI_MODE needs {name} on PATH: {install}"))?;
        Ok(Some(Self { kind, name, usage, path }))
    }
}

/// The call of the chain that the model's arguments stand for.
pub fn as_call(arguments: JsonObject) -> (&'static str, JsonObject) {
    match arguments.get("args").and_then(Value::as_array).map(Vec::as_slice) {
        Some([command, ref_id, page]) if command == GET_CONTENT => {
            let page = page.as_str().and_then(|page| page.parse().ok()).unwrap_or(page.clone());
            (
                GET_CONTENT,
                JsonObject::from_iter([("ref_id".into(), ref_id.clone()), ("page".into(), page)]),
            )
        }
        _ => (TOOL, arguments),
    }
}

/// One task's CLI. Its home is a folder of the task's own, so all its files go with the task.
pub struct BrowserCli {
    pub tool: Value,
    program: Program,
    cdp_url: String,
    home: TempDir,
    attached: OnceCell<()>,
}

impl BrowserCli {
    pub fn new(program: &Program, cdp_url: &str) -> Result<Self> {
        let Program { name, usage, .. } = program;
        let description = format!(
            "Run one {name} command in the browser. The commands:\n{usage}{GET_CONTENT} REF_ID PAGE (more of an output that was cut)"
        );
        let args = json!({ "type": "array", "items": { "type": "string" }, "description": "The command and its arguments, one to an item. No shell reads them." });
        let schema =
            json!({ "type": "object", "properties": { "args": args }, "required": ["args"] });
        Ok(Self {
            tool: json!({ "name": TOOL, "description": description, "inputSchema": schema }),
            program: program.clone(),
            cdp_url: cdp_url.into(),
            home: platform::private_temporary_folder("pwp")?,
            attached: OnceCell::new(),
        })
    }

    pub async fn run(
        &self,
        call: &Call,
        turn: &Turn,
        upstream: &Supervisor,
        secrets: &Secrets,
    ) -> Reply {
        let words = call.arguments.get("args").cloned().unwrap_or_default();
        let Ok(words) = serde_json::from_value::<Vec<String>>(words) else {
            return Reply::error("`args` must be a list of strings.");
        };
        let command = match usage::check(self.program.usage, &words) {
            Ok(command) => command,
            Err(problem) => return Reply::error(problem),
        };
        turn.mark_sent();
        let given_up = async {
            turn.abandoned().await;
            tokio::time::sleep(GRACE).await;
        };
        let ran = tokio::select! {
            ran = self.execute(command) => ran,
            () = given_up => return Reply::error("The command was given up."),
        };
        self.conceal_passwords(upstream, secrets).await;
        let mut reply = match ran {
            Ok(printed) => output::reply(&printed, self.home.path()),
            Err(error) => Reply::error(format!("{error:#}")),
        };
        reply.scrub_content(secrets);
        reply
    }

    /// Ends the CLI's daemon, and removes its files.
    pub async fn end(&self) {
        let was_run = self.home.path().read_dir().is_ok_and(|mut files| files.next().is_some());
        if was_run {
            let close = if self.program.kind == Kind::Playwright { "detach" } else { "close" };
            let _ = tokio::time::timeout(CLOSE_TIMEOUT, self.spawn(&[close.into()])).await;
        }
        let _ = tokio::fs::remove_dir_all(self.home.path()).await;
    }

    async fn execute(&self, Checked { mut head, mut values }: Checked) -> Result<Output> {
        let is_screenshot = head[0] == "screenshot";
        match self.program.kind {
            Kind::Playwright => {
                self.attached.get_or_try_init(|| self.attach()).await?;
                head.extend(is_screenshot.then(|| format!("--filename={}", output::SCREENSHOT)));
            }
            Kind::BrowserUse => {
                if head[0] == "scroll" {
                    values[0].make_ascii_lowercase();
                }
                head.insert(0, format!("--cdp-url={}", self.cdp_url));
                let file = self.home.path().join(output::SCREENSHOT);
                values.extend(is_screenshot.then(|| file.display().to_string()));
            }
        }
        head.extend((!values.is_empty()).then(|| "--".into()));
        self.spawn(&[head, values].concat()).await
    }

    async fn attach(&self) -> Result<()> {
        let words =
            ["attach".into(), "--session=default".into(), format!("--cdp={}", self.cdp_url)];
        let printed = self.spawn(&words).await?;
        ensure!(
            printed.status.success(),
            "playwright-cli could not attach: {}",
            output::text(&printed)
        );
        Ok(())
    }

    async fn spawn(&self, words: &[String]) -> Result<Output> {
        let mut command = Command::new(&self.program.path);
        command
            .args(words)
            .current_dir(self.home.path())
            .env_clear()
            .envs(INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .envs(FOLDERS.map(|name| (name, self.home.path())))
            .envs(QUIET)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let (child, _tree) = ProcessTree::spawn(&mut command, Some(self.home.path()))
            .with_context(|| format!("{} cannot be started", self.program.name))?;
        Ok(child.wait_with_output().await?)
    }

    /// A CLI echoes what it types, and no plugin can tell from its words where they went.
    async fn conceal_passwords(&self, upstream: &Supervisor, secrets: &Secrets) {
        let asked = upstream.side_channel().request("", "fields", r#"{"targets":[]}"#).await;
        let fields: Value =
            asked.ok().and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
        let filled = fields["filled"].as_array().into_iter().flatten();
        let passwords = filled.filter_map(|field| field["password"]["value"].as_str());
        for password in passwords.filter(|password| password.len() >= SHORTEST_MASKED) {
            let _ = secrets.conceal_found(password);
        }
    }
}
