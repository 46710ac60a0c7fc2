//! Retention: old sessions, old history and old output files.

use std::time::Duration;

use anyhow::Result;

use super::{Directory, SessionState, output_files, short};
use crate::clock;
use crate::config::{Retention, Settings};

/// Late enough not to compete with the start.
const FIRST_AFTER: Duration = Duration::from_secs(5);
const INTERVAL: Duration = Duration::from_secs(600);

/// How often the size is looked at, which is cheap, in case it calls for pruning sooner.
const SIZE_CHECK: Duration = Duration::from_secs(5);

/// Returns how many sessions and how many rows of history went.
pub async fn prune(settings: &Settings, directory: &Directory) -> Result<(usize, usize)> {
    // A session is never pruned while it would still count as recoverable.
    let max_age = settings.retention.max_age.max(settings.sessions.max_age);
    let (mut kept, mut pruned) = (Vec::new(), 0);
    for session in directory.list(None).await? {
        let is_old = session.state != SessionState::Active
            && clock::seconds_since(session.record.last_active) > max_age.as_secs();
        if is_old && directory.delete(&session.session_id).await? {
            pruned += 1;
        } else {
            kept.push(short(&session.session_id).to_owned());
        }
    }
    let (folder, retention) =
        (settings.paths.output(), Retention { max_age, ..settings.retention });
    tokio::task::spawn_blocking(move || output_files::prune(&folder, &kept, retention)).await?;
    Ok((pruned, directory.store.prune_history().await?))
}

pub async fn prune_regularly(settings: &Settings, directory: &Directory) {
    let mut due = tokio::time::Instant::now() + FIRST_AFTER;
    loop {
        tokio::time::sleep(SIZE_CHECK).await;
        if due <= tokio::time::Instant::now()
            || directory.store.is_too_large().await.unwrap_or(false)
        {
            due = tokio::time::Instant::now() + INTERVAL;
            if let Err(error) = prune(settings, directory).await {
                tracing::warn!("old history was not pruned: {error:#}");
            }
        }
    }
}
