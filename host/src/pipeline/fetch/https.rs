//! Downloading a plugin from a web server.

use anyhow::{Result, ensure};
use futures::TryStreamExt;
use reqwest::redirect::Policy;
use url::Url;

use super::{SILENCE, receive};
use crate::web::{self, is_loopback};

const MOST_REDIRECTS: usize = 10;

pub async fn download(url: Url) -> Result<Vec<u8>> {
    let is_local = is_loopback(&url);
    let redirects = Policy::custom(move |attempt| {
        if attempt.url().scheme() != "https" && !(is_local && is_loopback(attempt.url())) {
            attempt.error("it redirects to plain http")
        } else if attempt.previous().len() > MOST_REDIRECTS {
            attempt.error("it redirects too many times")
        } else {
            attempt.follow()
        }
    });
    let client = web::client_for(&url).redirect(redirects).read_timeout(SILENCE).build()?;
    // An error would repeat the address, with any credentials in it.
    let response = client.get(url).send().await.map_err(reqwest::Error::without_url)?;
    ensure!(response.status().is_success(), "the server answered {}", response.status());
    let length = response.content_length();
    receive(response.bytes_stream().map_err(reqwest::Error::without_url), length).await
}
