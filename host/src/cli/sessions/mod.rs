//! `pwproxy sessions`

mod logins;

use anyhow::Result;
use serde_json::json;

use super::output::{self, say, table};
use crate::app::App;
use crate::server::local::Peer;
use crate::session::{Directory, SessionInfo, SessionState, short};
use crate::store::{HistoryFilter, SessionRecord};
use crate::{clock, text};

/// List and end sessions, and manage named logins
#[derive(clap::Subcommand)]
pub enum Command {
    /// List sessions, the most recently active first
    List {
        /// active, recoverable, stale or closed
        #[arg(long)]
        state: Option<SessionState>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show one session and its latest calls
    Show {
        /// The session's id, or the start of it
        id: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// End a session for good. Its checkpoints are deleted, and its history is kept
    Close {
        /// The session's id, or the start of it
        id: String,
    },
    /// Delete every session that is not active, with its history and files
    Clear {
        /// Only those in this state
        #[arg(long)]
        state: Option<SessionState>,
    },
    #[command(flatten)]
    Logins(logins::Command),
}

/// The whole id of a session that the user may have named by a prefix.
pub async fn full_id(directory: &Directory, given: Option<String>) -> Result<Option<String>> {
    match given {
        Some(given) => Ok(Some(directory.find(&given).await?.session_id)),
        None => Ok(None),
    }
}

pub async fn run(command: Command, app: &App) -> Result<()> {
    let directory = app.directory().await?;
    match command {
        Command::List { state, json: true } => output::json(&directory.list(state).await?),
        Command::List { state, json: false } => print(&directory.list(state).await?),
        Command::Show { id, json } => show(&directory, &id, json).await?,
        Command::Close { id } => {
            let id = directory.find(&id).await?.session_id;
            Peer::take_from_background(&app.settings, &id).await?;
            directory.close(&id).await?;
            say(format!("Closed the session {}.", short(&id)));
        }
        Command::Clear { state } => clear(app, &directory, state).await?,
        Command::Logins(command) => logins::run(command, app, &directory.store).await?,
    }
    Ok(())
}

fn print(sessions: &[SessionInfo]) {
    if sessions.is_empty() {
        return say("No sessions match.");
    }
    let row = |session: &SessionInfo| {
        let age = session.snapshot_age_seconds.map_or("none".into(), text::age);
        let url = text::clip(session.url.as_deref().unwrap_or_default(), 80).into();
        [
            short(&session.session_id).into(),
            session.state.to_string(),
            age,
            url,
            session.workspace.clone(),
        ]
    };
    table(["session", "state", "snapshot age ", "url", "workspace"], sessions.iter().map(row));
}

async fn show(directory: &Directory, given: &str, json: bool) -> Result<()> {
    let session = directory.find(given).await?;
    let latest = HistoryFilter {
        session_id: Some(session.session_id.clone()),
        limit: 10,
        ..Default::default()
    };
    let calls = directory.store.requests(latest).await?;
    if json {
        let mut described = json!(session);
        described["profile"] = serde_json::from_str(&session.record.profile)?;
        described["latest_calls"] = json!(calls);
        output::json(&described);
        return Ok(());
    }
    print(std::slice::from_ref(&session));
    say(format!(
        "\nid {}, created {}, profile {}\n",
        session.session_id, session.created_at, session.record.profile
    ));
    table(
        ["ref_id", "time", "tool"],
        calls.into_iter().map(|call| [call.ref_id, clock::rfc3339(call.at), call.tool]),
    );
    Ok(())
}

async fn clear(app: &App, directory: &Directory, state: Option<SessionState>) -> Result<()> {
    // What `pwproxy call` left behind is active only in case it is wanted again.
    for peer in Peer::all(&app.settings).iter().filter(|peer| peer.note.background.is_some()) {
        peer.release(None).await?;
    }
    let (mut deleted, mut running) = (0, 0);
    for session in directory.list(state).await? {
        if !directory.delete(&session.session_id).await? {
            running += 1;
            continue;
        }
        let files = app.settings.paths.output().join(short(&session.session_id));
        if files.exists() {
            fs_err::remove_dir_all(files)?;
        }
        deleted += 1;
    }
    if state.is_none_or(|state| state == SessionState::Closed) {
        directory.store.delete_session(&SessionRecord::none().id).await?;
    }
    directory.store.vacuum().await?;
    say(format!("Deleted {deleted} sessions, and left {running} that are active."));
    Ok(())
}
