//! Settings, resolved once: flag, environment, `.env`, the user's config file, default.

mod dotenv;
mod named_secrets;
mod names;
mod paths;
mod sources;
pub mod toml_file;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use tracing::level_filters::LevelFilter;

pub use self::dotenv::read_dotenv;
pub use self::names::{model_variables, private_variables};
pub use self::paths::Paths;
pub use self::sources::{Sources, expand_home};
use crate::secrets::NamedSecret;

/// Checked settings. docs/configuration.md describes each.
pub struct Settings {
    pub paths: Paths,
    /// The working directory, which names the project that a session belongs to.
    pub workspace: PathBuf,
    pub database: PathBuf,
    pub pipeline: Option<PathBuf>,
    /// Globs of the only tools that a client may use, and of those that it may not.
    pub allow_tools: Option<Vec<String>>,
    pub hide_tools: Vec<String>,
    pub log_level: LevelFilter,
    pub base_url: Option<String>,
    pub call_timeout: Duration,
    pub background_idle_timeout: Duration,
    pub upstream: UpstreamSettings,
    pub sessions: SessionSettings,
    pub retention: Retention,
    pub secrets: BTreeMap<String, NamedSecret>,
    /// Everything as it was given, for the settings that only one command reads.
    pub sources: Sources,
}

#[derive(Clone)]
pub struct UpstreamSettings {
    pub cli_path: Option<PathBuf>,
    pub browser: Option<String>,
    pub headless: Option<bool>,
    pub health_check_interval: Duration,
    pub max_restarts: usize,
    pub restart_window: Duration,
    pub shutdown_timeout: Duration,
    pub install_timeout: Duration,
    pub sessions_per_browser: usize,
    pub warms_browser: bool,
    pub unused_browser_timeout: Duration,
}

impl UpstreamSettings {
    /// For a session's context. It is generous, since a browser that misses it is stopped for all.
    pub fn closing_timeout(&self) -> Duration {
        2 * self.shutdown_timeout
    }
}

#[derive(Clone, Copy)]
pub struct SessionSettings {
    pub snapshot_interval: Duration,
    pub max_age: Duration,
    pub auto_rehydrate: bool,
    pub idle_timeout: Duration,
    pub max_live: usize,
    pub max_open: usize,
}

#[derive(Clone, Copy)]
pub struct Retention {
    pub max_age: Duration,
    pub max_bytes: u64,
    pub checkpoints_per_session: usize,
}

impl Settings {
    /// `flags` holds the settings that were given on the command line, by name.
    pub fn resolve(flags: &[(&str, Option<String>)]) -> Result<Self> {
        Self::resolve_in(std::env::current_dir().ok(), flags)
    }

