//! Keeping the database within its age and size, and copying it.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::{Database, Store};
use crate::{clock, platform};

/// The tables that grow with use, oldest row first.
const GROWING: [&str; 4] = ["requests", "console_entries", "turns", "decisions"];

/// Rows are deleted a few at a time, so that turns and other proxies are not kept waiting.
const BATCH: u32 = 500;

/// While history is off the database is in memory, where far less fits.
const MAX_BYTES_IN_MEMORY: u64 = 32 << 20;

impl Store {
    /// Deletes history that is too old, then the oldest until the rest fits. Returns how many rows went.
    pub async fn prune_history(&self) -> Result<usize> {
        let mut deleted = 0;
        for step in [delete_expired, delete_excess] {
            while let rows @ 1.. = self.run(step).await? {
                deleted += rows;
            }
            self.run(|database| delete_unused_blobs(&database.connection)).await?;
        }
        self.run(move |database| {
            // Each step of the statement frees one page.
            database
                .connection
                .prepare("PRAGMA incremental_vacuum")?
                .query_map([], |_| Ok(()))?
                .for_each(drop);
            Ok(deleted)
        })
        .await
    }

    /// Rewrites the file without its free space, and so without any trace of deleted rows.
    pub async fn vacuum(&self) -> Result<()> {
        self.run(|database| {
            delete_unused_blobs(&database.connection)?;
            Ok(database.connection.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")?)
        })
        .await
    }

    /// Writes a consistent copy to a new file, even while proxies are running.
    pub async fn backup(&self, to: PathBuf) -> Result<()> {
        self.run(move |database| {
            ensure!(!to.exists(), "{} exists already; give a new file name", to.display());
            let created = platform::private_file().create_new(true).write(true).open(&to);
            created.with_context(|| format!("cannot create {}", to.display()))?;
            let copied = database.connection.execute("VACUUM INTO ?1", [to.to_string_lossy()]);
            // Half a copy would pass for a backup, and stand in the way of the next try.
            let copied = copied.inspect_err(|_| drop(std::fs::remove_file(&to)));
            copied.map(drop).with_context(|| format!("cannot write {}", to.display()))
        })
        .await
    }

    pub async fn is_too_large(&self) -> Result<bool> {
        self.run(is_too_large).await
    }

    /// The bytes in use.
    pub async fn size(&self) -> Result<u64> {
        self.run(|database| used_bytes(&database.connection)).await
    }
}

fn delete_expired(database: &mut Database) -> Result<usize> {
    let cutoff = clock::now() - clock::millis(database.retention.max_age);
    let delete = |table| delete_oldest(&database.connection, table, BATCH, cutoff);
    GROWING.into_iter().map(delete).sum()
}

fn is_too_large(database: &mut Database) -> Result<bool> {
    let in_memory = database.health.lock().off.is_some();
    let limit = if in_memory { MAX_BYTES_IN_MEMORY } else { database.retention.max_bytes };
    let Some(excess @ 1..) = used_bytes(&database.connection)?.checked_sub(limit) else {
        return Ok(false);
    };
    // The limit is on history. If what pruning cannot delete counted, all history would go for it.
    let sql = "SELECT (SELECT total(length(state)) FROM checkpoints) + (SELECT total(length(state)) FROM logins)
               + (SELECT total(octet_length(key) + octet_length(value)) FROM plugin_state)";
    Ok(excess as f64 > database.connection.query_row(sql, [], |row| row.get(0))?)
}

fn delete_excess(database: &mut Database) -> Result<usize> {
    if !is_too_large(database)? {
        return Ok(0);
    }
    let connection = &database.connection;
    let mut deleted = 0;
    for table in GROWING {
        let rows: u32 =
            connection.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))?;
        // A tenth of each table, and never its newest row, which a reply may just have named.
        let share = rows.saturating_sub(1).div_ceil(10).min(10 * BATCH);
        deleted += delete_oldest(connection, table, share, clock::Millis::MAX)?;
    }
    delete_unused_blobs(connection)?;
    Ok(deleted)
}

fn delete_oldest(
    connection: &Connection,
    table: &str,
    rows: u32,
    before: clock::Millis,
) -> Result<usize> {
    let sql = format!(
        "DELETE FROM {table} WHERE seq IN (SELECT seq FROM {table} WHERE at < ?1 ORDER BY seq LIMIT ?2)"
    );
    Ok(connection.execute(&sql, (before, rows))?)
}

fn delete_unused_blobs(connection: &Connection) -> Result<usize> {
    Ok(connection.execute(
        "DELETE FROM blobs WHERE NOT EXISTS (SELECT 1 FROM responses WHERE blob = blobs.id)",
        [],
    )?)
}

fn used_bytes(connection: &Connection) -> Result<u64> {
    let sql = "SELECT (page_count - freelist_count) * page_size
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    Ok(connection.query_row(sql, [], |row| row.get::<_, i64>(0))?.unsigned_abs())
}
