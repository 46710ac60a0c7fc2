//! Checkpoints and named logins. Their state is stored encrypted.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::Store;
use super::cipher::Cipher;
use crate::clock::Millis;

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

impl Store {
    pub async fn latest_checkpoint(&self, session_id: &str) -> Result<Option<Checkpoint>> {
        let sql = "SELECT state, url, at FROM checkpoints WHERE session_id = ?1 ORDER BY seq DESC LIMIT 1";
        self.decrypted(sql, session_id.into()).await
    }

    pub async fn login(&self, name: &str) -> Result<Option<Checkpoint>> {
        self.decrypted("SELECT state, url, at FROM logins WHERE name = ?1", name.into()).await
    }

    async fn decrypted(&self, sql: &'static str, key: String) -> Result<Option<Checkpoint>> {
        self.run(move |database| {
            let row: Option<(Vec<u8>, _, _)> = database
                .connection
                .prepare_cached(sql)?
                .query_row([key], |row| row.try_into())
                .optional()?;
            let Some((sealed, url, at)) = row else { return Ok(None) };
            Ok(Some(Checkpoint { state: database.cipher.open(&sealed)?, url, at }))
        })
        .await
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

pub fn write(
    connection: &Connection,
    cipher: &Cipher,
    session_id: &str,
    Checkpoint { state, url, at }: &Checkpoint,
    keep: usize,
) -> Result<()> {
    // A damaged key must not cost the turn its history.
    let sealed = match cipher.seal(state) {
        Ok(sealed) => sealed,
        Err(error) => {
            tracing::error!("a checkpoint was not saved: {error:#}");
            return Ok(());
        }
    };
    connection
        .prepare_cached(
            "INSERT INTO checkpoints (session_id, url, at, state) VALUES (?1, ?2, ?3, ?4)",
        )?
        .execute(params![session_id, url, at, sealed])?;
    connection
        .prepare_cached(
            "DELETE FROM checkpoints WHERE seq IN
             (SELECT seq FROM checkpoints WHERE session_id = ?1 ORDER BY seq DESC LIMIT -1 OFFSET ?2)",
        )?
        .execute(params![session_id, keep as u32])?;
    Ok(())
}
