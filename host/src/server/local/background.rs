//! The proxy that shell commands start, which has no client but them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::shell::Shell;
use crate::platform;
use crate::session::Sessions;

const CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// Which commands a background proxy is for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Background {
    /// A digest of its folder, flags and settings.
    pub key: String,
    /// The path, size and time of its program, which an upgrade changes.
    pub program: String,
}

/// Serves until it is stopped, idle or out of reach, and then checkpoints every session.
pub async fn serve(
    sessions: Arc<Sessions>,
    background: Background,
    on_listening: impl FnOnce(),
) -> Result<()> {
    let (asked_to_end, shell) = (platform::shutdown_signal()?, Shell::new(&sessions, true));
    let listening = super::try_to_listen(&sessions, &shell, Some(background))?;
    on_listening();
    let of_no_use = async {
        while listening.note.is_in_place()
            && std::env::current_dir().is_ok()
            && shell.idle_time() < sessions.services.settings.background_idle_timeout
        {
            tokio::time::sleep(CHECK_INTERVAL).await;
        }
    };
    tokio::select! {
        () = asked_to_end => {}
        () = shell.ending.cancelled() => {}
        () = of_no_use => {}
    }
    shell.ending.cancel();
    sessions.shut_down().await;
    Ok(())
}
