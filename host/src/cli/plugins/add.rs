//! `pwproxy plugins add`

use anyhow::{Result, ensure};
use toml_edit::{Array, Table, value};

use super::commit::commit;
use super::review;
use crate::cli::output::{say, warn};
use crate::editing::{Candidate, Draft, keys};
use crate::pipeline::fetch::without_credentials;
use crate::pipeline::lock::parse_digest;
use crate::pipeline::trust::ApprovedComponent;
use crate::pipeline::{self, Depth, Loader, PipelineFile, Source, edit};
use crate::plugin::Manifest;

/// Put a plugin in the chain, after checking it and showing what it may do
#[derive(clap::Args)]
pub struct Arguments {
    /// A file, an https:// URL, oci://REGISTRY/NAME:TAG, or the name of a built-in
    source: String,

    /// Put it directly above this entry. The default is just below base-url
    #[arg(long, value_name = "ID", conflicts_with = "after")]
    before: Option<String>,

    /// Put it directly below this entry
    #[arg(long, value_name = "ID")]
    after: Option<String>,

    /// Its name in the file. The default is the one in its manifest
    #[arg(long)]
    name: Option<String>,

    /// Tells it from another entry of the same plugin
    #[arg(long)]
    id: Option<String>,

    /// A key of its config. A value is TOML or JSON unless the plugin takes text there
    #[arg(long, value_name = "KEY=VALUE")]
    config: Vec<String>,

    /// Pass only calls of these tools through it
    #[arg(long, value_name = "GLOB")]
    tools: Vec<String>,

    /// If it fails: fail the call, or go on without it
    #[arg(long, value_parser = ["fail", "skip"])]
    on_error: Option<String>,

    /// Refuse it unless it has this digest
    #[arg(long, value_name = "HEX", value_parser = parse_digest)]
    sha256: Option<String>,

    /// Grant exactly these capabilities, or `none`, and do not ask
    #[arg(long, value_name = "CAPABILITY")]
    allow: Vec<String>,

    /// Do not ask. Without --allow, this grants all that it wants
    #[arg(long, short)]
    yes: bool,

    /// Trust every build at this path, so that a rebuild reloads without a new approval
    #[arg(long)]
    dev: bool,
}

pub async fn run(arguments: Arguments, loader: &Loader) -> Result<()> {
    let Arguments { source: given, dev, .. } = &arguments;
    let mut draft = Draft::open(loader)?;
    let candidate = Candidate::get(loader, given, arguments.sha256.as_deref()).await?;
    let (manifest, digest) = (&candidate.component.manifest, &candidate.component.digest);
    ensure!(!dev || matches!(candidate.source, Source::File(_)), "--dev is only for a file.");
    let source = candidate.written_from(&draft.before.file.folder);
    let index = arguments.index(&draft.before.file, source.is_none().then_some(given))?;
    let table = arguments.table(&draft.before.file, source.as_deref(), manifest)?;
    draft.edit(|text| edit::insert(text, index, &table))?;
    if let Some(source) = &source {
        let pinned = draft.before.lock.digest(source).filter(|_| given.contains("://"));
        let sharer =
            draft.before.file.entries.iter().find(|other| other.source.as_ref() == Some(source));
        if let (Some(pinned), Some(sharer)) = (pinned, sharer.map(|other| other.id())) {
            ensure!(
                pinned == digest,
                "`{sharer}` has this source, pinned to other bytes. Run `pwproxy plugins update {sharer}` first."
            );
        }
        draft.after.lock.set(source, (!dev).then_some(digest));
    }
    // It is not started, with its grants, until the user has agreed to them.
    draft.check(Depth::Read).await?;

    let added = draft.after.file.entries[index].clone();
    if draft.is_foreign() {
        review::show_file(&draft.before);
    }
    if source.is_some() {
        review::show_plugin(&draft.after.finding(loader, &added));
    }
    if *dev {
        say("  Every later build at this path will be trusted too.");
    }
    let needs_answer = source.is_some() || draft.is_foreign();
    review::confirm(
        &format!("Add `{}` and approve this?", added.id()),
        !needs_answer || arguments.yes || !arguments.allow.is_empty(),
        "--yes to grant what is shown, or --allow with the capabilities to grant",
    )?;
    draft.approve(ApprovedComponent::of(&added, digest).map(|approved| ApprovedComponent {
        sha256: approved.sha256.filter(|_| !dev),
        ..approved
    }));
    let place = match index.checked_sub(1) {
        Some(above) => format!("below `{}`", draft.after.file.entries[above].id()),
        None => "at the top".into(),
    };
    let done = format!("Added `{}` to {}, {place}.", added.id(), draft.after.origin);
    commit(draft, &done).await?;
    if without_credentials(given) != *given {
        warn("the credentials in the address were used once, and not saved.");
    }
    Ok(())
}

impl Arguments {
    fn index(&self, file: &PipelineFile, builtin: Option<&str>) -> Result<usize> {
        match (&self.before, &self.after) {
            (Some(below), _) => Ok(file.find(below)?.index),
            (_, Some(above)) => Ok(file.find(above)?.index + 1),
            (None, None) => pipeline::default_index(file, builtin),
        }
    }

    fn table(
        &self,
        file: &PipelineFile,
        source: Option<&str>,
        manifest: &Manifest,
    ) -> Result<Table> {
        ensure!(
            source.is_some()
                || self.name.is_none() && self.allow.is_empty() && self.sha256.is_none(),
            "--name, --allow and --sha256 are not for a built-in plugin. To tell two entries apart, use --id."
        );
        let name = self.name.as_ref().unwrap_or(&manifest.name);
        let id = self.id.as_ref().unwrap_or(name);
        ensure!(
            file.entries.iter().all(|entry| entry.id() != id),
            "`{id}` is in the pipeline already. `pwproxy plugins update {id}` takes a new build, and --id adds a second entry."
        );
        let list = |items: Vec<String>| (!items.is_empty()).then(|| value(Array::from_iter(items)));
        let allow = keys::grants(&self.allow).unwrap_or_else(|| manifest.capabilities.clone());
        let config = keys::config(&self.config, manifest)?;
        let keys = [
            ("name", Some(value(name))),
            ("id", self.id.as_ref().map(value)),
            ("source", source.map(value)),
            ("tools", list(keys::items(&self.tools))),
            ("on_error", self.on_error.as_ref().map(value)),
            ("allow", source.and(list(allow))),
            ("config", (!config.is_empty()).then(|| value(config))),
        ];
        Ok(keys.into_iter().filter_map(|(key, item)| Some((key, item?))).collect())
    }
}
