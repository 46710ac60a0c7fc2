//! `pwproxy plugins`

mod add;
mod build;
mod capabilities;
mod commit;
mod inspect;
mod list;
mod new;
mod pack;
mod review;
mod summary;
mod switch;
mod test;
mod trust;
mod update;

use anyhow::Result;

pub use self::summary::Summary;
use crate::app::App;

/// Add, inspect and write interceptors
#[derive(clap::Subcommand)]
pub enum Command {
    Add(add::Arguments),
    List(list::Arguments),
    Inspect(inspect::Arguments),
    /// Take plugins out of the pipeline file
    Remove {
        /// As `plugins list` shows them
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
    /// Put disabled plugins back in the chain
    Enable {
        /// As `plugins list` shows them
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
        /// Do not ask about a plugin that is not approved yet
        #[arg(long, short)]
        yes: bool,
    },
    /// Leave plugins out of the chain, and keep their entries
    Disable {
        /// As `plugins list` shows them
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
    Update(update::Arguments),
    Trust(trust::Arguments),
    New(new::Arguments),
    Build(build::Arguments),
    Test(test::Arguments),
    Pack(pack::Arguments),
}

pub async fn run(command: Command, app: &App) -> Result<()> {
    match command {
        Command::Add(arguments) => add::run(arguments, &*app.loader()?).await,
        Command::List(arguments) => list::run(arguments, &*app.loader()?),
        Command::Inspect(arguments) => inspect::run(arguments, &*app.loader()?).await,
        Command::Remove { ids } => switch::remove(&ids, &*app.loader()?).await,
        Command::Enable { ids, yes } => switch::set_enabled(&ids, true, yes, &*app.loader()?).await,
        Command::Disable { ids } => switch::set_enabled(&ids, false, false, &*app.loader()?).await,
        Command::Update(arguments) => update::run(arguments, &*app.loader()?).await,
        Command::Trust(arguments) => trust::run(arguments, &*app.loader()?).await,
        Command::New(arguments) => new::run(arguments),
        Command::Build(arguments) => build::run(arguments),
        Command::Test(arguments) => test::run(arguments, app).await,
        Command::Pack(arguments) => pack::run(arguments),
    }
}
