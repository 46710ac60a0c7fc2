//! `pwproxy plugins`

mod pack;

use anyhow::Result;

use crate::app::App;

/// Add, inspect and write interceptors
#[derive(clap::Subcommand)]
pub enum Command {
    Pack(pack::Arguments),
}

pub async fn run(command: Command, _app: &App) -> Result<()> {
    match command {
        Command::Pack(arguments) => pack::run(arguments),
    }
}
