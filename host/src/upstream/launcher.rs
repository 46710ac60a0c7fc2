//! Which server is upstream, and what is known about it before it is started.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

use super::entry::Pool;
use super::installed::{Claim, Installed};
use super::pinned::PINNED;
use super::provider::Provider;
use super::{Flags, device, install, node};
use crate::config::{Paths, Settings, UpstreamSettings};
use crate::files;
use crate::secrets::Secrets;

#[derive(Clone)]
pub enum Target {
    Playwright(Flags),
    /// Any other stdio server: a program and its arguments.
    Command(Vec<String>),
}

/// The device or viewport of one session, over what the flags say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<String>,
}

/// A running browser that one session uses, in place of any that the settings would give it.
pub struct Attachment {
    pub cdp_url: String,
    /// Whether the session makes a context of its own there.
    pub is_isolated: bool,
}

pub struct Launcher {
    pub settings: UpstreamSettings,
    pub(super) target: Target,
    /// None for a local browser, or one that the flags name.
    pub provider: Option<Provider>,
    pub secrets: Arc<Secrets>,
    pub(super) pool: Pool,
    paths: Paths,
    /// Node, and upstream's `cli.js`.
    programs: OnceCell<(PathBuf, PathBuf)>,
    /// Keeps other proxies from pruning the folder that `cli.js` is in.
    claim: OnceLock<Claim>,
    /// The tool list of the last start, as JSON.
    known_tools: Mutex<Option<Arc<str>>>,
    tools_file: PathBuf,
}

impl Launcher {
    pub fn new(settings: &Settings, target: Target, secrets: Arc<Secrets>) -> Result<Self> {
        if let Target::Playwright(flags) = &target {
            device::check_flags(flags, &settings.upstream)?;
        }
        let provider = match &target {
            Target::Playwright(flags) if !flags.names_a_browser() => {
                Provider::from_settings(settings, &secrets)?
            }
            _ => None,
        };
        let (identity, pinned_tools) = match &target {
            Target::Playwright(flags) => {
                let caps = flags.capabilities();
                (
                    format!("{} {:?} {caps}", PINNED.version, settings.upstream.cli_path),
                    Some(PINNED.tools(&caps)),
                )
            }
            Target::Command(words) => (format!("{words:?} {}", settings.workspace.display()), None),
        };
        let tools_file = settings.paths.tool_lists().join(files::sha256(identity.as_bytes()));
        crate::unused::mark_used(&tools_file);
        let is_list =
            |text: &String| serde_json::from_str::<Vec<serde::de::IgnoredAny>>(text).is_ok();
        let cached = std::fs::read_to_string(&tools_file).ok().filter(is_list);
        Ok(Self {
            settings: settings.upstream.clone(),
            paths: settings.paths.clone(),
            pool: Pool::default(),
            programs: OnceCell::new(),
            claim: OnceLock::new(),
            known_tools: Mutex::new(cached.or(pinned_tools).map(Into::into)),
            tools_file,
            target,
            provider,
            secrets,
        })
    }

    pub fn flags(&self) -> Option<&Flags> {
        match &self.target {
            Target::Playwright(flags) => Some(flags),
            Target::Command(_) => None,
        }
    }

    pub fn is_playwright(&self) -> bool {
        self.flags().is_some()
    }

    /// Whether the user gave Playwright MCP this flag.
    pub fn was_given(&self, flag: &str) -> bool {
        self.flags().is_some_and(|flags| flags.has(flag))
    }

    /// What to call upstream in messages.
    pub fn name(&self) -> String {
        match &self.target {
            Target::Playwright(_) => "Playwright MCP".into(),
            Target::Command(words) => format!("`{}`", words[0]),
        }
    }

