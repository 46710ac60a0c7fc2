//! Sessions as they are stored.

use anyhow::Result;
use rusqlite::{Connection, params};

use super::{Store, prefix_range};
use crate::clock::{self, Millis};

/// The calls that belong to no session are stored under this id, which is never listed.
const NO_SESSION: &str = "00000000-0000-0000-0000-000000000000";

#[derive(Clone, Debug)]
pub struct SessionRecord {
    pub id: String,
    pub workspace: String,
    /// JSON.
    pub profile: String,
    pub created_at: Millis,
    pub last_active: Millis,
    pub closed: bool,
    /// The URL and time of the newest checkpoint.
    pub checkpoint: Option<(String, Millis)>,
}

impl SessionRecord {
    pub fn none() -> Self {
        Self::new(NO_SESSION.into(), String::new())
    }

    /// One that starts now, with no device or viewport of its own.
    pub fn new(id: String, workspace: String) -> Self {
        let now = clock::now();
        Self {
            id,
            workspace,
            profile: "{}".into(),
            created_at: now,
            last_active: now,
            closed: false,
            checkpoint: None,
        }
    }
}

impl Store {
    /// The sessions whose id starts with `prefix`, the most recently active first.
    pub async fn sessions(&self, prefix: &str) -> Result<Vec<SessionRecord>> {
        let (from, to) = prefix_range(prefix);
        self.run(move |database| {
            let mut select = database.connection.prepare_cached(
                "SELECT id, workspace, profile, created_at, last_active, closed, url, at FROM sessions
                 LEFT JOIN checkpoints ON seq = (SELECT max(seq) FROM checkpoints WHERE session_id = id)
                 WHERE id >= ?1 AND id < ?2 AND id <> ?3 ORDER BY max(last_active, coalesce(at, 0)) DESC",
            )?;
            let sessions = select.query_map(params![from, to, NO_SESSION], |row| {
                let (id, workspace, profile, created_at, last_active, closed, url, at) = row.try_into()?;
                let checkpoint = Option::zip(url, at);
                Ok(SessionRecord { id, workspace, profile, created_at, last_active, closed, checkpoint })
            })?;
            Ok(sessions.collect::<Result<_, _>>()?)
        })
        .await
    }

    /// Ends a session for good: its browser state goes, and its history stays.
    pub async fn close_session(&self, id: &str) -> Result<()> {
        self.change_session(
            id,
            &[
                "UPDATE sessions SET closed = 1 WHERE id = ?1",
                "DELETE FROM checkpoints WHERE session_id = ?1",
            ],
        )
        .await
    }

    /// Removes a session with all its content, and the record of its turns.
    pub async fn delete_session(&self, id: &str) -> Result<()> {
        let statements = &[
            "DELETE FROM sessions WHERE id = ?1",
            "DELETE FROM plugin_state WHERE session_id = ?1",
            "DELETE FROM turns WHERE session_id = ?1",
            "DELETE FROM decisions WHERE session_id = ?1",
        ];
        self.change_session(id, statements).await
    }

    async fn change_session(&self, id: &str, statements: &'static [&str]) -> Result<()> {
        let id = id.to_owned();
        self.run(move |database| {
            let transaction = database.connection.transaction()?;
            statements.iter().try_for_each(|sql| transaction.execute(sql, [&id]).map(drop))?;
            Ok(transaction.commit()?)
        })
        .await
    }
}

pub fn write(connection: &Connection, session: &SessionRecord) -> Result<()> {
    connection
        .prepare_cached(
            "INSERT INTO sessions (id, workspace, profile, created_at, last_active) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET profile = excluded.profile, last_active = excluded.last_active",
        )?
        .execute(params![session.id, session.workspace, session.profile, session.created_at, clock::now()])?;
    Ok(())
}
