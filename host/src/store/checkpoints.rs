//! Checkpoints and named logins. Their state is stored encrypted.

use anyhow::Result;
use rusqlite::{OptionalExtension, Params, params};

use super::{Database, Store, patch};
use crate::clock::Millis;

/// Stands before a stored patch, so that one is known without being decrypted.
const PATCH_MARK: &[u8] = b"a patch:";

#[derive(Clone)]
pub struct Checkpoint {
    pub state: String,
    pub url: String,
    pub at: Millis,
}

pub struct Login {
    pub name: String,
    pub url: String,
    pub at: Millis,
}

impl Checkpoint {
    pub(super) fn is_patch(&self) -> bool {
        patch::is_patch(&self.state)
    }
}

impl Store {
    /// It is always whole. A patch that does not fit the checkpoint before it is passed over.
    pub async fn latest_checkpoint(&self, session_id: &str) -> Result<Option<Checkpoint>> {
        let session_id = session_id.to_owned();
        self.run(move |database| {
            let sql = "SELECT state, url, at FROM checkpoints WHERE session_id = ?1
                       ORDER BY seq DESC LIMIT 1 OFFSET ?2";
            let newest = match decrypted(database, sql, params![session_id, 0])? {
                Some(newest) if newest.is_patch() => newest,
                whole => return Ok(whole),
            };
            let whole = decrypted(database, sql, params![session_id, 1])?;
            Ok(whole.map(|whole| match patch::apply(&newest.state, &whole.state) {
                Some(state) => Checkpoint { state, ..newest },
                None => whole,
            }))
        })
        .await
    }

    pub async fn login(&self, name: &str) -> Result<Option<Checkpoint>> {
        let (sql, name) = ("SELECT state, url, at FROM logins WHERE name = ?1", name.to_owned());
        self.run(move |database| decrypted(database, sql, [name])).await
    }

    pub async fn logins(&self) -> Result<Vec<Login>> {
        self.run(|database| {
            let mut select = database
                .connection
                .prepare_cached("SELECT name, url, at FROM logins ORDER BY name")?;
            let logins = select.query_map([], |row| {
                let (name, url, at) = row.try_into()?;
                Ok(Login { name, url, at })
            })?;
            Ok(logins.collect::<Result<_, _>>()?)
        })
        .await
    }

    /// A login is saved at once, since the user is told that it was.
    pub async fn save_login(
        &self,
        name: &str,
        Checkpoint { state, url, at }: Checkpoint,
    ) -> Result<()> {
        let name = name.to_owned();
        self.run(move |database| {
            if let Some(reason) = &database.health.lock().off {
                anyhow::bail!("The login was not saved: {reason}");
            }
            database.cipher.check()?;
            let values = params![name, url, at, database.cipher.seal(&state)?];
            database
                .connection
                .execute("INSERT OR REPLACE INTO logins VALUES (?1, ?2, ?3, ?4)", values)?;
            Ok(())
        })
        .await
    }

    /// Returns whether there was one.
    pub async fn delete_login(&self, name: &str) -> Result<bool> {
        let name = name.to_owned();
        self.run(move |database| {
            Ok(database.connection.execute("DELETE FROM logins WHERE name = ?1", [name])? > 0)
        })
        .await
    }
}

fn decrypted(database: &Database, sql: &str, key: impl Params) -> Result<Option<Checkpoint>> {
    let row: Option<(Vec<u8>, _, _)> =
        database.connection.prepare_cached(sql)?.query_row(key, |row| row.try_into()).optional()?;
    let Some((stored, url, at)) = row else { return Ok(None) };
    let sealed = stored.strip_prefix(PATCH_MARK).unwrap_or(&stored);
    Ok(Some(Checkpoint { state: database.cipher.open(sealed)?, url, at }))
}

/// Only a session's newest checkpoint can be a patch, and the one before it is then kept.
pub fn write(database: &Database, session_id: &str, checkpoint: &Checkpoint) -> Result<()> {
    let Checkpoint { state, url, at } = checkpoint;
    let Database { connection, cipher, retention, .. } = database;
    if !database.is_off()
        && let Err(error) = cipher.check()
    {
        tracing::error!("checkpoints will not outlast this process: {error:#}");
    }
    // A damaged key must not cost the turn its history.
    let sealed = match cipher.seal(state) {
        Ok(sealed) => sealed,
        Err(error) => {
            tracing::error!("a checkpoint was not saved: {error:#}");
            return Ok(());
        }
    };
    let keep = retention.checkpoints_per_session;
    let (stored, keep) = match checkpoint.is_patch() {
        true => ([PATCH_MARK, &sealed].concat(), keep.max(2)),
        false => (sealed, keep),
    };
    connection
        .prepare_cached(
            "DELETE FROM checkpoints WHERE substr(state, 1, length(?2)) = ?2
             AND seq = (SELECT max(seq) FROM checkpoints WHERE session_id = ?1)",
        )?
        .execute(params![session_id, PATCH_MARK])?;
    connection
        .prepare_cached(
            "INSERT INTO checkpoints (session_id, url, at, state) VALUES (?1, ?2, ?3, ?4)",
        )?
        .execute(params![session_id, url, at, stored])?;
    connection
        .prepare_cached(
            "DELETE FROM checkpoints WHERE seq IN
             (SELECT seq FROM checkpoints WHERE session_id = ?1 ORDER BY seq DESC LIMIT -1 OFFSET ?2)",
        )?
        .execute(params![session_id, keep as u32])?;
    Ok(())
}
