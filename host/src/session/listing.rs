//! All of this user's sessions, whichever process owns them, and the state of each.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde::Serialize;

use super::ownership::{Locks, Ownership};
use super::short;
use crate::config::Settings;
use crate::refusal::Refusal;
use crate::store::{SessionRecord, Store};
use crate::{clock, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SessionState {
    /// A running proxy owns it.
    Active,
    /// It has no owner, and a recent checkpoint.
    Recoverable,
    /// It has no owner, and only an old checkpoint.
    Stale,
    /// It has no checkpoint to go on from.
    Closed,
}

const STATES: [(SessionState, &str); 4] = [
    (SessionState::Active, "active"),
    (SessionState::Recoverable, "recoverable"),
    (SessionState::Stale, "stale"),
    (SessionState::Closed, "closed"),
];

impl fmt::Display for SessionState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(STATES[*self as usize].1)
    }
}

impl FromStr for SessionState {
    type Err = anyhow::Error;

    fn from_str(given: &str) -> Result<Self> {
        let found = STATES.iter().find(|(_, name)| name.eq_ignore_ascii_case(given.trim()));
        let unknown = || {
            anyhow!(
                "{:?} is not a state. Use active, recoverable, stale or closed.",
                text::clip(given, 40)
            )
        };
        found.map(|(state, _)| *state).ok_or_else(unknown)
    }
}

#[derive(Clone, Serialize)]
pub struct SessionInfo {
    pub session_id: String,
    pub state: SessionState,
    /// As of the last checkpoint.
    pub url: Option<String>,
    pub snapshot_age_seconds: Option<u64>,
    pub workspace: String,
    pub created_at: String,
    pub last_active: String,
    #[serde(skip)]
    pub record: SessionRecord,
}

#[derive(Clone)]
pub struct Directory {
    pub store: Store,
    pub(super) locks: Locks,
    max_age: Duration,
}

impl Directory {
    pub fn new(settings: &Settings, store: Store) -> Self {
        Self { store, locks: Locks::beside(&settings.database), max_age: settings.sessions.max_age }
    }

    /// The most recently active first.
    pub async fn list(&self, state: Option<SessionState>) -> Result<Vec<SessionInfo>> {
        let mut sessions = self.starting_with("").await?;
        sessions.retain(|session| state.is_none_or(|state| session.state == state));
        Ok(sessions)
    }

    /// Finds a session by its id or a unique prefix.
    pub async fn find(&self, given: &str) -> Result<SessionInfo> {
        let (prefix, shown) = (given.trim().to_lowercase(), text::clip(given, 60));
        match &self.starting_with(&prefix).await?[..] {
            [only] if !prefix.is_empty() => Ok(only.clone()),
            [_, _, ..] if !prefix.is_empty() => {
                bail!(Refusal::Invalid(format!(
                    "More than one session's id starts with {shown:?}. Give more of it."
                )))
            }
            _ => bail!(Refusal::Unknown(format!(
                "No session has the id {shown:?}. Call list_sessions to see them, or create_new_session."
            ))),
        }
    }

    /// Takes a session over, unless a running proxy has it.
    pub(super) fn acquire(&self, session_id: &str) -> Result<Ownership> {
        self.locks.acquire(session_id)?.ok_or_else(|| {
            let id = short(session_id);
            Refusal::Conflict(format!("The session {id} belongs to another running pwproxy. End that one first, or copy its login with create_new_session(from=\"{id}\").")).into()
        })
    }

    /// Ends a session for good, unless a running proxy has it.
    pub async fn close(&self, session_id: &str) -> Result<()> {
        let _ownership = self.acquire(session_id)?;
        self.store.close_session(session_id).await
    }

    /// Removes a session from the database. Returns false, and leaves it, if a running proxy has it.
    pub async fn delete(&self, session_id: &str) -> Result<bool> {
        let Ok(_ownership) = self.acquire(session_id) else { return Ok(false) };
        self.store.delete_session(session_id).await.map(|()| true)
    }

    async fn starting_with(&self, prefix: &str) -> Result<Vec<SessionInfo>> {
        let (records, locks) = (self.store.sessions(prefix).await?, self.locks.clone());
        let owned = tokio::task::spawn_blocking(move || locks.owned()).await?;
        let describe = |record: SessionRecord| {
            let age = record.checkpoint.as_ref().map(|(_, at)| clock::seconds_since(*at));
            SessionInfo {
                state: match age {
                    _ if owned.contains(&record.id) => SessionState::Active,
                    Some(age) if !record.closed && age < self.max_age.as_secs() => {
                        SessionState::Recoverable
                    }
                    Some(_) if !record.closed => SessionState::Stale,
                    _ => SessionState::Closed,
                },
                session_id: record.id.clone(),
                url: record.checkpoint.as_ref().map(|(url, _)| url.clone()),
                snapshot_age_seconds: age,
                workspace: record.workspace.clone(),
                created_at: clock::rfc3339(record.created_at),
                last_active: clock::rfc3339(record.last_active),
                record,
            }
        };
        Ok(records.into_iter().map(describe).collect())
    }
}
