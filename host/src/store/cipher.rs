//! Encrypting browser state, with a key that is kept outside the database.

use std::cell::RefCell;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};

use crate::files;
use crate::secrets::random;

const NONCE_BYTES: usize = 24;

type Key = [u8; 32];

pub struct Cipher {
    key_file: PathBuf,
    /// Each key that the file has held while this process ran. The last one seals.
    keys: RefCell<Vec<Key>>,
}

impl Cipher {
    pub fn new(key_file: PathBuf) -> Self {
        Self { key_file, keys: RefCell::default() }
    }

    /// Makes sure that the key which seals is on disk. A file that has gone is written again.
    pub fn check(&self) -> Result<()> {
        self.load().map(drop)
    }

    fn load(&self) -> Result<Key> {
        let make = || Ok(self.latest().map_or_else(random, Ok)?.to_vec());
        let key = Key::try_from(files::read_or_create(&self.key_file, make)?).map_err(|_| {
            anyhow!(
                "{} is damaged; remove it to get a new key, and lose saved logins",
                self.key_file.display()
            )
        })?;
        if self.latest() != Some(key) {
            self.keys.borrow_mut().push(key);
        }
        Ok(key)
    }

    fn latest(&self) -> Option<Key> {
        self.keys.borrow().last().copied()
    }

    pub fn seal(&self, state: &str) -> Result<Vec<u8>> {
        let nonce = random::<NONCE_BYTES>()?;
        let packed = zstd::bulk::compress(state.as_bytes(), 1)?;
        let key = self.latest().map_or_else(|| self.load(), Ok)?;
        let sealed = XChaCha20Poly1305::new(&key.into()).encrypt(&XNonce::from(nonce), &packed[..]);
        Ok([&nonce[..], &sealed.map_err(|_| anyhow!("the state cannot be encrypted"))?].concat())
    }

    pub fn open(&self, sealed: &[u8]) -> Result<String> {
        let decrypt = |key: &Key| {
            let (nonce, rest) = sealed.split_first_chunk::<NONCE_BYTES>()?;
            XChaCha20Poly1305::new(&(*key).into()).decrypt(&XNonce::from(*nonce), rest).ok()
        };
        let known = self.keys.borrow().iter().rev().find_map(decrypt);
        let packed = match known {
            Some(packed) => packed,
            None => decrypt(&self.load()?).ok_or_else(|| {
                anyhow!("it was not encrypted with the key in {}", self.key_file.display())
            })?,
        };
        Ok(String::from_utf8(zstd::decode_all(&packed[..])?)?)
    }
}
