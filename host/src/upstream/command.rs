//! The command line and environment that upstream is started with.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;
use tokio::process::Command;

use super::{Flags, Launcher, Profile, browser, install};
use crate::{config, files, platform};

impl Launcher {
    /// Runs our Node entry, to listen on `socket`. `scratch` is a folder that goes when it does.
    pub(super) async fn entry_command(
        &self,
        is_attached: bool,
        socket: &Path,
        scratch: &Path,
    ) -> Result<Command> {
        let (node, cli) = self.prepare().await?;
        let mut command = browser_command(node, scratch);
        command.arg(install::entry(scratch)?).arg(cli).arg(socket);
        withhold(&mut command, self.secrets.variables());
        if is_attached {
            withhold(&mut command, config::model_variables());
        }
        Ok(command)
    }

    /// Playwright MCP's flags for one session, in the entry whose folder is `scratch`.
    pub(super) fn session_flags(
        &self,
        flags: &Flags,
        profile: &Profile,
        output: &Path,
        scratch: &Path,
    ) -> Result<Vec<String>> {
        platform::create_private_folder(files::folder_of(output))?;
        let mut flags = self.with_defaults(flags.clone(), profile);
        flags.set("output-dir", [output.display().to_string()]);
        if let Some(config) = flags.config_file.copy_for_upstream() {
            let file = scratch.join("config.json");
            files::replace(&file, config.as_bytes())?;
            flags.set("config", [file.display().to_string()]);
        }
        Ok(flags.arguments())
    }

    pub fn with_defaults(&self, mut flags: Flags, profile: &Profile) -> Flags {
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

pub fn other_server(words: &[String]) -> Command {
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
