//! Opening and migrating the database, and going on without it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::Health;
use crate::{clock, files, platform};

/// Each takes the database from the version before it. Released ones are never edited.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
];

/// "pwpx", which tells our files from other programs'.
const APPLICATION_ID: i32 = 0x7077_7078;

const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

pub fn open_or_explain(path: &Path, health: &mut Health) -> Connection {
    open(path).unwrap_or_else(|error| {
        health.off = Some(explain(path, &error));
        in_memory()
    })
}

/// A damaged file is set aside and a new one begun. Any other file is left as it is.
pub fn open_or_degrade(path: &Path, health: &mut Health) -> Connection {
    let opened = open(path).or_else(|error| match code(&error) {
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => replace_damaged(path, health),
        _ => Err(error),
    });
    opened.unwrap_or_else(|error| {
        let reason = explain(path, &error);
        tracing::error!("history is off: {reason}");
        health.off = Some(reason);
        in_memory()
    })
}

fn open(path: &Path) -> Result<Connection> {
    let folder = files::folder_of(path);
    platform::create_private_folder(folder)?;
    ensure!(
        !platform::is_network_folder(folder),
        "it is on a network file system, where SQLite is not safe"
    );
    // SQLite gives its other files the permissions of this one.
    platform::private_file().create(true).append(true).open(path)?;
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // The switch to WAL ignores the busy timeout when several proxies start together.
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        match prepare(&mut connection) {
            Err(error)
                if code(&error) == Some(ErrorCode::DatabaseBusy) && Instant::now() < deadline =>
            {
                std::thread::sleep(Duration::from_millis(10));
            }
            prepared => return prepared.map(|()| connection),
        }
    }
}

fn prepare(connection: &mut Connection) -> Result<()> {
    let up_to_date = version(connection)? == MIGRATIONS.len();
    if !up_to_date {
        connection.pragma_update(None, "auto_vacuum", "INCREMENTAL")?;
    }
    // Every session waits while the log is moved into the database, so that is done only at 16 MB.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
         PRAGMA secure_delete = FAST; PRAGMA wal_autocheckpoint = 4000;
         PRAGMA journal_size_limit = 18000000;",
    )?;
    connection.set_prepared_statement_cache_capacity(64);
    if !up_to_date {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for migration in &MIGRATIONS[version(&transaction)?..] {
            transaction.execute_batch(migration)?;
        }
        transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.commit()?;
    }
    // A backup has no log until it is read, and a missing log is taken for a deleted one.
    version(connection).map(drop)
}

/// The version of a database that this release may write to.
fn version(connection: &Connection) -> Result<usize> {
    let (version, application, tables): (u32, i32, u32) = connection.query_row(
        "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_user_version, pragma_application_id",
        [],
        |row| row.try_into(),
    )?;
    let (version, newest) = (version as usize, MIGRATIONS.len());
    ensure!(
        version <= newest,
        "it has format {version}, from a newer pwproxy, and this one knows formats up to {newest}; upgrade pwproxy"
    );
    ensure!(application == APPLICATION_ID || tables == 0, "it belongs to another program");
    Ok(version)
}

fn replace_damaged(path: &Path, health: &mut Health) -> Result<Connection> {
    let with_suffix =
        |path: &Path, suffix: &str| PathBuf::from(format!("{}{suffix}", path.display()));
    let _lock = files::lock(&with_suffix(path, ".repair"))?;
    // Another proxy may have replaced it while we waited.
    if let Ok(connection) = open(path) {
        return Ok(connection);
    }
    let aside = with_suffix(path, &format!(".damaged-{}", clock::now()));
    for suffix in
        ["-wal", "-shm", ""].into_iter().filter(|suffix| with_suffix(path, suffix).exists())
    {
        fs_err::rename(with_suffix(path, suffix), with_suffix(&aside, suffix))
            .context("it is damaged")?;
    }
    tracing::error!("the database was damaged, and has been set aside as {}", aside.display());
    health.set_aside = Some(aside);
    open(path)
}

pub fn in_memory() -> Connection {
    let mut connection =
        Connection::open_in_memory().expect("SQLite can open a database in memory");
    prepare(&mut connection).expect("the migrations apply to an empty database");
    connection
}

pub fn code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code()
}

pub fn explain(path: &Path, error: &anyhow::Error) -> String {
    let fix = match code(error) {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            "Free some disk space, then restart pwproxy"
        }
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
            "Move it aside, then restart pwproxy"
        }
        _ => "PWPROXY_DATABASE_PATH can name another file",
    };
    format!("the database {} cannot be used: {error}. {fix}.", path.display())
}
