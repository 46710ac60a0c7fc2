//! `pwproxy plugins update`

use anyhow::{Context, Result, ensure};
use toml_edit::Array;

use super::commit::commit;
use super::review;
use crate::cli::output::say;
use crate::editing::{Candidate, Draft, keys};
use crate::pipeline::lock::parse_digest;
use crate::pipeline::trust::ApprovedComponent;
use crate::pipeline::{Depth, Loader, PluginEntry, edit};

/// Take what each plugin's source holds now, and pin and approve that
#[derive(clap::Args)]
pub struct Arguments {
    /// The default is every plugin that is enabled and not built in
    #[arg(value_name = "ID")]
    ids: Vec<String>,

    /// Move it to another source, such as a newer tag
    #[arg(long, value_name = "SOURCE")]
    to: Option<String>,

    /// Refuse it unless it has this digest
    #[arg(long, value_name = "HEX", value_parser = parse_digest)]
    sha256: Option<String>,

    /// Grant these capabilities too, and do not ask
    #[arg(long, value_name = "CAPABILITY")]
    allow: Vec<String>,

    /// Do not ask. This grants nothing new
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(arguments: Arguments, loader: &Loader) -> Result<()> {
    let mut draft = Draft::open(loader)?;
    let mut changed = Vec::new();
    for entry in arguments.entries(&draft)? {
        let updated = update(&mut draft, &entry, &arguments).await;
        match updated.with_context(|| format!("`{}` cannot be updated", entry.id()))? {
            true => changed.push(entry.index),
            false => say(format!("`{}` is up to date.", entry.id())),
        }
    }
    if changed.is_empty() {
        say("There is nothing to update.");
        return Ok(());
    }
    draft.check(Depth::Read).await?;

    // Entries of one source share its pin, so they move together.
    let entries = &draft.after.file.entries;
    let moves =
        |entry: &&PluginEntry| changed.iter().any(|index| entries[*index].source == entry.source);
    let entries: Vec<_> = entries.iter().filter(moves).cloned().collect();
    if draft.is_foreign() {
        review::show_file(&draft.before);
    }
    let mut approvals = Vec::new();
    for finding in entries.iter().map(|entry| draft.after.finding(loader, entry)) {
        review::show_plugin(&finding);
        approvals
            .push(finding.digest.and_then(|digest| ApprovedComponent::of(finding.entry, &digest)));
    }
    let answered = arguments.yes || !arguments.allow.is_empty();
    review::confirm("Update, and approve this?", answered, "--yes to approve what is shown")?;
    approvals.into_iter().for_each(|approval| draft.approve(approval));
    let ids: Vec<_> = entries.iter().map(PluginEntry::id).collect();
    commit(draft, &format!("Updated `{}`.", ids.join("`, `"))).await
}

impl Arguments {
    fn entries(&self, draft: &Draft) -> Result<Vec<PluginEntry>> {
        let file = &draft.before.file;
        ensure!(
            self.ids.len() == 1
                || self.to.is_none() && self.sha256.is_none() && self.allow.is_empty(),
            "with --to, --sha256 or --allow, name exactly one plugin."
        );
        if !self.ids.is_empty() {
            return self.ids.iter().map(|id| file.find(id).cloned()).collect();
        }
        ensure!(
            !draft.is_foreign(),
            "{} is not approved, so nothing that it names is downloaded. Run `pwproxy plugins trust` first.",
            draft.before.origin
        );
        Ok(file
            .entries
            .iter()
            .filter(|entry| entry.is_enabled() && entry.source.is_some())
            .cloned()
            .collect())
    }
}

/// Returns whether anything differs from what is pinned and approved.
async fn update(draft: &mut Draft<'_>, entry: &PluginEntry, arguments: &Arguments) -> Result<bool> {
    let (loader, sha256) = (draft.loader, arguments.sha256.as_deref());
    let old_source =
        entry.source.as_ref().context("it is built in, and changes only with pwproxy")?;
    let (candidate, source) = match &arguments.to {
        Some(given) => {
            let candidate = Candidate::get(loader, given, sha256).await?;
            let source = candidate.written_from(&draft.before.file.folder);
            (candidate, source.context("--to takes a file or an address")?)
        }
        None => {
            let candidate = Candidate::from_source(loader, draft.before.file.source(entry), sha256);
            (candidate.await?, old_source.clone())
        }
    };
    if source != *old_source {
        draft.edit(|text| edit::set(text, entry.index, "source", &source.as_str().into()))?;
    }
    let mut added = keys::grants(&arguments.allow).unwrap_or_default();
    added.retain(|capability| !entry.allow.contains(capability));
    if !added.is_empty() {
        let allow = Array::from_iter(entry.allow.iter().chain(&added));
        draft.edit(|text| edit::set(text, entry.index, "allow", &allow.into()))?;
    }
    let in_development = draft.before.trust.is_in_development(draft.before.path(), &source);
    let pin = (!in_development).then_some(candidate.component.digest.as_str());
    if pin.is_some() {
        draft.after.lock.set(&source, pin);
    }
    let now = draft.after.finding(loader, &draft.after.file.entries[entry.index]);
    let is_pinned = in_development || draft.before.lock.digest(old_source) == pin;
    Ok(source != *old_source || !added.is_empty() || !is_pinned || now.objection.is_some())
}
