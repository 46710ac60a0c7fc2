//! The record of turns, and its totals.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{Connection, params};
use serde::Serialize;

use super::Store;
use crate::chain::{Call, Reply, Report};
use crate::clock::{self, Millis};
use crate::secrets::Secrets;
use crate::text;

#[derive(Clone, Serialize)]
pub struct TurnRecord {
    pub id: String,
    pub tool: String,
    pub is_error: bool,
    pub at: Millis,
    /// Upstream's text, and the page that the agent would have had to read.
    pub raw_bytes: u32,
    pub delivered_bytes: u32,
    pub steps: Report,
    pub client: Option<String>,
}

#[derive(Serialize)]
pub struct Stats {
    pub tools: Vec<ToolStats>,
    pub plugins: Vec<PluginStats>,
    pub counters: BTreeMap<String, i64>,
}

#[derive(Serialize)]
pub struct ToolStats {
    pub tool: String,
    pub calls: i64,
    pub errors: i64,
    pub raw_bytes: i64,
    pub delivered_bytes: i64,
}

#[derive(Serialize)]
pub struct PluginStats {
    pub plugin: String,
    pub calls: i64,
    pub micros: i64,
}

impl TurnRecord {
    /// One that ends now, and took no steps.
    pub fn new(call: &Call, delivered: &Reply, secrets: &Secrets) -> Self {
        Self {
            id: call.id.to_string(),
            tool: text::clip(&secrets.scrub(&call.tool), 100).into(),
            is_error: delivered.is_error,
            at: clock::now(),
            raw_bytes: 0,
            delivered_bytes: delivered.text_size().try_into().unwrap_or(u32::MAX),
            steps: Report::new(),
            client: call.caller.as_ref().map(|name| text::clip(&secrets.scrub(name), 100).into()),
        }
    }
}

impl Store {
    /// Totals over the turns that are still stored, of all sessions or one.
    pub async fn stats(&self, session_id: Option<String>) -> Result<Stats> {
        // Only a plain comparison lets SQLite use the index.
        let wanted = if session_id.is_some() { "session_id = ?1" } else { "?1 IS NULL" };
        self.run(move |database| {
            let prepare = |sql: String| database.connection.prepare(&sql);
            let mut tools = prepare(format!(
                "SELECT tool, count(*), sum(is_error), sum(raw_bytes), sum(delivered_bytes) FROM turns
                 WHERE {wanted} GROUP BY tool ORDER BY sum(raw_bytes - delivered_bytes) DESC"
            ))?;
            let mut plugins = prepare(format!(
                "SELECT coalesce(value ->> 'plugin', '(upstream)'), count(*), sum(value ->> 'micros')
                 FROM turns, json_each(steps) WHERE {wanted} GROUP BY 1 ORDER BY 3 DESC"
            ))?;
            let mut counters =
                prepare(format!("SELECT key, sum(value) FROM turns, json_each(counters) WHERE {wanted} GROUP BY key"))?;
            let tools = tools.query_map([&session_id], |row| {
                let (tool, calls, errors, raw_bytes, delivered_bytes) = row.try_into()?;
                Ok(ToolStats { tool, calls, errors, raw_bytes, delivered_bytes })
            })?;
            let plugins = plugins.query_map([&session_id], |row| {
                let (plugin, calls, micros) = row.try_into()?;
                Ok(PluginStats { plugin, calls, micros })
            })?;
            Ok(Stats {
                tools: tools.collect::<Result<_, _>>()?,
                plugins: plugins.collect::<Result<_, _>>()?,
                counters: counters.query_map([&session_id], |row| row.try_into())?.collect::<Result<_, _>>()?,
            })
        })
        .await
    }

    /// Newest first, of one session or one call.
    pub async fn turns(&self, session_or_call: &str, limit: u32) -> Result<Vec<TurnRecord>> {
        let wanted = session_or_call.to_owned();
        self.run(move |database| read(&database.connection, &wanted, limit)).await
    }
}

pub(super) fn read(connection: &Connection, wanted: &str, limit: u32) -> Result<Vec<TurnRecord>> {
    let mut select = connection.prepare_cached(
        "SELECT id, tool, is_error, at, raw_bytes, delivered_bytes, steps, client FROM turns
                 WHERE session_id = ?1 OR id = ?1 ORDER BY seq DESC LIMIT ?2",
    )?;
    let rows = select.query_map(params![wanted, limit], |row| row.try_into())?;
    rows.map(|row| {
        let (id, tool, is_error, at, raw_bytes, delivered_bytes, steps, client) = row?;
        let steps = serde_json::from_str(String::as_str(&steps))?;
        Ok(TurnRecord { id, tool, is_error, at, raw_bytes, delivered_bytes, steps, client })
    })
    .collect()
}

pub fn write(
    connection: &Connection,
    session_id: &str,
    turn: &TurnRecord,
    counters: &BTreeMap<String, u64>,
) -> Result<()> {
    // A call that was given up is recorded then, and again when it ends.
    connection.prepare_cached("DELETE FROM turns WHERE id = ?1")?.execute([&turn.id])?;
    connection
        .prepare_cached(
            "INSERT INTO turns (id, session_id, tool, is_error, at, raw_bytes, delivered_bytes, steps, counters, client)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
        )?
        .execute(params![
            turn.id,
            session_id,
            turn.tool,
            turn.is_error,
            turn.at,
            turn.raw_bytes,
            turn.delivered_bytes,
            serde_json::to_string(&turn.steps)?,
            serde_json::to_string(counters)?,
            turn.client
        ])?;
    Ok(())
}
