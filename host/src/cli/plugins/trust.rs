//! `pwproxy plugins trust`

use anyhow::{Result, bail};

use super::commit::commit;
use super::review;
use crate::cli::output::{say, warn};
use crate::editing::{Candidate, Draft};
use crate::pipeline::trust::{ApprovedComponent, Trust};
use crate::pipeline::{Loader, Origin, PluginEntry, Source};

/// Review the pipeline file and the plugins in it, and approve them
#[derive(clap::Args)]
pub struct Arguments {
    /// Approve only these plugins. The default is every one that is enabled
    #[arg(value_name = "ID")]
    ids: Vec<String>,

    /// Do not ask
    #[arg(long, short)]
    yes: bool,

    /// Withdraw the approval of the file and of all that it holds
    #[arg(long, conflicts_with = "ids")]
    revoke: bool,
}

pub async fn run(Arguments { ids, yes, revoke }: Arguments, loader: &Loader) -> Result<()> {
    let origin = Origin::locate(&loader.settings);
    let Some(path) = origin.path() else {
        bail!("there is no pipeline.toml here, and the built-in default needs no approval.");
    };
    if revoke {
        Trust::change(&loader.settings.paths, |trust| trust.revoke(path))?;
        say(format!("{origin} is no longer approved."));
        if origin.is_users_choice() {
            warn(
                "you named this file or keep it in your config folder, so the next proxy that starts approves it again.",
            );
        }
        return Ok(());
    }
    // A draft would create a named file that is not there.
    loader.read(&origin)?;
    let mut draft = Draft::open(loader)?;
    let file = &draft.before.file;
    let entries: Vec<_> = match &ids[..] {
        [] => file.entries.iter().filter(|entry| entry.is_enabled()).cloned().collect(),
        ids => ids.iter().map(|id| file.find(id).cloned()).collect::<Result<_>>()?,
    };
    let was_reviewed = review_entries(&mut draft, &entries, yes).await?;
    draft.approve(None);
    commit(draft, &format!("{origin} is approved{}.", if was_reviewed { "" } else { " already" }))
        .await
}

/// Shows what is not approved of these entries and of the file, and asks. Only after a yes is
/// anything downloaded. Returns whether there was anything to ask about.
pub async fn review_entries(
    draft: &mut Draft<'_>,
    entries: &[PluginEntry],
    yes: bool,
) -> Result<bool> {
    let (loader, survey) = (draft.loader, &draft.after);
    let mut pending = Vec::new();
    if draft.is_foreign() {
        review::show_file(survey);
    }
    for entry in entries {
        let (finding, source) = (survey.finding(loader, entry), survey.file.source(entry));
        if finding.objection.is_none() {
            continue;
        }
        if let (Source::File(_), Err(problem)) = (&source, &finding.component) {
            bail!("{problem:#}");
        }
        review::show_plugin(&finding);
        let locked = entry.source.as_ref().and_then(|source| survey.lock.digest(source));
        if locked.is_some() && locked != finding.digest.as_deref() {
            say("  This is not the build that the lock file names.");
        }
        pending.push((entry, source, finding.digest));
    }
    if pending.is_empty() && !draft.is_foreign() {
        return Ok(false);
    }
    review::confirm("Approve this?", yes, "--yes to approve what is shown")?;
    for (entry, source, shown) in pending {
        let is_remote = matches!(source, Source::Remote(_));
        let found = Candidate::from_source(loader, source, shown.as_deref()).await?.component;
        if let Some(source) = entry.source.as_ref().filter(|_| is_remote) {
            draft.after.lock.set(source, Some(&found.digest));
        }
        draft.approve(ApprovedComponent::of(entry, &found.digest));
    }
    Ok(true)
}
