//! Stored calls, their replies, and the cursors that point at them.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;

use super::{Database, Store, bodies, prefix_range};
use crate::chain::Reply;
use crate::clock::Millis;
use crate::refusal::Refusal;
use crate::text;

/// How much of an id a reply shows, unless another id starts the same.
const SHORT_ID: usize = 8;
const SHORTEST_PREFIX: usize = 4;

const COLUMNS: &str = "requests.id, ref_id, session_id, parent_id, tool, arguments, is_error, at";

/// A stored call, without its reply.
#[derive(Clone, Debug, Serialize)]
pub struct Request {
    pub id: String,
    pub ref_id: String,
    pub session_id: String,
    pub parent_id: Option<String>,
    pub tool: String,
    #[serde(skip)]
    pub arguments: Arc<str>,
    pub is_error: bool,
    #[serde(skip)]
    pub at: Millis,
}

#[derive(Clone, Default)]
pub struct HistoryFilter {
    pub session_id: Option<String>,
    pub tool: Option<String>,
    /// Only replies that have this part.
    pub part: Option<String>,
    /// Only calls that were stored before the one with this id.
    pub before: Option<String>,
    /// Without those that were answered outside the plugin that stores them.
    pub only_through_chain: bool,
    pub limit: u32,
}

impl Request {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let (id, ref_id, session_id, parent_id, tool, arguments, is_error, at) = row.try_into()?;
        Ok(Self { id, ref_id, session_id, parent_id, tool, arguments, is_error, at })
    }
}

impl Store {
    /// The shortest form of a new id that no stored id starts with.
    pub(super) async fn short_id(&self, id: String) -> Result<String> {
        self.run(move |database| {
            let mut taken = database
                .connection
                .prepare_cached("SELECT 1 FROM requests WHERE id >= ?1 AND id < ?2 AND id <> ?3")?;
            for length in [SHORT_ID, 13, 18] {
                let (from, to) = prefix_range(&id[..length]);
                if !taken.exists(params![from, to, id])? {
                    return Ok(from);
                }
            }
            Ok(id)
        })
        .await
    }

    /// Finds a call by its id or a unique prefix.
    pub async fn request(&self, given: &str) -> Result<Request> {
        let shown = text::clip(given, 60).into_owned();
        let prefix = given.trim().to_lowercase();
        let mut found = self
            .run(move |database| {
                let (from, to) = prefix_range(&prefix);
                let mut select = database.connection.prepare_cached(&format!(
                    "SELECT {COLUMNS} FROM requests WHERE id >= ?1 AND id < ?2 AND length(?1) >= {SHORTEST_PREFIX}
                     ORDER BY ref_id = ?1 DESC LIMIT 2"
                ))?;
                let mut found: Vec<_> = select.query_map([from, to], Request::from_row)?.collect::<Result<_, _>>()?;
                // The form that a reply showed stays good when a later id starts the same.
                found.truncate(if found.first().is_some_and(|first| first.ref_id == prefix) { 1 } else { 2 });
                Ok(found)
            })
            .await?;
        ensure!(
            found.len() < 2,
            Refusal::Invalid(format!(
                "More than one stored call starts with the ref_id {shown:?}. Give more of it."
            ))
        );
        match found.pop() {
            Some(request) => Ok(request),
            None => bail!(Refusal::Unknown(format!(
                "No stored call has the ref_id {shown:?}. Use the ref_id line of an earlier reply; old calls are pruned."
            ))),
        }
    }

    /// Newest first.
    pub async fn requests(&self, filter: HistoryFilter) -> Result<Vec<Request>> {
        self.run(move |database| {
            // Only a plain comparison lets SQLite use the index.
            let of_session = if filter.session_id.is_some() { "session_id = ?1" } else { "?1 IS NULL" };
            let mut select = database.connection.prepare_cached(&format!(
                "SELECT {COLUMNS} FROM requests WHERE {of_session} AND (?2 IS NULL OR tool = ?2)
                 AND (?3 IS NULL OR EXISTS (SELECT 1 FROM responses WHERE request = seq AND name = ?3))
                 AND (?6 IS NULL OR NOT EXISTS (SELECT 1 FROM responses WHERE request = seq AND name = ?6))
                 AND seq < iif(?4 IS NULL, 9e18, (SELECT seq FROM requests WHERE id = ?4))
                 ORDER BY seq DESC LIMIT ?5"
            ))?;
            let left_out = filter.only_through_chain.then_some(bodies::ASIDE);
            let values = params![filter.session_id, filter.tool, filter.part, filter.before, filter.limit, left_out];
            Ok(select.query_map(values, Request::from_row)?.collect::<Result<_, _>>()?)
        })
        .await
    }

