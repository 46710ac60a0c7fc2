//! Choosing scenarios, and replaying each in a fresh session.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value, json};

use super::junit::{Case, Verdict};
use super::plugin::{self, Summary};
use super::{Screenshots, Source};
use crate::session::Sessions;
use crate::text;

/// What all scenarios are run with.
pub struct Run<'a> {
    pub given: BTreeMap<&'a str, &'a str>,
    pub tags: &'a [String],
    pub screenshots: Screenshots<'a>,
    pub base_url: Option<&'a str>,
    pub timeout: Duration,
    /// Hears of each result as it comes.
    pub on_case: fn(&Case),
    pub on_warning: fn(anyhow::Error),
}

impl Run<'_> {
    pub async fn all(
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
            (self.on_case)(&case);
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
            screenshot: saved.and_then(|saved| saved.map_err(self.on_warning).ok()),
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
