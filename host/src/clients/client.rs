//! The MCP clients that `init` knows, and where each keeps its servers and skills.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use directories::BaseDirs;
use serde_json::Value;

use crate::files;

#[derive(Clone, Copy, PartialEq)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    VsCode,
    Codex,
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
        let folders = user_folders()?;
        let (home, config) = (folders.home_dir(), folders.config_dir());
        Ok(match self {
            Self::ClaudeCode => folder_in("CLAUDE_CONFIG_DIR", home.into()).join(".claude.json"),
            Self::ClaudeDesktop => claude_desktop_file(&folders),
            Self::Cursor => home.join(".cursor").join("mcp.json"),
            Self::VsCode => config.join("Code").join("User").join("mcp.json"),
            Self::Codex => folder_in("CODEX_HOME", home.join(".codex")).join("config.toml"),
            Self::Gemini => {
                folder_in("GEMINI_CLI_HOME", home.into()).join(".gemini").join("settings.json")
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

    /// The folder of skills for all of this user's projects.
    pub fn user_skills(self) -> Result<PathBuf> {
        let home = user_folders()?.home_dir().to_owned();
        Ok(match self {
            Self::ClaudeCode => folder_in("CLAUDE_CONFIG_DIR", home.join(".claude")).join("skills"),
            Self::VsCode => home.join(".copilot").join("skills"),
            Self::Gemini => folder_in("GEMINI_CLI_HOME", home).join(self.project_skills()?),
            _ => home.join(self.project_skills()?),
        })
    }

    pub fn project_skills(self) -> Result<PathBuf> {
        let folder = match self {
            Self::ClaudeCode => ".claude",
            Self::ClaudeDesktop => {
                bail!(
                    "Claude Desktop reads no folder of skills. Leave out --skill, to add an MCP entry."
                )
            }
            Self::Cursor => ".cursor",
            Self::VsCode => ".github",
            Self::Codex => ".agents",
            Self::Gemini => ".gemini",
        };
        Ok(Path::new(folder).join("skills"))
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

fn user_folders() -> Result<BaseDirs> {
    BaseDirs::new().context("this user has no home folder; pass --file")
}

/// The folder that a client's variable names, or else the usual one.
fn folder_in(variable: &str, usual: PathBuf) -> PathBuf {
    std::env::var_os(variable).filter(|folder| !folder.is_empty()).map_or(usual, PathBuf::from)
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
