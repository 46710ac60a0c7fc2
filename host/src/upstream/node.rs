//! Finding a Node that is new enough. Desktop apps start us with little or nothing on `PATH`.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::process::Command;

use crate::{config, platform};

const OLDEST_MAJOR: u64 = 20;

pub async fn find() -> Result<PathBuf> {
    let on_path = which::which_all("node").into_iter().flatten();
    let elsewhere = platform::NODE_LOCATIONS.iter().flat_map(|pattern| expand(pattern));
    let mut too_old = String::new();
    for candidate in on_path.chain(elsewhere).collect::<Vec<_>>() {
        match version(&candidate).await {
            Some(version) if version.major >= OLDEST_MAJOR => return Ok(candidate),
            Some(version) if too_old.is_empty() => {
                too_old = format!(" ({} is {version})", candidate.display())
            }
            _ => {}
        }
    }
    bail!(
        "Playwright MCP needs Node.js {OLDEST_MAJOR} or newer, and none was found{too_old}. \
         Install it from https://nodejs.org, or add its folder to PATH in the client's config."
    )
}

/// The files that a location stands for, the newest version first.
fn expand(pattern: &str) -> Vec<PathBuf> {
    let Some((folder, rest)) = pattern.split_once("/*/") else {
        return vec![config::expand_home(pattern.into())];
    };
    let mut versions: Vec<_> =
        config::expand_home(folder.into()).read_dir().into_iter().flatten().flatten().collect();
    versions.sort_by_key(|entry| parse(&entry.file_name().to_string_lossy()));
    versions.iter().rev().map(|entry| entry.path().join(rest)).collect()
}

pub async fn version(node: &Path) -> Option<semver::Version> {
    let mut command = Command::new(node);
    let output = command.arg("--version").stdin(Stdio::null()).kill_on_drop(true).output();
    parse(&String::from_utf8_lossy(
        &tokio::time::timeout(Duration::from_secs(20), output).await.ok()?.ok()?.stdout,
    ))
}

fn parse(version: &str) -> Option<semver::Version> {
    version.trim().trim_start_matches('v').parse().ok()
}
