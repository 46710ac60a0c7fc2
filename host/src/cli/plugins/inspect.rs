//! `pwproxy plugins inspect`

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::summary::one_line;
use super::{Summary, capabilities};
use crate::cli::output::{self, say, thousands};
use crate::editing::Candidate;
use crate::pipeline::fetch::without_credentials;
use crate::pipeline::{Loader, Origin, Source, Survey};
use crate::plugin::Component;

/// Show a plugin's manifest, capabilities, config and digest, without running it
#[derive(clap::Args)]
pub struct Arguments {
    /// An entry of the pipeline, a built-in, a file, an https:// URL or oci://REGISTRY/NAME:TAG
    plugin: String,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(Arguments { plugin, json }: Arguments, loader: &Loader) -> Result<()> {
    // A broken file must not hide the config schema that would help to mend it.
    let survey = Survey::read(loader, Origin::locate(&loader.settings)).ok();
    let listed = survey.as_ref().and_then(|survey| Some((survey, survey.file.find(&plugin).ok()?)));
    let (component, source, entry) = match listed {
        Some((survey, entry)) => {
            let finding = survey.finding(loader, entry);
            let (summary, may_run) = (Summary::of(survey, &finding), survey.may_run(&finding));
            let component = match finding.component? {
                Some(component) => component,
                None => download(loader, survey.file.source(entry), &summary, may_run).await?,
            };
            (component, summary.source.clone(), Some(summary))
        }
        None => {
            let Candidate { source, component } = Candidate::get(loader, &plugin, None).await?;
            (component, (source != Source::BuiltIn).then(|| without_credentials(&plugin)), None)
        }
    };
    if !json {
        show(&component, source.as_deref(), entry.as_ref());
        return Ok(());
    }
    let wanted = component.manifest.capabilities.iter().map(|name| capabilities::explain(name));
    let mut report = json!(component.manifest);
    report["capabilities_explained"] = json!(Vec::from_iter(wanted));
    report["source"] = source.into();
    report["sha256"] = component.digest.clone().into();
    report["bytes"] = component.size.into();
    report["entry"] = json!(entry);
    output::json(&report);
    Ok(())
}

async fn download(
    loader: &Loader,
    source: Source,
    entry: &Summary,
    may_run: bool,
) -> Result<Arc<Component>> {
    let source = may_run.then_some(source).with_context(|| {
        let address = entry.source.as_deref().unwrap_or_default();
        format!("`{}` is not approved, so it was not downloaded. To look at it anyway, inspect {address}", entry.id)
    })?;
    Ok(Candidate::from_source(loader, source, entry.sha256.as_deref()).await?.component)
}

fn show(component: &Component, source: Option<&str>, entry: Option<&Summary>) {
    let manifest = &component.manifest;
    say(one_line(&format!("{} {} {}", manifest.name, manifest.version, manifest.description)));
    let facts = [
        ("Source", source.unwrap_or("built in").into()),
        ("SHA-256", component.digest.clone()),
        ("Size", format!("{} bytes", thousands(component.size as i64))),
        ("Provides", manifest.provides.join(", ")),
        ("Sets hints", manifest.sets_hints.join(", ")),
        ("Reads hints", manifest.reads_hints.join(", ")),
        ("Needs", [&manifest.needs[..], &manifest.browser_needs].concat().join(", ")),
        ("Hears", manifest.events.join(", ")),
        ("Tool list", if manifest.rewrites_tools { "may be rewritten" } else { "" }.into()),
        ("Required", if manifest.required { "cannot be skipped or filtered" } else { "" }.into()),
    ];
    for (label, fact) in facts.iter().filter(|(_, fact)| !fact.is_empty()) {
        say(format!("  {label}: {}", one_line(fact)));
    }
    capabilities::show("Capabilities wanted", &manifest.capabilities);
    section(
        "Tools",
        manifest.tools.iter().map(|tool| format!("{}: {}", tool.name, tool.description)),
    );
    let schema = manifest.config_schema.as_ref().unwrap_or_default();
    let keys = schema["properties"].as_object().into_iter().flatten();
    section("Config", keys.map(|(key, _)| describe_key(schema, key)));
    let settings = entry.into_iter().flat_map(Summary::settings);
    section("In the pipeline", settings.map(|(key, value)| format!("{key}: {value}")));
}

fn section(heading: &str, lines: impl Iterator<Item = String>) {
    for (index, line) in lines.enumerate() {
        if index == 0 {
            say(format!("  {heading}:"));
        }
        say(format!("    {}", one_line(&line)));
    }
}

/// `max_bytes (integer, default 8000): The most bytes…`
fn describe_key(schema: &Value, key: &str) -> String {
    let property = &schema["properties"][key];
    let is_required = schema["required"].as_array().is_some_and(|all| all.contains(&key.into()));
    let facts = [
        Some(property["type"].as_str().unwrap_or("any").to_owned()),
        property.get("enum").map(|choices| format!("one of {choices}")),
        property.get("default").map(|default| format!("default {default}")),
        is_required.then(|| "required".into()),
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    let about = property["description"].as_str().map(|about| format!(": {about}"));
    format!("{key} ({}){}", facts.join(", "), about.unwrap_or_default())
}
