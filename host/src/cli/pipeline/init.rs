//! `pwproxy pipeline init`

use anyhow::{Result, ensure};

use crate::cli::output::say;
use crate::editing::{new_file_text, write_schema};
use crate::files;
use crate::pipeline::trust::Trust;
use crate::pipeline::{FILE_NAME, Loader, Origin};

/// Write the commented default to ./pipeline.toml, and approve it
#[derive(clap::Args)]
pub struct Arguments {
    /// Write it to your config folder, for every project that has none of its own
    #[arg(long, conflicts_with = "pipeline")]
    user: bool,

    /// Replace a file that is there
    #[arg(long)]
    force: bool,
}

pub fn run(Arguments { user, force }: Arguments, loader: &Loader) -> Result<()> {
    let settings = &loader.settings;
    let path = match &settings.pipeline {
        _ if user => Origin::user_file(settings),
        Some(named) => named.clone(),
        None => settings.workspace.join(FILE_NAME),
    };
    ensure!(
        force || path.symlink_metadata().is_err(),
        "{} is there already. `pwproxy plugins trust` approves it as it is, and --force replaces it.",
        path.display()
    );
    write_schema(loader, &path)?;
    // The approval comes last, or a proxy could run the file that is being replaced.
    files::replace_shared(&path, new_file_text(loader, &path).as_bytes())?;
    Trust::change(&settings.paths, |trust| trust.approve(&path, &[]))?;
    say(format!("Wrote and approved {}. A running proxy follows each save.", path.display()));
    Ok(())
}
