//! What policies allowed, stopped or asked, and what people answered.

use anyhow::Result;
use rusqlite::{Connection, Row, params};
use serde::Serialize;

use super::Store;
use crate::clock::{self, Millis};
use crate::secrets::{Secrets, without_named_credentials, without_url_passwords};
use crate::text;

const LONGEST_TEXT: usize = 2_000;

pub(super) const COLUMNS: &str = "seq, call_id, at, plugin, verdict, subject, reason, answered_by";

#[derive(Clone, Serialize)]
pub struct Decision {
    pub seq: i64,
    /// The client's call. There is none for what a page does between calls.
    pub call_id: Option<String>,
    pub at: Millis,
    pub plugin: String,
    /// `allowed`, `refused`, `noted`, `blocked`, `asked`, `yes`, `no` or `unanswered`.
    pub verdict: String,
    pub subject: String,
    pub reason: String,
    pub answered_by: Option<String>,
}

#[derive(Clone, Default)]
pub struct DecisionFilter {
    pub session_id: Option<String>,
    pub call_id: Option<String>,
    pub limit: u32,
}

impl Decision {
    pub fn new(
        call_id: Option<String>,
        plugin: &str,
        verdict: &str,
        subject: &str,
        reason: &str,
    ) -> Self {
        let [plugin, verdict, subject, reason] =
            [plugin, verdict, subject, reason].map(String::from);
        Self {
            seq: 0,
            call_id,
            at: clock::now(),
            plugin,
            verdict,
            subject,
            reason,
            answered_by: None,
        }
    }

    /// It is cut only now, since half a secret would not be masked.
    pub(super) fn scrub(&mut self, secrets: &Secrets) {
        for text in [&mut self.subject, &mut self.reason] {
            *text = text::clip(
                &secrets.scrub(&without_named_credentials(&without_url_passwords(text))),
                LONGEST_TEXT,
            )
            .into();
        }
    }

    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let (seq, call_id, at, plugin, verdict, subject, reason, answered_by) = row.try_into()?;
        Ok(Self { seq, call_id, at, plugin, verdict, subject, reason, answered_by })
    }
}

impl Store {
    /// Newest first.
    pub async fn decisions(&self, filter: DecisionFilter) -> Result<Vec<Decision>> {
        self.run(move |database| read(&database.connection, &filter)).await
    }
}

pub(super) fn read(connection: &Connection, filter: &DecisionFilter) -> Result<Vec<Decision>> {
    // Only a plain comparison lets SQLite use an index.
    let of_session = if filter.session_id.is_some() { "session_id = ?1" } else { "?1 IS NULL" };
    let of_call = if filter.call_id.is_some() { "call_id = ?2" } else { "?2 IS NULL" };
    let mut select = connection.prepare_cached(&format!(
        "SELECT {COLUMNS} FROM decisions WHERE {of_session} AND {of_call} ORDER BY seq DESC LIMIT ?3"
    ))?;
    let rows = select
        .query_map(params![filter.session_id, filter.call_id, filter.limit], Decision::from_row)?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn write(connection: &Connection, session_id: &str, decision: &Decision) -> Result<()> {
    let Decision { call_id, at, plugin, verdict, subject, reason, answered_by, .. } = decision;
    connection
        .prepare_cached(
            "INSERT INTO decisions (session_id, call_id, at, plugin, verdict, subject, reason, answered_by)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        )?
        .execute(params![session_id, call_id, at, plugin, verdict, subject, reason, answered_by])?;
    Ok(())
}
