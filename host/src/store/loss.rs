//! Going on in memory when the database's file takes no more writes, or is no longer there.

use anyhow::Result;
use rusqlite::types::Value;
use rusqlite::{Connection, ErrorCode, ffi, params_from_iter};

use super::{Database, open};

/// What live sessions depend on: each table, and which of its rows.
const CARRIED: [(&str, &str); 4] = [
    ("sessions", "true"),
    ("plugin_state", "true"),
    ("logins", "true"),
    // The newest may be a patch to the one before.
    (
        "checkpoints",
        "seq IN (SELECT seq FROM checkpoints AS its WHERE its.session_id = checkpoints.session_id
                 ORDER BY seq DESC LIMIT 2)",
    ),
];

impl Database {
    /// Returns whether a write that failed is worth another try, in memory.
    pub(super) fn degrade_after(&mut self, error: &anyhow::Error) -> bool {
        let lasting = !matches!(
            open::code(error),
            None | Some(
                ErrorCode::DatabaseBusy | ErrorCode::ConstraintViolation | ErrorCode::TooBig
            )
        );
        if !lasting || self.is_off() {
            return false;
        }
        self.degrade(open::explain(&self.path, error));
        true
    }

    /// SQLite goes on writing to a file that was deleted, and all of that ends with the process.
    pub(super) fn degrade_if_file_is_gone(&mut self) {
        let Some(path) = self.connection.path().filter(|path| !path.is_empty()) else { return };
        let has_log = || std::fs::exists(format!("{path}-wal")).unwrap_or(true);
        if !has_moved(&self.connection) && has_log() {
            return;
        }
        // What is left in the log would be applied to whichever file takes this one's place.
        let _ = self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        self.degrade(format!(
            "the database {} was deleted or replaced while pwproxy ran. Restart pwproxy.",
            self.path.display()
        ));
    }

    pub(super) fn is_off(&self) -> bool {
        self.health.lock().off.is_some()
    }

    fn degrade(&mut self, reason: String) {
        tracing::error!("history is off: {reason}");
        let memory = open::in_memory();
        for (table, rows) in CARRIED {
            if let Err(error) = copy(&self.connection, &memory, table, rows) {
                tracing::warn!("not all {table} could be read from the database: {error}");
            }
        }
        self.connection = memory;
        self.health.lock().off = Some(reason);
    }
}

fn copy(from: &Connection, to: &Connection, table: &str, condition: &str) -> Result<()> {
    let mut select = from.prepare(&format!("SELECT * FROM {table} WHERE {condition}"))?;
    let columns = select.column_count();
    let mut insert =
        to.prepare(&format!("INSERT INTO {table} VALUES ({})", vec!["?"; columns].join(", ")))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let values: Result<Vec<Value>, _> = (0..columns).map(|column| row.get(column)).collect();
        insert.execute(params_from_iter(values?))?;
    }
    Ok(())
}

/// Only SQLite can be asked: to open the file and close it again would drop its locks.
fn has_moved(connection: &Connection) -> bool {
    let mut moved: std::ffi::c_int = 0;
    // SAFETY: the connection is open, and this operation writes one `int` or nothing.
    unsafe {
        ffi::sqlite3_file_control(
            connection.handle(),
            c"main".as_ptr(),
            ffi::SQLITE_FCNTL_HAS_MOVED,
            (&raw mut moved).cast(),
        );
    }
    moved != 0
}
