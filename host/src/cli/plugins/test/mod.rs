//! `pwproxy plugins test`: stored calls go through a pipeline again, with history for a browser.

mod print;

use anyhow::{Result, ensure};

use crate::app::App;
use crate::cli::output::{self, warn};
use crate::cli::sessions::full_id;
use crate::pipeline::Approval;
use crate::replay::{Replay, recording};
use crate::store::Store;

/// Replay stored history through a pipeline, with no browser, and show what it would change
#[derive(clap::Args)]
pub struct Arguments {
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,

    /// How many of the newest calls to replay
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    limit: u32,

    /// Also run plugins that are granted `http:`. Their requests are really sent
    #[arg(long)]
    network: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments, app: &App) -> Result<()> {
    let loader = app.loader()?;
    let (origin, passed_over) = loader.choose()?;
    if let Some(file) = passed_over {
        warn(format!("{file} is not approved, so it is not used. `--pipeline` can name it."));
    }
    // Trying a file out is not yet a decision to trust it.
    let approval = if origin.is_users_choice() { Approval::Deferred } else { Approval::Required };
    let file = loader.read(&origin)?;
    let pipeline = loader.load(&origin, &file, approval).await?;

    let directory = app.directory().await?;
    let session_id = full_id(&directory, arguments.session).await?;
    let recordings = recording::read(&directory.store, session_id, arguments.limit).await?;
    ensure!(
        !recordings.is_empty(),
        "there are no stored calls to replay. Use the proxy first, or run `pwproxy demo`."
    );

    let (tools, scratch) = (app.launcher.known_tools(), Store::in_memory(&app.settings));
    let mut replay = Replay::new(&loader, &pipeline, tools, app.secrets.clone(), scratch);
    for (entry, plugin) in file.entries.iter().filter(|it| it.is_enabled()).zip(&pipeline.plugins) {
        let has = |all: &[String], kind| all.iter().any(|capability| capability.starts_with(kind));
        if plugin.built_in && has(&plugin.manifest().capabilities, "browser:") {
            replay.leave_out(plugin, "needs a browser");
        } else if !arguments.network && has(&entry.allow, "http:") {
            replay.leave_out(plugin, "needs --network");
        } else {
            plugin.validate().await.map_err(|error| file.error(entry, &["config"], error))?;
        }
    }
    for recording in &recordings {
        replay.run(recording, &directory.store).await?;
    }
    let report = replay.finish();
    if arguments.json {
        output::json(&report);
    } else {
        print::report(&report);
    }
    Ok(())
}
