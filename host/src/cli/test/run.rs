//! `pwproxy test run`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::app::App;
use crate::cli::output::{self, Tone, say};
use crate::cli::with_proxy;
use crate::files;
use crate::scenarios::junit::{self, Case, Verdict};
use crate::scenarios::{Run, Screenshots, Source};

/// Replay scenarios, each in a fresh session. The exit code is 0 only if all pass
#[derive(clap::Args)]
pub struct Arguments {
    /// Scenario files, folders of them, or names of saved scenarios. Default: all that are saved
    #[arg(value_name = "SCENARIO")]
    scenarios: Vec<String>,

    /// Run only those with this tag. Given several times, those with any of them
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,

    /// In place of BASE_URL, and of the one that a scenario was recorded on
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,

    /// A parameter. PWPROXY_PARAM_<NAME> does the same, and keeps a password out of the process list
    #[arg(long = "param", short, value_name = "NAME=VALUE")]
    parameters: Vec<String>,

    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Where the screenshots of failures go
    #[arg(long, value_name = "FOLDER", default_value = "test-results")]
    screenshots: PathBuf,

    /// The longest that one scenario may take
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

pub async fn run(arguments: Arguments, app: &App) -> Result<ExitCode> {
    let given = arguments.parameters.iter().map(|pair| pair.split_once('='));
    let mut run = Run {
        given: given.collect::<Option<_>>().context("--param takes NAME=VALUE.")?,
        tags: &arguments.tags,
        screenshots: Screenshots::new(&arguments.screenshots),
        base_url: arguments.base_url.as_deref().or(app.settings.base_url.as_deref()),
        timeout: Duration::from_secs(arguments.timeout),
        on_case: print,
        on_warning: output::warn,
    };
    let mut sources = Vec::new();
    for given in &arguments.scenarios {
        sources.extend(Source::all(given)?);
    }
    let cases = with_proxy(app, async |sessions| run.all(sessions, sources).await).await?;

    let passed = cases.iter().filter(|case| matches!(case.verdict, Verdict::Passed)).count();
    say(format!("{passed} of {} passed.", cases.len()));
    if let Some(path) = &arguments.junit {
        files::replace_shared(path, junit::report(&cases).as_bytes())?;
    }
    Ok(if passed == cases.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(Case { name, source, time, verdict }: &Case) {
    let (tone, word, details) = match verdict {
        Verdict::Passed => (Tone::Good, "ok", ""),
        Verdict::Diverged { details, .. } => (Tone::Bad, "FAILED", details.as_str()),
        Verdict::Error(problem) => (Tone::Bad, "ERROR", problem.as_str()),
    };
    let place = match verdict {
        Verdict::Diverged { line: Some(line), .. } => format!("{source}:{line}, "),
        _ if source == name => String::new(),
        _ => format!("{source}, "),
    };
    let line = format!("{name} ({place}{:.1} s)", time.as_secs_f32());
    output::verdict(tone, &format!("{word:<6}"), &line);
    if let Verdict::Diverged { screenshot: Some(path), .. } = verdict {
        say(format!("       Screenshot: {}", path.display()));
    }
    details.lines().for_each(|line| say(format!("       {line}")));
}