    /// A stored reply, with its parts.
    pub async fn reply(&self, request_id: &str) -> Result<Reply> {
        let request_id = request_id.to_owned();
        self.run(move |database| {
            let (mut result, mut parts) = (None, Vec::new());
            for (name, text) in bodies::read(&database.connection, &request_id, None)? {
                match name.as_str() {
                    bodies::RESULT => result = Some(serde_json::from_str(&text)?),
                    bodies::DELIVERED | bodies::ASIDE => {}
                    _ => parts.push((name, text.into())),
                }
            }
            let Some(result) = result else { bail!("The reply of {request_id} has been pruned.") };
            Ok(Reply { parts: parts.into_iter().collect(), ..Reply::from_result(result) })
        })
        .await
    }

    pub async fn part(&self, request_id: &str, name: &str) -> Result<Option<String>> {
        let (request_id, name) = (request_id.to_owned(), name.to_owned());
        let read = move |database: &mut super::Database| {
            bodies::read(&database.connection, &request_id, Some(&name))
        };
        Ok(self.run(read).await?.pop().map(|(_, text)| text))
    }

    /// The text that the client got, if this call was the client's own.
    pub async fn delivered(&self, request_id: &str) -> Result<Option<String>> {
        self.part(request_id, bodies::DELIVERED).await
    }

    pub(super) async fn cursor(&self, plugin: String, name: String) -> Result<Option<Request>> {
        self.run(move |database| {
            let mut select = database.connection.prepare_cached(&format!(
                "SELECT {COLUMNS} FROM diff_cursors JOIN requests ON seq = request WHERE plugin = ?1 AND name = ?2"
            ))?;
            Ok(select.query_row([plugin, name], Request::from_row).optional()?)
        })
        .await
    }
}

pub fn write_request(database: &Database, request: &Request, reply: &Reply) -> Result<()> {
    let Database { connection, bases, .. } = database;
    // A second `storage` in the chain stores the same call again, and the outer one wins.
    let seq = connection
        .prepare_cached(
            "INSERT OR REPLACE INTO requests (id, ref_id, session_id, parent_id, tool, arguments, is_error, at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        )?
        .insert(params![
            request.id,
            request.ref_id,
            request.session_id,
            request.parent_id,
            request.tool,
            request.arguments,
            request.is_error,
            request.at
        ])?;
    bodies::write(connection, seq, bodies::RESULT, &reply.to_result().to_string())?;
    reply
        .parts
        .iter()
        .try_for_each(|(name, text)| bases.write(connection, &request.session_id, seq, name, text))
}

/// A plugin further out may have turned the stored reply into an error, or an error into none.
pub fn write_delivered(
    connection: &Connection,
    request_id: &str,
    text: &str,
    is_error: bool,
) -> Result<()> {
    connection
        .prepare_cached("UPDATE requests SET is_error = ?2 WHERE id = ?1 AND is_error <> ?2")?
        .execute(params![request_id, is_error])?;
    write_body(connection, request_id, bodies::DELIVERED, text)
}

pub fn write_aside(connection: &Connection, request_id: &str) -> Result<()> {
    write_body(connection, request_id, bodies::ASIDE, "")
}

fn write_body(connection: &Connection, request_id: &str, name: &str, text: &str) -> Result<()> {
    let mut select = connection.prepare_cached("SELECT seq FROM requests WHERE id = ?1")?;
    let seq = select.query_row([request_id], |row| row.get(0)).optional()?;
    seq.map_or(Ok(()), |seq| bodies::write(connection, seq, name, text))
}

pub fn write_cursor(
    connection: &Connection,
    plugin: &str,
    name: &str,
    request_id: &str,
) -> Result<()> {
    connection
        .prepare_cached(
            "INSERT OR REPLACE INTO diff_cursors SELECT ?1, ?2, seq FROM requests WHERE id = ?3",
        )?
        .execute([plugin, name, request_id])?;
    Ok(())
}
