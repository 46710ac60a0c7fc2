//! Finding a Node that is new enough. Desktop apps start us with little or nothing on `PATH`.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::process::Command;

use crate::config::{self, Paths};
use crate::{files, platform};

const OLDEST_MAJOR: u64 = 20;

/// The one that is found is remembered, for a start with another `PATH`.
pub async fn find(paths: &Paths) -> Result<(PathBuf, semver::Version)> {
    let note = paths.data.join("upstream").join("node-path");
    let remembered = std::fs::read_to_string(&note).ok().map(PathBuf::from);
    let on_path = which::which_all("node").into_iter().flatten();
    let elsewhere = platform::NODE_LOCATIONS.iter().flat_map(|pattern| expand(pattern));
    let mut too_old = String::new();
    for candidate in on_path.chain(remembered.clone()).chain(elsewhere).collect::<Vec<_>>() {
        match version(&candidate).await {
            Some(version) if version.major >= OLDEST_MAJOR => {
                if let Some(path) =
                    candidate.to_str().filter(|_| remembered.as_ref() != Some(&candidate))
                    && let Err(error) = files::replace(&note, path.as_bytes())
                {
                    tracing::debug!("where Node is was not noted: {error:#}");
                }
                return Ok((candidate, version));
            }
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

async fn version(node: &Path) -> Option<semver::Version> {
    let mut command = Command::new(node);
    let output = command.arg("--version").stdin(Stdio::null()).kill_on_drop(true).output();
    parse(&String::from_utf8_lossy(
        &tokio::time::timeout(Duration::from_secs(20), output).await.ok()?.ok()?.stdout,
    ))
}

fn parse(version: &str) -> Option<semver::Version> {
    version.trim().trim_start_matches('v').parse().ok()
}
