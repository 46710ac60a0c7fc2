//! The end of every command that changes the pipeline.

use anyhow::Result;

use crate::cli::output::{say, warn};
use crate::editing::Draft;

/// Commits the draft, and says what was `done` and what is still wrong.
pub async fn commit(mut draft: Draft<'_>, done: &str) -> Result<()> {
    let report = draft.commit().await?;
    if draft.is_new() {
        say(format!("Created {} from the default.", draft.after.origin));
    }
    say(done);
    report.problems.iter().chain(&report.unapproved).chain(&report.warnings).for_each(warn);
    if !draft.after.is_approved() && report.unapproved.is_empty() {
        warn("the file is not approved, so it is not used. `pwproxy plugins trust` approves it.");
    }
    Ok(())
}
