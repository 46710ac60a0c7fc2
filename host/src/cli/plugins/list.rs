//! `pwproxy plugins list`

use anyhow::Result;

use super::Summary;
use crate::cli::output::{self, say, table, warn};
use crate::embedded;
use crate::pipeline::{Loader, Origin, Survey};

/// List the plugins in the pipeline file, outermost first
#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments, loader: &Loader) -> Result<()> {
    let survey = Survey::read(loader, Origin::locate(&loader.settings))?;
    let plugins = Summary::all(loader, &survey);
    if !survey.is_approved() {
        warn(survey.origin.not_approved());
    }
    if arguments.json {
        output::json(&plugins);
        return Ok(());
    }
    let row = |plugin: &Summary| {
        [
            plugin.id.clone(),
            plugin.version.clone().unwrap_or_default(),
            format!("{}{}", plugin.status, if plugin.enabled { "" } else { ", disabled" }),
            plugin.source.clone().unwrap_or_default(),
            plugin.source.as_ref().map(|_| plugin.allow.join(", ")).unwrap_or_default(),
        ]
    };
    table(["plugin", "version", "status", "source", "allow"], plugins.iter().map(row));
    let is_unused = |name: &&str| survey.file.entries.iter().all(|entry| !entry.is_builtin(name));
    let unused: Vec<_> = embedded::builtin_names().filter(is_unused).collect();
    if !unused.is_empty() {
        say(format!("\nBuilt in, and not in the file: {}", unused.join(", ")));
    }
    plugins.iter().filter_map(|plugin| plugin.error.as_ref()).for_each(warn);
    Ok(())
}
