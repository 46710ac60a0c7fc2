//! The files that upstream writes for the session.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Answer, or_refuse, reason};
use crate::framing::MAX_MESSAGE_BYTES;
use crate::plugin::bindings::output_files::Host;
use crate::plugin::state::State;

impl Host for State {
    async fn take(&mut self, path: String) -> Answer<String> {
        or_refuse!(self.plugin.grants.require("output-files"));
        let folder = or_refuse!(self.surroundings()).browser.output_folder();
        Ok(tokio::task::spawn_blocking(move || take(&folder, Path::new(&path)))
            .await?
            .map_err(reason))
    }
}

/// Upstream prints a path relative to a workspace that only it knows, and a page can forge one. Its
/// own files are directly in the output folder, so only the last two names of the path are used.
fn take(folder: &Path, printed: &Path) -> Result<String> {
    let file = folder.join(printed.file_name().unwrap_or_default());
    let names_folder = printed
        .parent()
        .and_then(Path::file_name)
        .is_none_or(|name| Some(name) == folder.file_name());
    let found = file.symlink_metadata().ok().filter(|found| names_folder && found.is_file());
    ensure!(found.is_some(), "{} is not in the session's output folder", printed.display());
    ensure!(
        found.is_some_and(|found| found.len() <= MAX_MESSAGE_BYTES as u64),
        "the file is over the limit of 64 MiB"
    );
    let text = String::from_utf8_lossy(&fs_err::read(&file)?).into_owned();
    fs_err::remove_file(&file)?;
    Ok(text)
}
