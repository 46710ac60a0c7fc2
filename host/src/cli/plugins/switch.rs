//! `pwproxy plugins remove`, `enable` and `disable`

use anyhow::Result;

use super::commit::commit;
use super::trust;
use crate::cli::output::say;
use crate::editing::Draft;
use crate::pipeline::{Loader, edit};

pub async fn remove(ids: &[String], loader: &Loader) -> Result<()> {
    let mut draft = Draft::open(loader)?;
    for id in ids {
        let index = draft.after.file.find(id)?.index;
        draft.edit(|text| edit::remove(text, index))?;
    }
    let done = format!("Removed `{}` from {}.", ids.join("`, `"), draft.after.origin);
    commit(draft, &done).await
}

/// `yes` approves a plugin that is enabled and was never approved.
pub async fn set_enabled(ids: &[String], enabled: bool, yes: bool, loader: &Loader) -> Result<()> {
    let mut draft = Draft::open(loader)?;
    let (state, mut changed) = (if enabled { "enabled" } else { "disabled" }, Vec::new());
    for id in ids {
        let entry = draft.after.file.find(id)?.clone();
        if entry.is_enabled() == enabled {
            say(format!("`{id}` is {state} already."));
            continue;
        }
        draft.edit(|text| match enabled {
            true => edit::unset(text, entry.index, "enabled", &true.into()),
            false => edit::set(text, entry.index, "enabled", &false.into()),
        })?;
        changed.push(entry);
    }
    if changed.is_empty() {
        return Ok(());
    }
    if enabled && !draft.is_foreign() {
        trust::review_entries(&mut draft, &changed, yes).await?;
    }
    let ids: Vec<_> = changed.iter().map(|entry| entry.id()).collect();
    let done = format!("Now {state} in {}: `{}`.", draft.after.origin, ids.join("`, `"));
    commit(draft, &done).await
}
