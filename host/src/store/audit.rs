//! The audit trail: each call of a client with its decisions, and the decisions between calls.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::{Decision, DecisionFilter, Store, TurnRecord, bodies, decisions, stats};
use crate::clock::Millis;

#[derive(Clone, Default)]
pub struct AuditFilter {
    pub session_id: Option<String>,
    pub since: Millis,
}

pub struct AuditEntry {
    pub session_id: String,
    /// None for a decision outside any call that is still stored.
    pub call: Option<TurnRecord>,
    /// As JSON, if a plugin stored the call.
    pub arguments: Option<String>,
    /// What the client was told, if the call failed and was stored.
    pub error: Option<String>,
    /// Oldest first.
    pub decisions: Vec<Decision>,
}

impl Store {
    /// Hands each entry to `take`, oldest first, so that a long trail need not fit in memory.
    pub async fn audit(
        &self,
        filter: AuditFilter,
        mut take: impl FnMut(AuditEntry) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.run(move |database| {
            let connection = &database.connection;
            let mut select = connection.prepare(
                "SELECT * FROM (
                     SELECT at, seq, session_id, id FROM turns UNION ALL
                     SELECT at, seq, session_id, NULL FROM decisions WHERE NOT EXISTS (SELECT 1 FROM turns WHERE id = call_id))
                 WHERE at >= ?1 AND (?2 IS NULL OR session_id = ?2) ORDER BY at, seq",
            )?;
            let rows = select.query_map(params![filter.since, filter.session_id], |row| row.try_into())?;
            for row in rows {
                let (_, seq, session_id, call_id): (Millis, i64, String, Option<String>) = row?;
                take(match call_id {
                    Some(id) => of_call(connection, session_id, id)?,
                    None => between_calls(connection, session_id, seq)?,
                })?;
            }
            Ok(())
        })
        .await
    }
}

fn of_call(connection: &Connection, session_id: String, id: String) -> Result<AuditEntry> {
    let call = stats::read(connection, &id, 1)?.pop();
    let mut select = connection.prepare_cached("SELECT arguments FROM requests WHERE id = ?1")?;
    let arguments = select.query_row([&id], |row| row.get(0)).optional()?;
    let error = match call.as_ref().is_some_and(|call| call.is_error) {
        true => bodies::read(connection, &id, Some(bodies::DELIVERED))?.pop().map(|(_, text)| text),
        false => None,
    };
    let filter = DecisionFilter { session_id: None, call_id: Some(id), limit: u32::MAX };
    let mut decisions = decisions::read(connection, &filter)?;
    decisions.sort_by_key(|decision| (decision.at, decision.seq));
    Ok(AuditEntry { session_id, call, arguments, error, decisions })
}

fn between_calls(connection: &Connection, session_id: String, seq: i64) -> Result<AuditEntry> {
    let mut select = connection
        .prepare_cached(&format!("SELECT {} FROM decisions WHERE seq = ?1", decisions::COLUMNS))?;
    let decisions = vec![select.query_row([seq], Decision::from_row)?];
    Ok(AuditEntry { session_id, call: None, arguments: None, error: None, decisions })
}
