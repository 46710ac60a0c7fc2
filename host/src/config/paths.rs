//! Where pwproxy keeps its files: the user's folders, or all under `PWPROXY_HOME`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use directories::ProjectDirs;

#[derive(Clone)]
pub struct Paths {
    pub config: PathBuf,
    pub data: PathBuf,
    pub cache: PathBuf,
}

impl Paths {
    /// `PWPROXY_HOME`, if it is set.
    pub fn chosen_home() -> Result<Option<PathBuf>> {
        let home = ["PWPROXY_HOME", "PLAYWRIGHT_PROXY_HOME"]
            .into_iter()
            .filter_map(std::env::var_os)
            .find(|home| !home.is_empty());
        Ok(home.map(|home| std::path::absolute(super::expand_home(home.into()))).transpose()?)
    }

    pub fn find() -> Result<Self> {
        if let Some(home) = Self::chosen_home()? {
            return Ok(Self { config: home.clone(), cache: home.join("cache"), data: home });
        }
        let folders = ProjectDirs::from("", "", "pwproxy").context(
            "this user has no home folder; set PWPROXY_HOME to a folder for pwproxy's files",
        )?;
        Ok(Self {
            config: folders.config_dir().into(),
            data: folders.data_local_dir().into(),
            cache: folders.cache_dir().into(),
        })
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn log_file(&self) -> PathBuf {
        self.data.join("logs").join("pwproxy.log")
    }

    /// The key that checkpoints are encrypted with. It stays out of the database and its backups.
    pub fn key_file(&self) -> PathBuf {
        self.config.join("checkpoint.key")
    }

    /// The bearer token of `pwproxy serve`, unless the user gives one.
    pub fn token_file(&self) -> PathBuf {
        self.config.join("token")
    }

    pub fn compiled_plugins(&self) -> PathBuf {
        self.cache.join("compiled")
    }

    /// What each upstream offered when it last ran.
    pub fn tool_lists(&self) -> PathBuf {
        self.cache.join("tools")
    }

    /// Screenshots and downloads, in a folder per session.
    pub fn output(&self) -> PathBuf {
        self.data.join("output")
    }
}
