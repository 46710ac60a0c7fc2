//! Installing the pinned Playwright MCP, once, and the side channel's files.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::ProgressBar;
use tokio::process::Command;
use tokio::time::{Instant, timeout_at};

use super::installed::Installed;
use super::pinned::PINNED;
use crate::platform::{self, ProcessTree};
use crate::{embedded, files, text};

const CLI: &str = "node_modules/@playwright/mcp/cli.js";
const CORE: &str = "node_modules/playwright-core/lib/coreBundle.js";

/// The path of upstream's `cli.js`. Only the first use needs the network.
pub async fn upstream(installed: &Installed, node: &Path, limit: Duration) -> Result<PathBuf> {
    let folder = installed.folder(PINNED.version);
    let is_whole = |folder: &Path| [CLI, CORE].iter().all(|file| folder.join(file).is_file());
    if is_whole(&folder) {
        return Ok(folder.join(CLI));
    }
    let deadline = Instant::now() + limit;
    let too_late = |cause: &str| {
        anyhow!(
            "@playwright/mcp was not installed within {}: {cause} On a slow network, raise \
             PWPROXY_INSTALL_TIMEOUT.",
            humantime::format_duration(limit)
        )
    };
    let lock = installed
        .open_install_lock()
        .map_err(|error| anyhow!("{error}. Set PWPROXY_HOME to a folder that you can write to."))?;
    while let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
        if Instant::now() >= deadline {
            return Err(too_late(
                "another pwproxy is installing it, and its npm has not finished. \
                 Check the network, or end that pwproxy, and try again.",
            ));
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    if !is_whole(&folder) {
        // It is moved into place only when whole, so an interrupted install is simply done again.
        let staging = installed.staging();
        for leftover in [&staging, &folder].into_iter().filter(|path| path.exists()) {
            fs_err::remove_dir_all(leftover)?;
        }
        platform::create_private_folder(&staging)?;
        timeout_at(deadline, run_npm(node, &staging)).await.map_err(|_| {
            too_late(
                "npm did not finish, and was stopped. Check the network, and the registry and \
                 proxy in `npm config list`.",
            )
        })??;
        ensure!(
            is_whole(&staging),
            "npm did not install all of @playwright/mcp; check `npm config list`"
        );
        fs_err::rename(&staging, &folder)?;
    }
    Ok(folder.join(CLI))
}

async fn run_npm(node: &Path, folder: &Path) -> Result<()> {
    let package = format!("@playwright/mcp@{}", PINNED.version);
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths(
        [files::folder_of(node).into()].into_iter().chain(std::env::split_paths(&inherited)),
    )?;
    let fix =
        format!("Or install {package} yourself, and set PLAYWRIGHT_MCP_CLI_PATH to its cli.js.");
    let npm = which::which_in("npm", Some(&path), folder)
        .ok()
        .with_context(|| format!("npm was not found. Install it. {fix}"))?;

    let message = format!("Installing {package} (once)");
    tracing::info!("{message}");
    let spinner = ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(100));

    fs_err::write(folder.join("package.json"), r#"{"private":true}"#)?;
    let mut command = Command::new(npm);
    command.args([
        "install",
        "--save-exact",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
        "--no-update-notifier",
        &package,
    ]);
    command
        .current_dir(folder)
        .env("PATH", path)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let (child, _tree) = ProcessTree::spawn(&mut command, None).context("npm cannot be started")?;
    let output = child.wait_with_output().await?;
    spinner.finish_and_clear();
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "npm could not install {package}. Check the network. {fix}\n{}",
        text::clip(&said, 1_000)
    );
    tracing::info!("Installed {package}");
    Ok(())
}

/// Writes the Node side's files into an entry's own folder, and returns the one to run.
pub fn entry(scratch: &Path) -> Result<PathBuf> {
    let main = |folder: PathBuf| folder.join("entry").join("main.js");
    if let Some(folder) = embedded::replacement("side-channel") {
        return Ok(main(folder));
    }
    let folder = scratch.join("side-channel");
    for (name, bytes) in embedded::SIDE_CHANNEL {
        let file = folder.join(name);
        platform::create_private_folder(files::folder_of(&file))?;
        fs_err::write(file, bytes)?;
    }
    fs_err::write(folder.join("package.json"), r#"{"type":"commonjs"}"#)?;
    Ok(main(folder))
}
