//! Checkpoints and named logins, encrypted with a key that is kept outside the database.

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use rusqlite::{Connection, OptionalExtension, params};

use super::Store;
use crate::clock::Millis;
use crate::files;

const NONCE_BYTES: usize = 24;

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

pub struct Cipher {
    key_file: PathBuf,
    loaded: OnceCell<XChaCha20Poly1305>,
}

impl Cipher {
    pub fn new(key_file: PathBuf) -> Self {
        Self { key_file, loaded: OnceCell::new() }
    }

    fn load(&self) -> Result<&XChaCha20Poly1305> {
        if let Some(cipher) = self.loaded.get() {
            return Ok(cipher);
        }
        let key = files::read_or_create(&self.key_file, || Ok(random::<32>()?.to_vec()))?;
        let cipher = XChaCha20Poly1305::new_from_slice(&key).map_err(|_| {
            anyhow!(
                "{} is damaged; remove it to get a new key, and lose saved logins",
                self.key_file.display()
            )
        })?;
        Ok(self.loaded.get_or_init(|| cipher))
    }

    /// Whether the key can be read, or made.
    pub fn check(&self) -> Result<()> {
        self.load().map(drop)
    }

    fn seal(&self, state: &str) -> Result<Vec<u8>> {
        let nonce = random::<NONCE_BYTES>()?;
        let packed = zstd::bulk::compress(state.as_bytes(), 1)?;
        let sealed = self.load()?.encrypt(&XNonce::from(nonce), &packed[..]);
        Ok([&nonce[..], &sealed.map_err(|_| anyhow!("the state cannot be encrypted"))?].concat())
    }

    fn open(&self, (sealed, url, at): (Vec<u8>, String, Millis)) -> Result<Checkpoint> {
        let cipher = self.load()?;
        let packed = sealed
            .split_first_chunk::<NONCE_BYTES>()
            .and_then(|(nonce, rest)| cipher.decrypt(&XNonce::from(*nonce), rest).ok())
            .ok_or_else(|| {
                anyhow!("it was not encrypted with the key in {}", self.key_file.display())
            })?;
        Ok(Checkpoint { state: String::from_utf8(zstd::decode_all(&packed[..])?)?, url, at })
    }
}

fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("no randomness: {error}"))?;
    Ok(bytes)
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
            let row = database
                .connection
                .prepare_cached(sql)?
                .query_row([key], |row| row.try_into())
                .optional()?;
            row.map(|row| database.cipher.open(row)).transpose()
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
