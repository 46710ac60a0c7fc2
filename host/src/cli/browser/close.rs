//! `pwproxy browser close`

use anyhow::Result;

use crate::config::Settings;
use crate::refusal::Refusal;
use crate::server::local::Peer;
use crate::session::{Directory, SessionState};
use crate::shell::names::{Named, Names, workspace_of};
use crate::store::Store;

pub async fn one(settings: &Settings, names: &Names, name: &str) -> Result<&'static str> {
    let Some(named) = names.get(name) else { return Ok("No session is open.") };
    end(settings, &named).await?;
    names.forget(name).map(|()| "Closed.")
}

/// Other workspaces keep their sessions and their proxies.
pub async fn all(settings: &Settings, names: &Names) -> Result<&'static str> {
    let workspace = names.workspace.to_string_lossy();
    let is_ours = |peer: &Peer| {
        peer.note.background.is_some()
            && workspace_of(&peer.note.folder).to_string_lossy() == workspace
    };
    for peer in Peer::all(settings).into_iter().filter(is_ours) {
        peer.stop(settings).await?;
    }
    for (name, _) in names.all() {
        one(settings, names, &name).await?;
    }
    Ok("Closed all.")
}

/// A session that a client's proxy has resumed only loses its name.
async fn end(settings: &Settings, Named { session_id, .. }: &Named) -> Result<()> {
    Peer::take_from_background(settings, session_id).await?;
    let directory = Directory::new(settings, Store::open_or_degrade(settings));
    match directory.find(session_id).await {
        Ok(session) if session.state == SessionState::Active => Ok(()),
        Ok(_) => directory.close(session_id).await,
        Err(error) if error.is::<Refusal>() => Ok(()),
        Err(error) => Err(error),
    }
}
