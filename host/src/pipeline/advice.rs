//! Warnings: what a pipeline file may do, and its author most likely did not mean.

use std::sync::Arc;

use anyhow::Error;
use globset::Glob;
use serde_json::Value;

use super::fetch::without_credentials;
use super::{Finding, Loader, PipelineFile, PluginEntry, Survey};
use crate::chain::{Catalog, Grants};
use crate::plugin::Plugin;
use crate::text;

/// The part that a plugin gives once it has checked typed text for passwords.
const TYPED: &str = "typed@1";

/// What a plugin wants and `allow` does not cover.
pub fn not_granted<'a>(wanted: &'a [String], allow: &[String]) -> Vec<&'a str> {
    let grants = Grants::without_folders("", allow).unwrap_or_default();
    let is_missing = |wanted: &&String| !allow.contains(wanted) && grants.require(wanted).is_err();
    wanted.iter().filter(is_missing).map(String::as_str).collect()
}

pub fn about_entry(survey: &Survey, finding: &Finding) -> Vec<Error> {
    let (entry, id, mut warnings) = (finding.entry, finding.entry.id(), Vec::new());
    let mut warn = |key, message: String| warnings.push(survey.file.error(entry, &[key], message));
    let Some(source) = &entry.source else {
        if !entry.allow.is_empty() {
            warn("allow", format!("`{id}` is built in and gets what it asks for. Remove `allow`."));
        }
        return warnings;
    };
    if without_credentials(source) != *source {
        warn("source", format!("the source of `{id}` holds credentials. Do not commit them."));
    }
    let Some(component) = finding.loaded() else { return warnings };
    if survey.lock.digest(source).is_some_and(|locked| locked != component.digest) {
        let fix = format!("If the new build is meant, run `pwproxy plugins update {id}`.");
        warn("source", format!("{source} is not the build that the lock file names. {fix}"));
    }
    let missing = not_granted(&component.manifest.capabilities, &entry.allow).join(", ");
    if !missing.is_empty() {
        warn("allow", format!("`{id}` wants {missing}, which `allow` does not grant."));
    }
    warnings
}

/// Each plugin that stands below one which its manifest says it belongs above.
pub fn about_order(file: &PipelineFile, chain: &[(&PluginEntry, Arc<Plugin>)]) -> Vec<Error> {
    let mut warnings = Vec::new();
    for (position, (entry, plugin)) in chain.iter().enumerate() {
        for (_, outer) in &chain[..position] {
            let Some(effect) = plugin.manifest().above.get(&outer.manifest().name) else {
                continue;
            };
            let (id, effect) = (&plugin.id, text::printable(&text::clip(effect, 200)));
            let message = format!("`{id}` is below `{}`, so {effect}. Move it above.", outer.id);
            warnings.push(file.error(entry, &["name"], message));
        }
    }
    warnings
}

pub fn about_secrets(
    loader: &Loader,
    file: &PipelineFile,
    chain: &[(&PluginEntry, Arc<Plugin>)],
) -> Option<Error> {
    if !loader.fronts_browser || chain.iter().any(|(_, it)| it.manifest().provides(TYPED)) {
        return None;
    }
    let name = loader.builtin_provider(TYPED)?;
    let message = format!(
        "the chain has no `{name}`, so passwords reach the model and history unmasked. \
         `pwproxy plugins add {name}` adds it."
    );
    Some(file.toml.error(None, message))
}

/// Each hint that a plugin sets for one that cannot hear it: further out, or at another version.
pub fn about_hints(file: &PipelineFile, chain: &[(&PluginEntry, Arc<Plugin>)]) -> Vec<Error> {
    let name_of = |hint: &String| hint.split('@').next().map(String::from);
    let mut warnings = Vec::new();
    for (position, (entry, plugin)) in chain.iter().enumerate().filter(|(_, (_, it))| !it.built_in)
    {
        let is_heard = |hint| {
            chain[position + 1..].iter().any(|(_, it)| it.manifest().reads_hints.contains(hint))
        };
        for hint in plugin.manifest().sets_hints.iter().filter(|hint| !is_heard(*hint)) {
            let meant =
                chain.iter().filter(|(_, other)| other.id != plugin.id).find_map(|(_, other)| {
                    let read = other
                        .manifest()
                        .reads_hints
                        .iter()
                        .find(|it| name_of(it) == name_of(hint))?;
                    Some(match read == hint {
                        true => format!("Move it above `{}`, which does.", other.id),
                        false => format!("`{}` reads {read}, so update one of them.", other.id),
                    })
                });
            let message = |fix| {
                format!(
                    "`{}` sets the hint {hint}, which no plugin below it reads. {fix}",
                    plugin.id
                )
            };
            warnings.extend(meant.map(|fix| file.error(entry, &["name"], message(fix))));
        }
    }
    warnings
}

/// Each glob in a `tools` key that matches no tool at any place in the chain.
pub fn about_filters(file: &PipelineFile, catalog: &Catalog) -> Vec<Error> {
    let lists = catalog.0.iter().filter_map(|list| serde_json::from_str::<Vec<Value>>(list).ok());
    let tools: Vec<_> = lists.flatten().collect();
    let names = || tools.iter().filter_map(|tool| tool["name"].as_str());
    let unmatched = |entry: &PluginEntry, glob: &String| {
        let matcher = Glob::new(glob).ok()?.compile_matcher();
        names().all(|name| !matcher.is_match(name)).then(|| {
            let (id, nearest) = (entry.id(), text::did_you_mean(glob, names()));
            file.error(
                entry,
                &["tools"],
                format!("`{glob}` in the `tools` of `{id}` matches no tool.{nearest}"),
            )
        })
    };
    let enabled = file.entries.iter().filter(|entry| entry.is_enabled());
    enabled
        .flat_map(|entry| entry.tools.iter().flatten().filter_map(|glob| unmatched(entry, glob)))
        .collect()
}
