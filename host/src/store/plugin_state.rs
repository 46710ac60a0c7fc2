//! Each plugin's key-value space.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use super::{Store, prefix_range};

/// Where one value is kept.
#[derive(Clone, PartialEq, Eq)]
pub struct Slot {
    pub plugin: Arc<str>,
    /// Empty for the scope that all sessions share.
    pub session_id: String,
    pub key: String,
}

impl Store {
    pub(super) async fn value(&self, slot: Slot) -> Result<Option<String>> {
        self.run(move |database| read(&database.connection, &slot)).await
    }

    /// Says whether it wrote. With no `expected` at all, it always does.
    pub(super) async fn set_value_if(
        &self,
        slot: Slot,
        expected: Option<Option<String>>,
        value: Option<String>,
    ) -> Result<bool> {
        self.run(move |database| {
            let transaction =
                database.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let found = read(&transaction, &slot)?;
            if expected.is_some_and(|expected| expected != found) {
                return Ok(false);
            }
            write(&transaction, &slot, value.as_deref())?;
            transaction.commit()?;
            Ok(true)
        })
        .await
    }

    /// The keys that start with the slot's key, each with the bytes that it takes.
    pub(super) async fn sizes(&self, prefix: Slot) -> Result<Vec<(String, u32)>> {
        self.run(move |database| {
            let (from, to) = prefix_range(&prefix.key);
            let mut select = database.connection.prepare_cached(
                "SELECT key, octet_length(key) + octet_length(value) FROM plugin_state
                 WHERE session_id = ?1 AND plugin = ?2 AND key >= ?3 AND key < ?4",
            )?;
            let rows = select
                .query_map(params![prefix.session_id, prefix.plugin, from, to], |row| {
                    row.try_into()
                })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
        .await
    }
}

fn read(connection: &Connection, slot: &Slot) -> Result<Option<String>> {
    let mut select = connection.prepare_cached(
        "SELECT value FROM plugin_state WHERE session_id = ?1 AND plugin = ?2 AND key = ?3",
    )?;
    Ok(select
        .query_row(params![slot.session_id, slot.plugin, slot.key], |row| row.get(0))
        .optional()?)
}

pub fn write(connection: &Connection, slot: &Slot, value: Option<&str>) -> Result<()> {
    let Slot { plugin, session_id, key } = slot;
    match value {
        Some(value) => connection
            .prepare_cached(
                "INSERT INTO plugin_state (session_id, plugin, key, value) VALUES (?1, ?2, ?3, ?4)
                 ON CONFLICT DO UPDATE SET value = excluded.value",
            )?
            .execute(params![session_id, plugin, key, value])?,
        None => connection
            .prepare_cached(
                "DELETE FROM plugin_state WHERE session_id = ?1 AND plugin = ?2 AND key = ?3",
            )?
            .execute(params![session_id, plugin, key])?,
    };
    Ok(())
}
