//! Remote plugins: downloading them, and keeping them by digest.

mod address;
mod downloads;
mod https;
mod oci;

use std::time::Duration;

use anyhow::{Context, Result};
use futures::Stream;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub use self::address::without_credentials;
pub use self::downloads::{kept, prune};
use super::lock::require_digest;
use crate::config::Paths;
use crate::plugin::Runtime;
use crate::{files, web};

/// How long a server may send nothing.
const SILENCE: Duration = Duration::from_secs(30);

/// The bytes that have the digest `sha256`, or without one, what `source` serves now.
pub async fn get(paths: &Paths, source: &str, sha256: Option<&str>) -> Result<Vec<u8>> {
    if let Some(bytes) = sha256.and_then(|sha256| kept(paths, sha256)) {
        return Ok(bytes);
    }
    let shown = without_credentials(source);
    let download = async {
        let url = address::parse(source)?;
        match url.scheme() {
            "oci" => oci::download(&url, sha256).await,
            _ => https::download(url).await,
        }
    };
    let bytes = download.await.with_context(|| format!("{shown} cannot be downloaded"))?;
    let found = files::sha256(&bytes);
    require_digest(&shown, &found, sha256)?;
    downloads::keep(paths, &found, &bytes)?;
    Ok(bytes)
}

/// Collects a component, with a progress bar if standard error is a terminal.
async fn receive<B: AsRef<[u8]>, E: Into<anyhow::Error>>(
    chunks: impl Stream<Item = Result<B, E>>,
    length: Option<u64>,
) -> Result<Vec<u8>> {
    Runtime::check_size(length.unwrap_or_default())?;
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length), "Downloading {bar:30} {bytes} of {total_bytes}"),
        None => (ProgressBar::no_length(), "Downloading {spinner} {bytes}"),
    };
    let bar = bar
        .with_style(ProgressStyle::with_template(template)?)
        .with_finish(ProgressFinish::AndClear);
    web::read_body(chunks, Runtime::MAX_COMPONENT_BYTES, |received| bar.set_position(received))
        .await
}
