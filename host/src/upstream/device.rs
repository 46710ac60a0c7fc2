//! The devices that can be emulated. Upstream's answer to any other is to end with a stack trace.

use anyhow::{Context, Result, ensure};
use semver::Version;
use serde::Deserialize;

use super::Flags;
use super::pinned::PINNED;
use crate::config::UpstreamSettings;
use crate::{files, text};

/// Checks the device that all sessions start with.
pub fn check_flags(flags: &Flags, settings: &UpstreamSettings) -> Result<()> {
    // `init` may be given `${input:device}` and its like, which a client fills in.
    let Some(name) = flags.value("device").filter(|name| !name.contains("${")) else {
        return Ok(());
    };
    check_name(&name, settings)
        .with_context(|| format!("{} cannot be used", flags.as_written("device")))
}

/// Checks the device of one session.
pub fn check(name: &str, flags: &Flags, settings: &UpstreamSettings) -> Result<()> {
    ensure!(
        !flags.is_given("cdp-endpoint"),
        "Playwright MCP cannot emulate a device with --cdp-endpoint. Leave out `device`."
    );
    check_name(name, settings)
}

fn check_name(name: &str, settings: &UpstreamSettings) -> Result<()> {
    ensure!(
        PINNED.devices.contains(&name) || is_newer_than_pinned(settings).unwrap_or(false),
        "There is no device {:?}.{} Devices have Playwright's names, such as \"iPhone 15\", \
         \"Pixel 7\" and \"Desktop Chrome\".",
        text::clip(name, 60),
        text::did_you_mean(name, PINNED.devices.iter().copied())
    );
    Ok(())
}

/// A newer upstream has newer devices, so it is left to judge.
fn is_newer_than_pinned(settings: &UpstreamSettings) -> Option<bool> {
    #[derive(Deserialize)]
    struct Package {
        version: String,
    }
    let cli = files::real_path(settings.cli_path.as_ref()?);
    let package = std::fs::read(cli.with_file_name("package.json")).ok()?;
    let Package { version } = serde_json::from_slice(&package).ok()?;
    Some(Version::parse(&version).ok()? > Version::parse(PINNED.version).ok()?)
}
