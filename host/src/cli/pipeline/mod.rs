//! `pwproxy pipeline`

mod check;
mod init;
mod show;

use std::process::ExitCode;

use anyhow::Result;

pub use self::check::examine;
use super::output;
use crate::app::App;
use crate::pipeline;

/// Write, draw and check pipeline.toml
#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Arguments),
    Show(show::Arguments),
    Check(check::Arguments),
    /// Print the JSON Schema of pipeline.toml, for editors
    Schema,
}

pub async fn run(command: Command, app: &App) -> Result<ExitCode> {
    let loader = app.loader()?;
    match command {
        Command::Init(arguments) => init::run(arguments, &loader)?,
        Command::Show(arguments) => show::run(arguments, &loader).await?,
        Command::Check(arguments) => return check::run(arguments, &loader).await,
        Command::Schema => output::json(&pipeline::schema(&loader)?),
    }
    Ok(ExitCode::SUCCESS)
}
