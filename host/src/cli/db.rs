//! `pwproxy db`

use std::path::PathBuf;

use anyhow::Result;

use super::output::{say, thousands};
use crate::app::App;
use crate::session;

/// Look after the database
#[derive(clap::Subcommand)]
pub enum Command {
    /// Give free space back to the disk
    Vacuum,
    /// Delete what is past PWPROXY_RETENTION_DAYS or PWPROXY_RETENTION_MB, as a running proxy does
    Prune,
    /// Write a consistent copy, even while proxies are running
    Backup {
        /// A file that does not exist yet
        file: PathBuf,
    },
}

pub async fn run(command: Command, app: &App) -> Result<()> {
    let directory = app.directory().await?;
    match command {
        Command::Vacuum => directory.store.vacuum().await?,
        Command::Prune => {
            let (sessions, rows) = session::prune(&app.settings, &directory).await?;
            say(format!("Deleted {sessions} sessions and {rows} rows of history."));
        }
        Command::Backup { file } => {
            directory.store.backup(file.clone()).await?;
            let key = app.settings.paths.key_file();
            say(format!(
                "Wrote {}. Its checkpoints and logins need the key in {}.",
                file.display(),
                key.display()
            ));
        }
    }
    let kilobytes = directory.store.size().await? >> 10;
    say(format!(
        "{} holds {} KiB.",
        app.settings.database.display(),
        thousands(kilobytes.cast_signed())
    ));
    Ok(())
}
