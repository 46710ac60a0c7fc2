//! Setting up an MCP client to use pwproxy: an entry in its config, or a skill for its shell.

mod client;
mod config_file;
mod entry;
mod launch;
mod plan;
mod program;
pub mod skill;
mod surrogates;
mod tool_filter;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use self::client::Client;
pub use self::entry::{Change, Request};
pub use self::program::Program;
use crate::config::Paths;
use crate::{clock, files, text};

/// Which of a client's files to change.
pub enum Scope {
    /// The one for all of this user's projects.
    User,
    Project,
    File(PathBuf),
}

pub enum Outcome {
    Unchanged,
    /// `backup` holds the file as it was, if there was one.
    Written {
        backup: Option<PathBuf>,
    },
}

/// The old file may hold tokens, so its backup is not kept in a project.
fn write(file: &Path, edited: &str, scope: &Scope, paths: &Paths) -> Result<Outcome> {
    if !file.exists() {
        let is_shared = matches!(scope, Scope::Project);
        let create = if is_shared { files::replace_shared } else { files::replace };
        create(file, format!("{}\n", edited.trim()).as_bytes())?;
        return Ok(Outcome::Written { backup: None });
    }
    ensure!(
        !fs_err::metadata(file)?.permissions().readonly(),
        "{} is read-only. --print shows what to add.",
        file.display()
    );
    let (old, name) = (fs_err::read(file)?, file.file_name().unwrap_or_default().display());
    let backup = paths.data.join("backups").join(format!("{}-{name}", clock::now()));
    files::replace(&backup, &old)?;
    files::replace(file, &text::encode_like(&old, edited))?;
    Ok(Outcome::Written { backup: Some(backup) })
}

fn as_text(path: &Path) -> Result<String> {
    let text = path.to_str().map(String::from);
    text.with_context(|| format!("{} is not UTF-8, so no config can name it", path.display()))
}
