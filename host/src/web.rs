//! Outgoing HTTP.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures::{Stream, StreamExt};
use url::Url;

/// Must come before any client is built, a library's included.
#[expect(
    deprecated,
    reason = "the other provider needs a C toolchain that `cargo install` cannot count on"
)]
pub fn enable_tls() {
    // It fails only if it was done before.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

pub fn client() -> reqwest::ClientBuilder {
    enable_tls();
    reqwest::Client::builder()
        .user_agent(concat!("pwproxy/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10))
}

/// `HTTP_PROXY` is not used for this machine: the proxy would get the credentials, and reach itself.
pub fn client_for(url: &Url) -> reqwest::ClientBuilder {
    if is_loopback(url) { client().no_proxy() } else { client() }
}

pub fn is_loopback(url: &Url) -> bool {
    // The host of an `oci://` address is not parsed, so even a numeric one is text.
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Collects a body, and gives up as soon as it passes `limit`. `progress` hears the bytes so far.
pub async fn read_body<B: AsRef<[u8]>, E: Into<anyhow::Error>>(
    chunks: impl Stream<Item = Result<B, E>>,
    limit: u64,
    progress: impl Fn(u64),
) -> Result<Vec<u8>> {
    let (mut chunks, mut body) = (std::pin::pin!(chunks), Vec::new());
    while let Some(chunk) = chunks.next().await {
        body.extend_from_slice(chunk.map_err(Into::into)?.as_ref());
        ensure!(body.len() as u64 <= limit, "it is larger than the limit of {} MiB", limit >> 20);
        progress(body.len() as u64);
    }
    Ok(body)
}
