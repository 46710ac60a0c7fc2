//! Encrypting browser state, with a key that is kept outside the database.

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};

use crate::files;
use crate::secrets::random;

const NONCE_BYTES: usize = 24;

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

    pub fn seal(&self, state: &str) -> Result<Vec<u8>> {
        let nonce = random::<NONCE_BYTES>()?;
        let packed = zstd::bulk::compress(state.as_bytes(), 1)?;
        let sealed = self.load()?.encrypt(&XNonce::from(nonce), &packed[..]);
        Ok([&nonce[..], &sealed.map_err(|_| anyhow!("the state cannot be encrypted"))?].concat())
    }

    pub fn open(&self, sealed: &[u8]) -> Result<String> {
        let cipher = self.load()?;
        let packed = sealed
            .split_first_chunk::<NONCE_BYTES>()
            .and_then(|(nonce, rest)| cipher.decrypt(&XNonce::from(*nonce), rest).ok())
            .ok_or_else(|| {
                anyhow!("it was not encrypted with the key in {}", self.key_file.display())
            })?;
        Ok(String::from_utf8(zstd::decode_all(&packed[..])?)?)
    }
}
