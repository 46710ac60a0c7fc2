//! Finding every mistake in a pipeline file. What the user has not approved is neither downloaded nor run.

use std::sync::Arc;

use anyhow::Error;

use super::load::{cannot_load, set_up};
use super::{Finding, Loader, Pipeline, PluginEntry, Survey, advice, fetch, order};
use crate::plugin::Plugin;

#[derive(Default)]
pub struct Report {
    /// What would keep the file from loading.
    pub problems: Vec<Error>,
    pub warnings: Vec<Error>,
    /// The plugins that would keep it from loading until the user approves them.
    pub unapproved: Vec<Error>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Read what is on this machine.
    Read,
    /// Also download, compile and start each plugin, and have the chain list its tools.
    Start,
}

pub async fn check(loader: &Loader, survey: &Survey, depth: Depth) -> Report {
    let (file, mut report) = (&survey.file, Report::default());
    let enabled: Vec<_> = file.entries.iter().filter(|entry| entry.is_enabled()).collect();
    let (mut chain, mut runnable) = (Vec::<(&PluginEntry, Arc<Plugin>)>::new(), Vec::new());
    for entry in enabled.iter().copied() {
        let mut finding = survey.finding(loader, entry);
        let may_run = survey.may_run(&finding);
        if may_run && depth == Depth::Start {
            download(loader, survey, &mut finding).await;
        }
        report.warnings.extend(advice::about_entry(survey, &finding));
        if let Some(objection) = finding.objection.filter(|_| !may_run && finding.digest.is_some())
        {
            let message = format!(
                "`{}` {objection}, so the file cannot run. `pwproxy plugins trust` approves it.",
                entry.id()
            );
            report.unapproved.push(file.error(entry, &["source"], message));
        }
        let Some(component) = finding.component.transpose() else { continue };
        match component.and_then(|component| set_up(file, entry, component)).map(Arc::new) {
            Ok(plugin) => {
                runnable.extend(may_run.then(|| (entry, plugin.clone())));
                chain.push((entry, plugin));
            }
            Err(problem) => report.problems.push(problem),
        }
    }
    report.problems.extend(order::shared_tools(loader, file, &chain));
    report.warnings.extend(advice::about_order(file, &chain));
    // With a plugin missing, the rest would be blamed for what is not their fault.
    if chain.len() == enabled.len() {
        report.problems.extend(order::unmet_needs(loader, file, &chain));
        report.warnings.extend(advice::about_hints(file, &chain));
        report.warnings.extend(advice::about_secrets(loader, file, &chain));
    }
    if depth == Depth::Start {
        let started = start(survey, runnable, &mut report).await;
        match started.catalog(loader.innermost_tools()).await {
            // Another server's tools are not known until it runs.
            Ok(catalog) if loader.fronts_browser && started.plugins.len() == enabled.len() => {
                report.warnings.extend(advice::about_filters(file, &catalog));
            }
            Ok(_) => {}
            Err(problem) => report.problems.push(problem),
        }
    }
    report
}

async fn download(loader: &Loader, survey: &Survey, finding: &mut Finding<'_>) {
    let (Ok(None), Some(source)) = (&finding.component, &finding.entry.source) else { return };
    let bytes = fetch::get(&loader.settings.paths, source, finding.digest.as_deref()).await;
    finding.component = bytes
        .and_then(|bytes| loader.runtime.load(bytes.into()).map(Some))
        .map_err(|error| cannot_load(&survey.file, finding.entry, &error));
}

/// The chain of those that start.
async fn start(
    survey: &Survey,
    plugins: Vec<(&PluginEntry, Arc<Plugin>)>,
    report: &mut Report,
) -> Pipeline {
    let mut started = Vec::new();
    for (entry, plugin) in plugins {
        match plugin.validate().await {
            Ok(()) => started.push(plugin),
            Err(error) => report.problems.push(survey.file.config_error(entry, &error)),
        }
    }
    Pipeline::new(survey.origin.clone(), started)
}
