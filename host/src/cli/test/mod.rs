//! `pwproxy test`

mod run;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::output::{self, say, table};
use super::with_proxy;
use crate::app::App;
use crate::files;
use crate::scenarios::{ENDING, Source, file_stem, plugin};

/// Replay saved scenarios, or write them out as files or Playwright tests
#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Arguments),
    /// List the saved scenarios
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a saved scenario as NAME.scenario.toml, to commit
    Write(Output),
    /// Write a scenario as NAME.spec.ts, a test for @playwright/test
    Export(Output),
}

#[derive(clap::Args)]
pub struct Output {
    /// A saved scenario's name, or a scenario file
    scenario: String,

    /// The file or folder to write to; - for standard output
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,

    /// Replace a file that is there and differs
    #[arg(long)]
    force: bool,
}

pub async fn run(command: Command, app: &App) -> Result<ExitCode> {
    match command {
        Command::Run(arguments) => return run::run(arguments, app).await,
        Command::List { json } => list(json, app).await?,
        Command::Write(output) => write(output, "toml", ENDING, app).await?,
        Command::Export(output) => write(output, "playwright", ".spec.ts", app).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn list(as_json: bool, app: &App) -> Result<()> {
    let asked = async |sessions: &_| plugin::library(sessions, json!({})).await;
    let scenarios = with_proxy(app, asked).await?.scenarios;
    if as_json {
        output::json(&scenarios);
    } else if scenarios.is_empty() {
        say("No scenario is saved. An agent saves one with browser_save_test.");
    } else {
        let row = |it: plugin::Summary| {
            let parameters: Vec<_> = it.parameters.iter().map(|it| it.name.as_str()).collect();
            let about = it.problem.unwrap_or(it.description);
            [it.name, it.steps.to_string(), parameters.join(", "), it.tags.join(", "), about]
        };
        table(
            ["NAME", "STEPS ", "PARAMETERS", "TAGS", "DESCRIPTION"],
            scenarios.into_iter().map(row),
        );
    }
    Ok(())
}

async fn write(asked: Output, format: &str, ending: &str, app: &App) -> Result<()> {
    let source = Source::of(&asked.scenario)?;
    let mut arguments = source.arguments()?;
    arguments["format"] = format.into();
    let shown = with_proxy(app, async |sessions| plugin::library(sessions, arguments).await).await;
    let (summary, text) = shown.and_then(plugin::Shown::only).context(source)?;

    let default_name = format!("{}{ending}", file_stem(&summary.name));
    let path = match asked.output {
        Some(path) if path == Path::new("-") => {
            let _ = std::io::stdout().write_all(text.as_bytes());
            return Ok(());
        }
        Some(path) if path.is_dir() || path.to_string_lossy().ends_with('/') => {
            path.join(default_name)
        }
        path => path.unwrap_or(default_name.into()),
    };
    let would_lose_text = std::fs::read(&path).is_ok_and(|old| old != text.as_bytes());
    ensure!(
        asked.force || !would_lose_text,
        "{} is there already, and differs. Add --force to replace it.",
        path.display()
    );
    files::replace_shared(&path, text.as_bytes())?;
    say(format!("Wrote {}", path.display()));
    Ok(())
}
