//! `pwproxy pipeline check`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Error, Result, anyhow};
use serde_json::json;

use crate::cli::output::{self, say, warn};
use crate::pipeline::{self, Depth, Loader, Origin, Report, Survey};

/// Find mistakes in the pipeline file. It changes and approves nothing
#[derive(clap::Args)]
pub struct Arguments {
    /// The default is the file that a proxy would find here
    file: Option<PathBuf>,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments, loader: &Loader) -> Result<ExitCode> {
    let located = Origin::locate(&loader.settings);
    let origin = match arguments.file.map(std::path::absolute).transpose()? {
        Some(path) if located.path() != Some(&path) => Origin::Found(path),
        _ => located,
    };
    let Report { problems, mut warnings, unapproved } = examine(loader, &origin).await;
    // Approval is each user's own, so it is no fault of the file, even with --strict.
    let passed = problems.is_empty() && (warnings.is_empty() || !arguments.strict);
    warnings.extend(unapproved);
    let lines = |found: &[Error]| Vec::from_iter(found.iter().map(|error| format!("{error:#}")));
    if arguments.json {
        let (errors, warnings) = (lines(&problems), lines(&warnings));
        output::json(
            &json!({ "file": origin.path(), "ok": passed, "errors": errors, "warnings": warnings }),
        );
    } else {
        problems.iter().for_each(output::error);
        warnings.iter().for_each(warn);
        if passed {
            say(format!("No mistakes in {origin}."));
        }
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Starts every plugin that may run, and reports all that is wrong.
pub async fn examine(loader: &Loader, origin: &Origin) -> Report {
    let survey = match Survey::read(loader, origin.clone()) {
        Ok(survey) => survey,
        Err(problem) => return Report { problems: vec![problem], ..Report::default() },
    };
    let mut report = pipeline::check(loader, &survey, Depth::Start).await;
    if !survey.is_approved() && report.unapproved.is_empty() {
        report.unapproved.push(anyhow!(origin.not_approved()));
    }
    report
}