    /// The flag by which all sessions would share one browser profile, if there is one.
    pub fn shared_profile(&self) -> Option<&'static str> {
        let flags = self.flags().filter(|flags| !flags.is_on("isolated"))?;
        let naming_one = ["user-data-dir", "cdp-endpoint", "endpoint", "extension"];
        naming_one.into_iter().find(|name| flags.is_on(name))
    }

    /// The same, if sessions may not share a browser and so there can be only one.
    pub fn unshared_profile(&self) -> Option<&'static str> {
        // A Playwright server takes a connection for each session.
        self.shared_profile().filter(|flag| *flag != "endpoint" && self.group_size() == 1)
    }

    /// Whether the browser's own context outlives a session, so that no recovery may write to it.
    pub(super) fn borrows_context(&self, attachment: Option<&Attachment>) -> bool {
        match (&self.provider, attachment) {
            (Some(Provider::Cdp(_)), Some(attachment)) => !attachment.is_isolated,
            (Some(Provider::Cdp(_)) | None, None) => self.shared_profile().is_some(),
            // The browser was started or rented for this session.
            _ => false,
        }
    }

    /// How many sessions an entry takes.
    pub(super) fn group_size(&self) -> usize {
        // Traces go to a folder that is fixed when the browser starts.
        let traces = self.flags().is_some_and(|flags| flags.capabilities().contains("devtools"));
        match self.settings.sessions_per_browser {
            _ if traces || self.has_remote_sessions() => 1,
            2.. if self.shared_profile().is_some() => usize::MAX,
            size => size,
        }
    }

    /// Stops the entries that are still running. Sessions should have been ended first.
    pub async fn shut_down(&self) {
        self.pool.shut_down().await;
    }

    /// Fails if upstream would not start with this profile.
    pub fn check(&self, profile: &Profile) -> Result<()> {
        match (self.flags(), &profile.device) {
            (Some(flags), Some(name)) => device::check(name, flags, &self.settings),
            _ => Ok(()),
        }
    }

    /// Whether starting upstream starts a session at a provider.
    pub fn has_remote_sessions(&self) -> bool {
        self.provider.as_ref().is_some_and(Provider::has_sessions)
    }

    pub async fn end_orphans(&self) {
        if let Some(provider) = &self.provider {
            provider.end_orphans().await;
        }
    }

    pub fn output_folder(&self, session_id: &str) -> PathBuf {
        let chosen =
            self.flags().and_then(|flags| std::path::absolute(flags.value("output-dir")?).ok());
        chosen.unwrap_or_else(|| self.paths.output().join(&session_id[..8]))
    }

    pub fn known_tools(&self) -> Option<Arc<str>> {
        self.known_tools.lock().clone()
    }

    pub(super) fn remember_tools(&self, tools: &Arc<str>) {
        if self.known_tools.lock().replace(tools.clone()).as_ref() != Some(tools)
            && let Err(error) = files::replace(&self.tools_file, tools.as_bytes())
        {
            tracing::debug!("the tool list was not cached: {error:#}");
        }
    }

    /// What another server said in its handshake, when it last started.
    pub fn known_handshake(&self) -> Option<serde_json::Value> {
        serde_json::from_slice(&std::fs::read(self.handshake_file()).ok()?).ok()
    }

    pub(super) fn remember_handshake(&self, result: &serde_json::Value) {
        if !self.is_playwright()
            && self.known_handshake().as_ref() != Some(result)
            && let Err(error) =
                files::replace(&self.handshake_file(), result.to_string().as_bytes())
        {
            tracing::debug!("the handshake was not cached: {error:#}");
        }
    }

    fn handshake_file(&self) -> PathBuf {
        self.tools_file.with_extension("handshake")
    }

    /// Finds Node and installs upstream, if that has not been done. Returns their paths.
    pub async fn prepare(&self) -> Result<&(PathBuf, PathBuf)> {
        let find = || async {
            let (node, _) = node::find(&self.paths).await?;
            let installed = Installed::under(&self.paths);
            let chosen = self.settings.cli_path.clone();
            self.claim.get_or_init(|| installed.claim(chosen.as_deref()));
            let Some(cli) = chosen else {
                let cli =
                    install::upstream(&installed, &node, self.settings.install_timeout).await?;
                installed.prune();
                return Ok((node, cli));
            };
            ensure!(
                cli.is_file(),
                "PLAYWRIGHT_MCP_CLI_PATH is {}, which is not a file. Point it at cli.js, or unset it.",
                cli.display()
            );
            Ok((node, cli))
        };
        self.programs.get_or_try_init(find).await
    }
}
