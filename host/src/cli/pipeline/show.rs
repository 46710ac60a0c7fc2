//! `pwproxy pipeline show`

use anyhow::Result;
use serde_json::json;

use crate::cli::output::{self, say, warn};
use crate::cli::plugins::Summary;
use crate::pipeline::{self, Depth, Loader, Origin, Survey};

/// Draw the chain that a proxy would run here, and say where it comes from
#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments, loader: &Loader) -> Result<()> {
    let (origin, passed_over) = loader.choose()?;
    let survey = Survey::read(loader, origin.clone())?;
    let report = pipeline::check(loader, &survey, Depth::Read).await;
    let errors = report.problems.iter().chain(&report.unapproved);
    let errors: Vec<_> = errors.map(|error| format!("{error:#}")).collect();
    let (chain, disabled): (Vec<_>, Vec<_>) =
        Summary::all(loader, &survey).into_iter().partition(|plugin| plugin.enabled);
    let (kind, how) = match origin {
        Origin::Named(_) => ("named", " (named by --pipeline or PWPROXY_PIPELINE)"),
        Origin::Found(_) => ("project", " (found in the project, and approved)"),
        Origin::User(_) => ("user", " (in your config folder)"),
        Origin::Embedded => ("default", ". `pwproxy pipeline init` writes it out for editing"),
    };
    if arguments.json {
        output::json(&json!({
            "origin": kind,
            "file": origin.path(),
            "not_approved": passed_over.as_ref().and_then(Origin::path),
            "chain": chain,
            "errors": errors,
        }));
        return Ok(());
    }
    if let Some(found) = passed_over {
        say(found.not_approved());
    }
    say(format!("The chain is from {origin}{how}.\n"));
    draw(&chain, if loader.fronts_browser { "Playwright MCP" } else { "the server" });
    if !disabled.is_empty() {
        let ids: Vec<_> = disabled.iter().map(|plugin| plugin.id.as_str()).collect();
        say(format!("\nDisabled: {}", ids.join(", ")));
    }
    errors.iter().for_each(warn);
    if !errors.is_empty() {
        warn(
            "until that is fixed, a new proxy refuses calls and a running one keeps its last good chain.",
        );
    }
    Ok(())
}

fn draw(chain: &[Summary], upstream: &str) {
    let width = chain.iter().map(|plugin| plugin.id.len()).max().unwrap_or_default();
    say("client");
    for plugin in chain {
        let about = plugin.description.as_deref().unwrap_or_default();
        say(format!("  ↓ {:width$}  {about}", plugin.id).trim_end());
        for (key, value) in plugin.settings() {
            say(format!("  │ {:width$}    {key}: {value}", ""));
        }
    }
    say(upstream);
}