    pub fn resolve_in(
        workspace: Option<PathBuf>,
        flags: &[(&str, Option<String>)],
    ) -> Result<Self> {
        let paths = Paths::find()?;
        let workspace = workspace.unwrap_or_else(|| paths.data.clone());
        let sources = Sources::read(flags, &workspace.join(".env"), &paths.config_file())?;
        let days = sources.count("RETENTION_DAYS", 7)? as u64;
        Ok(Self {
            database: sources.path("DATABASE_PATH").unwrap_or_else(|| paths.data.join("proxy.db")),
            pipeline: sources.path("PIPELINE"),
            allow_tools: sources.parse("ALLOW_TOOLS", tool_globs)?,
            hide_tools: sources.parse("HIDE_TOOLS", tool_globs)?.unwrap_or_default(),
            log_level: sources.parse("LOG_LEVEL", log_level)?.unwrap_or(LevelFilter::INFO),
            base_url: sources.parse("BASE_URL", web_address)?,
            call_timeout: sources.seconds("MCP_TIMEOUT_SECONDS", 55)?,
            background_idle_timeout: sources.seconds("BACKGROUND_IDLE_TIMEOUT", 1_800)?,
            upstream: UpstreamSettings {
                cli_path: sources.path("PLAYWRIGHT_MCP_CLI_PATH"),
                browser: sources.parse("PLAYWRIGHT_BROWSER", browser_name)?,
                headless: sources.switch("PLAYWRIGHT_HEADLESS")?,
                health_check_interval: sources.seconds("HEALTH_CHECK_INTERVAL", 30)?,
                max_restarts: sources
                    .parse("MAX_RESTART_ATTEMPTS", sources::whole_number)?
                    .unwrap_or(5),
                restart_window: sources.seconds("RESTART_WINDOW", 60)?,
                shutdown_timeout: sources.seconds("SHUTDOWN_TIMEOUT", 5)?,
                install_timeout: sources.seconds("INSTALL_TIMEOUT", 300)?,
                sessions_per_browser: sources.count("SESSIONS_PER_BROWSER", 8)?,
                warms_browser: sources.switch("WARM_BROWSER")?.unwrap_or(true),
                unused_browser_timeout: sources.seconds("UNUSED_BROWSER_TIMEOUT", 300)?,
            },
            sessions: SessionSettings {
                snapshot_interval: sources.seconds("SESSION_SNAPSHOT_INTERVAL", 30)?,
                max_age: sources.seconds("MAX_SESSION_AGE", 86_400)?,
                auto_rehydrate: sources.switch("AUTO_REHYDRATE")?.unwrap_or(false),
                idle_timeout: sources.seconds("SESSION_IDLE_TIMEOUT", 1_800)?,
                max_live: sources.count("MAX_LIVE_SESSIONS", 8)?,
                max_open: sources.count("MAX_SESSIONS", 200)?,
            },
            retention: Retention {
                max_age: Duration::from_secs(days * 86_400),
                max_bytes: (sources.count("RETENTION_MB", 500)? as u64) << 20,
                checkpoints_per_session: sources.count("MAX_SESSION_SNAPSHOTS", 10)?,
            },
            secrets: named_secrets::read(sources.config_file())?,
            paths,
            workspace,
            sources,
        })
    }

    /// Each setting and secret that was given, as text.
    pub fn given(&self) -> BTreeMap<String, String> {
        let secrets = named_secrets::read(self.sources.config_file()).unwrap_or_default();
        let secrets = secrets
            .into_iter()
            .map(|(name, it)| (format!("secrets.{name}"), format!("{:?}", (it.value, it.origins))));
        self.sources.all().map(|(name, value)| (name.into(), value.into())).chain(secrets).collect()
    }
}

fn log_level(text: &str) -> Result<LevelFilter, &'static str> {
    match text.to_lowercase().as_str() {
        "warning" => Ok(LevelFilter::WARN),
        "critical" => Ok(LevelFilter::ERROR),
        other => other.parse().map_err(|_| "one of off, error, warn, info and debug"),
    }
}

/// One that no tool could match would turn nothing off, and so is an error.
fn tool_globs(text: &str) -> Result<Vec<String>, &'static str> {
    let globs = text.split([',', ' ']).filter(|glob| !glob.is_empty());
    let is_glob = |glob: &str| !glob.contains(['[', ']', '{', '}', '"', '\'', ';']);
    let globs = globs.map(|glob| is_glob(glob).then(|| glob.to_owned()));
    globs.collect::<Option<_>>().ok_or("names of tools, with * and ?, and commas between them")
}

pub fn web_address(text: &str) -> Result<String, &'static str> {
    match url::Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(text.into()),
        _ => Err("an address that starts with http:// or https://"),
    }
}

pub fn browser_name(text: &str) -> Result<String, &'static str> {
    let name = text.to_lowercase();
    let (family, channel) = match name.rsplit_once('-') {
        Some(parts) if name != "moz-firefox" => parts,
        _ => (name.as_str(), ""),
    };
    match (family, channel) {
        ("edge", "") => Ok("msedge".into()),
        ("chrome" | "msedge", "" | "beta" | "dev" | "canary")
        | ("moz-firefox", "" | "beta" | "nightly")
        | ("chromium" | "firefox" | "webkit", "") => Ok(name),
        _ => Err("one of chrome, chromium, msedge, firefox and webkit"),
    }
}
