//! The command line and environment that upstream is started with.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;
use serde_json::json;
use tokio::process::Command;

use super::provider::Lease;
use super::{Attachment, Flags, Launcher, Profile, Target, browser, install};
use crate::{config, files, platform};

impl Launcher {
    /// `scratch` is a folder that goes when the child does.
    pub(super) async fn command(
        &self,
        profile: &Profile,
        attachment: Option<&Attachment>,
        output: &Path,
        scratch: &Path,
    ) -> Result<(Command, Option<Lease>)> {
        let flags = match &self.target {
            Target::Playwright(flags) => flags,
            Target::Command(words) => return Ok((other_server(words), None)),
        };
        let (node, cli) = self.prepare().await?;
        platform::create_private_folder(files::folder_of(output))?;
        let mut flags = self.with_defaults(flags.clone(), profile);
        let side_channel = install::side_channel(scratch)?.display().to_string();
        flags.set("init-page", [side_channel].into_iter().chain(flags.values("init-page")));
        flags.set("output-dir", [output.display().to_string()]);
        let mut lease = None;
        let browser = match (attachment, &self.provider) {
            (Some(Attachment { cdp_url, is_isolated }), _) => {
                flags.remove("isolated");
                Some(json!({ "cdpEndpoint": cdp_url, "isolated": is_isolated }))
            }
            (None, Some(provider)) => {
                Some(lease.insert(provider.lease(&self.secrets).await?).browser_config.clone())
            }
            (None, None) => None,
        };
        // A browser's address goes in a private file, since anyone can read a command line.
        if browser.is_some() || flags.config_file.needs_a_copy {
            let (file, config) = (scratch.join("config.json"), flags.config_file.with(browser));
            files::replace(&file, config.to_string().as_bytes())?;
            flags.set("config", [file.display().to_string()]);
        }
        let mut command = browser_command(node, scratch);
        command.arg(cli).args(flags.arguments());
        withhold(&mut command, self.secrets.variables());
        if attachment.is_some() {
            withhold(&mut command, config::model_variables());
        }
        Ok((command, lease))
    }

    pub(super) fn with_defaults(&self, mut flags: Flags, profile: &Profile) -> Flags {
        if self.shared_profile().is_none() {
            flags.set("isolated", []);
        }
        if *profile != Profile::default() {
            ["device", "mobile", "viewport-size"].into_iter().for_each(|name| flags.remove(name));
            profile.device.iter().for_each(|device| flags.set("device", [device.clone()]));
            profile
                .viewport
                .iter()
                .for_each(|viewport| flags.set("viewport-size", [viewport.clone()]));
        }
        if self.provider.is_some() || flags.names_a_browser() {
            return flags;
        }
        if !flags.has("headless")
            && (self.settings.headless == Some(true) || !platform::has_display())
        {
            flags.set("headless", []);
        }
        if !flags.has("sandbox") && !flags.has("no-sandbox") {
            flags.set(if platform::is_root() { "no-sandbox" } else { "sandbox" }, []);
        }
        if !flags.has("executable-path") {
            let wanted = flags.value("browser").or_else(|| self.settings.browser.clone());
            match browser::find(wanted.as_deref()) {
                Some((_, program)) => flags.set("executable-path", [program.display().to_string()]),
                // Playwright may have downloaded one, and if not it says how to.
                None => flags.set("browser", [wanted.unwrap_or_else(|| "chromium".into())]),
            }
        }
        flags
    }
}

fn other_server(words: &[String]) -> Command {
    // Only a lookup finds `npx.cmd` and its like on Windows.
    let mut command =
        Command::new(which::which(&words[0]).unwrap_or_else(|_| words[0].clone().into()));
    command.args(&words[1..]);
    withhold(&mut command, config::private_variables());
    command
}

/// A browser, or what starts one. Its profile goes to `scratch`, so no cookie outlives a killed child.
pub fn browser_command(program: impl AsRef<OsStr>, scratch: &Path) -> Command {
    let mut command = Command::new(program);
    command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, scratch)));
    withhold(&mut command, config::private_variables());
    command
}

pub fn withhold(command: &mut Command, variables: impl IntoIterator<Item = impl AsRef<OsStr>>) {
    for name in variables {
        command.env_remove(name);
    }
}
