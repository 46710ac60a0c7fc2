//! The MCP clients that `init` knows, and where each keeps its servers.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use directories::BaseDirs;
use serde_json::Value;

use crate::files;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    #[value(name = "vscode", aliases = ["vs-code", "code"])]
    VsCode,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
}

impl Client {
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::VsCode => "VS Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// The config file for all of this user's projects.
    pub fn user_file(self) -> Result<PathBuf> {
        let folders = BaseDirs::new().context("this user has no home folder; pass --file")?;
        let (home, config) = (folders.home_dir(), folders.config_dir());
        let moved = |variable| std::env::var_os(variable).filter(|folder| !folder.is_empty());
        let or = |variable, usual: PathBuf| moved(variable).map_or(usual, PathBuf::from);
        Ok(match self {
            Self::ClaudeCode => or("CLAUDE_CONFIG_DIR", home.into()).join(".claude.json"),
            Self::ClaudeDesktop => claude_desktop_file(&folders),
            Self::Cursor => home.join(".cursor").join("mcp.json"),
            Self::VsCode => config.join("Code").join("User").join("mcp.json"),
            Self::Codex => or("CODEX_HOME", home.join(".codex")).join("config.toml"),
            Self::Gemini => {
                or("GEMINI_CLI_HOME", home.into()).join(".gemini").join("settings.json")
            }
        })
    }

    pub fn project_file(self) -> Result<&'static Path> {
        Ok(Path::new(match self {
            Self::ClaudeCode => ".mcp.json",
            Self::ClaudeDesktop => {
                bail!("Claude Desktop has no project files. Leave out --project.")
            }
            Self::Cursor => ".cursor/mcp.json",
            Self::VsCode => ".vscode/mcp.json",
            Self::Codex => ".codex/config.toml",
            Self::Gemini => ".gemini/settings.json",
        }))
    }

    /// The keys of each table of servers that applies in `workspace`. A new entry goes in the first.
    pub fn tables(self, config: &Value, workspace: &Path) -> Vec<Vec<String>> {
        let servers = match self {
            Self::VsCode => "servers",
            Self::Codex => "mcp_servers",
            _ => "mcpServers",
        };
        let mut tables = vec![vec![servers.to_owned()]];
        // As in settings.json, where VS Code used to keep them.
        if self == Self::VsCode && config["mcp"].is_object() {
            tables[0].insert(0, "mcp".into());
        }
        if self == Self::ClaudeCode {
            // `claude mcp add` files a server under the project's folder, unless told otherwise.
            let folders = config["projects"].as_object().into_iter().flat_map(|all| all.keys());
            let is_here = |folder: &&String| {
                files::up_to_repository_root(workspace).any(|here| here == Path::new(folder))
            };
            let nearest = folders.filter(is_here).max();
            tables.extend(nearest.map(|at| ["projects", at, servers].map(String::from).into()));
        }
        tables
    }

    /// The keys of an entry's lists of allowed and of denied tools.
    pub fn filter_keys(self) -> Option<[&'static str; 2]> {
        match self {
            Self::Codex => Some(["enabled_tools", "disabled_tools"]),
            Self::Gemini => Some(["includeTools", "excludeTools"]),
            _ => None,
        }
    }

    /// Whether a new entry says `"type": "stdio"`.
    pub fn names_the_transport(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Cursor | Self::VsCode)
    }
}

/// On Windows it may be installed as an MSIX package, which has a `%APPDATA%` of its own. A file
/// there hides the usual one from it, so none is made there while the usual one is in use.
fn claude_desktop_file(folders: &BaseDirs) -> PathBuf {
    let under = |folder: &Path| folder.join("Claude").join("claude_desktop_config.json");
    let packages = folders.data_local_dir().join("Packages").read_dir().into_iter().flatten();
    let packaged = packages
        .flatten()
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| under(&package.path().join("LocalCache").join("Roaming")))
        .max_by_key(|file| file.metadata().and_then(|found| found.modified()).ok());
    let usual = under(folders.config_dir());
    packaged.filter(|file| file.exists() || !usual.exists()).unwrap_or(usual)
}
