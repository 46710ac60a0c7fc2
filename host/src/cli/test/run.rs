//! `pwproxy test run`

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};

use super::junit::{self, Case, Verdict};
use super::plugin::{self, Summary};
use super::screenshots::Screenshots;
use super::source::Source;
use crate::app::App;
use crate::cli::output::{self, Tone, say};
use crate::cli::with_proxy;
use crate::session::Sessions;
use crate::{files, text};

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

/// What all scenarios are run with.
struct Run<'a> {
    given: BTreeMap<&'a str, &'a str>,
    tags: &'a [String],
    screenshots: Screenshots<'a>,
    base_url: Option<&'a str>,
    timeout: Duration,
}

pub async fn run(arguments: Arguments, app: &App) -> Result<ExitCode> {
    let given = arguments.parameters.iter().map(|pair| pair.split_once('='));
    let mut run = Run {
        given: given.collect::<Option<_>>().context("--param takes NAME=VALUE.")?,
        tags: &arguments.tags,
        screenshots: Screenshots::new(&arguments.screenshots),
        base_url: arguments.base_url.as_deref().or(app.settings.base_url.as_deref()),
        timeout: Duration::from_secs(arguments.timeout),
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

impl Run<'_> {
    async fn all(
        &mut self,
        sessions: &Arc<Sessions>,
        mut sources: Vec<Source>,
    ) -> Result<Vec<Case>> {
        if sources.is_empty() {
            let saved = plugin::library(sessions, json!({})).await?.scenarios;
            sources.extend(saved.into_iter().map(|summary| Source::Saved(summary.name)));
            ensure!(!sources.is_empty(), "no scenario is saved. Name a scenario file or a folder.");
        }
        let mut summaries = Vec::new();
        for source in &sources {
            let read = async { plugin::library(sessions, source.arguments()?).await?.only() };
            summaries.push(read.await.map(|(summary, _)| summary));
        }
        self.check_given(&summaries)?;
        self.check_tags(&summaries)?;

        let mut cases = Vec::new();
        for (source, summary) in sources.iter().zip(summaries) {
            // One that cannot be read may have the tag, so it is reported.
            if summary.as_ref().is_ok_and(|summary| !self.selects(summary)) {
                continue;
            }
            let started = Instant::now();
            let name = summary.as_ref().map_or(source.to_string(), |it| it.name.clone());
            let verdict = async { self.one(sessions, source, &summary?).await }.await;
            let case = Case {
                name,
                source: source.to_string(),
                time: started.elapsed(),
                verdict: verdict.unwrap_or_else(|error| Verdict::Error(format!("{error:#}"))),
            };
            print(&case);
            cases.push(case);
        }
        Ok(cases)
    }

    /// A misspelt name would otherwise leave a default in force, unnoticed.
    fn check_given(&self, summaries: &[Result<Summary>]) -> Result<()> {
        let parameters = summaries.iter().flatten().flat_map(|summary| &summary.parameters);
        let known: Vec<&str> = parameters.map(|parameter| parameter.name.as_str()).collect();
        if summaries.iter().all(Result::is_ok)
            && let Some(name) = self.given.keys().find(|name| !known.contains(name))
        {
            bail!(
                "no scenario here has the parameter `{name}`.{}",
                text::did_you_mean(name, known)
            );
        }
        Ok(())
    }

    /// A misspelt tag would otherwise pass, with nothing run.
    fn check_tags(&self, summaries: &[Result<Summary>]) -> Result<()> {
        let tags = summaries.iter().flatten().flat_map(|summary| &summary.tags);
        let known: Vec<&str> = tags.map(|tag| bare(tag)).collect();
        if summaries.iter().all(Result::is_ok)
            && let Some(tag) = self.tags.iter().map(|tag| bare(tag)).find(|it| !known.contains(it))
        {
            bail!("no scenario here has the tag `{tag}`.{}", text::did_you_mean(tag, known));
        }
        Ok(())
    }

    fn selects(&self, summary: &Summary) -> bool {
        let has = |tag: &String| summary.tags.iter().any(|own| bare(own) == bare(tag));
        self.tags.is_empty() || self.tags.iter().any(has)
    }

    async fn one(
        &mut self,
        sessions: &Arc<Sessions>,
        source: &Source,
        summary: &Summary,
    ) -> Result<Verdict> {
        let mut arguments = source.arguments()?;
        arguments["parameters"] = self.parameters(summary)?.into();
        if let Some(base_url) = self.base_url {
            arguments["base_url"] = base_url.into();
        }
        let report = plugin::replay(sessions, arguments, self.timeout).await?;
        let Some(failure) = report.failure else { return Ok(Verdict::Passed) };
        if let Some(progress) = failure.out_of_time {
            let seconds = self.timeout.as_secs();
            bail!("it needs more than --timeout {seconds}.\n{progress}\n{}", failure.reason);
        }
        let stem = format!("{}-step-{}", super::file_stem(&summary.name), failure.step);
        let saved = report.screenshot.map(|image| self.screenshots.save(&stem, &image));
        Ok(Verdict::Diverged {
            message: format!("step {}, {}: {}", failure.step, failure.action, failure.reason),
            details: report.text,
            line: failure.line.filter(|_| matches!(source, Source::File(_))),
            screenshot: saved.and_then(|saved| saved.map_err(output::warn).ok()),
        })
    }

    fn parameters(&self, summary: &Summary) -> Result<Map<String, Value>> {
        let mut values = Map::new();
        for plugin::Parameter { name, required } in &summary.parameters {
            let variable = format!("PWPROXY_PARAM_{}", name.to_uppercase());
            let given = self.given.get(name.as_str()).map(|value| value.to_string());
            match given.or_else(|| std::env::var(&variable).ok()) {
                Some(value) => _ = values.insert(name.clone(), value.into()),
                None if *required => {
                    bail!(
                        "the parameter `{name}` is missing. Set {variable}, or add --param {name}=VALUE."
                    )
                }
                None => {}
            }
        }
        Ok(values)
    }
}

/// An export's tags start with `@`, and either spelling means the same.
fn bare(tag: &str) -> &str {
    tag.trim_start_matches('@')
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
