//! Remote plugins: downloading them, and keeping them by digest.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::config::Paths;
use crate::plugin::Runtime;
use crate::{files, web};

fn kept(paths: &Paths, sha256: &str) -> PathBuf {
    paths.data.join("plugins").join(format!("{sha256}.wasm"))
}

/// The bytes that have this digest, from an earlier download or else from `source`.
pub async fn pinned(paths: &Paths, source: &str, sha256: &str) -> Result<Vec<u8>> {
    if let Some(bytes) =
        std::fs::read(kept(paths, sha256)).ok().filter(|bytes| files::sha256(bytes) == sha256)
    {
        return Ok(bytes);
    }
    let bytes = download(source).await.with_context(|| format!("{source} cannot be downloaded"))?;
    let found = files::sha256(&bytes);
    ensure!(found == sha256, "{source} has the digest {found}, but {sha256} was expected");
    files::replace(&kept(paths, sha256), &bytes)?;
    Ok(bytes)
}

async fn download(source: &str) -> Result<Vec<u8>> {
    let response =
        web::client().https_only(true).build()?.get(source).send().await?.error_for_status()?;
    web::read_body(response.bytes_stream(), Runtime::MAX_COMPONENT_BYTES, |_| {}).await
}
