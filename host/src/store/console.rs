//! What pages logged.

use anyhow::Result;
use rusqlite::{Connection, params};

use super::Store;
use crate::clock::Millis;

#[derive(Clone, Debug)]
pub struct ConsoleEntry {
    pub request_id: String,
    pub document: String,
    pub level: String,
    pub text: String,
    pub location: String,
    pub stack: String,
    pub at: Millis,
}

impl Store {
    /// Oldest first.
    pub async fn console(
        &self,
        session_id: String,
        document: Option<String>,
    ) -> Result<Vec<ConsoleEntry>> {
        self.run(move |database| {
            let of_document = if document.is_some() { "document = ?2" } else { "?2 IS NULL" };
            let mut select = database.connection.prepare_cached(&format!(
                "SELECT request_id, document, level, text, location, stack, at FROM console_entries
                 WHERE session_id = ?1 AND {of_document} ORDER BY seq"
            ))?;
            let entries = select.query_map(params![session_id, document], |row| {
                let (request_id, document, level, text, location, stack, at) = row.try_into()?;
                Ok(ConsoleEntry { request_id, document, level, text, location, stack, at })
            })?;
            Ok(entries.collect::<Result<_, _>>()?)
        })
        .await
    }
}

pub fn write(connection: &Connection, session_id: &str, entries: &[ConsoleEntry]) -> Result<()> {
    let mut insert = connection.prepare_cached(
        "INSERT INTO console_entries (session_id, request_id, document, level, text, location, stack, at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
    )?;
    for ConsoleEntry { request_id, document, level, text, location, stack, at } in entries {
        insert
            .execute(params![session_id, request_id, document, level, text, location, stack, at])?;
    }
    Ok(())
}
