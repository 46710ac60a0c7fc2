//! Retention: old sessions, old history, old output files and unused plugins.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::Instant;

use super::{Directory, Services, SessionState, output_files, short};
use crate::config::Settings;
use crate::{clock, pipeline};

/// Late enough not to compete with the start.
const FIRST_AFTER: Duration = Duration::from_secs(5);
const INTERVAL: Duration = Duration::from_secs(600);

/// How often the size is looked at, which is cheap, in case it calls for pruning sooner.
const SIZE_CHECK: Duration = Duration::from_secs(5);

/// Returns how many sessions and how many rows of history went.
pub async fn prune(settings: &Arc<Settings>, directory: &Directory) -> Result<(usize, usize)> {
    let shared = settings.clone();
    tokio::task::spawn_blocking(move || pipeline::prune_unused(&shared)).await?;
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
    let output = settings.paths.output();
    tokio::task::spawn_blocking(move || output_files::prune_folders(&output, &kept, max_age))
        .await?;
    prune_output_files(settings).await?;
    Ok((pruned, directory.store.prune_history().await?))
}

async fn prune_output_files(settings: &Settings) -> Result<()> {
    let (output, retention) = (settings.paths.output(), settings.retention);
    Ok(tokio::task::spawn_blocking(move || output_files::prune_files(&output, retention)).await?)
}

pub async fn prune_regularly(services: Arc<Services>) {
    let Services { settings, directory, metrics, .. } = &*services;
    let (mut due, mut calls) = (Instant::now() + FIRST_AFTER, 0);
    loop {
        tokio::time::sleep(SIZE_CHECK).await;
        let calls_before = std::mem::replace(&mut calls, metrics.calls());
        let pruned =
            if due <= Instant::now() || directory.store.is_too_large().await.unwrap_or(false) {
                due = Instant::now() + INTERVAL;
                prune(settings, directory).await.map(drop)
            } else if calls > calls_before {
                prune_output_files(settings).await
            } else {
                continue;
            };
        if let Err(error) = pruned {
            tracing::warn!("old history was not pruned: {error:#}");
        }
    }
}
