//! Requests to the hosts that a plugin was granted.

use anyhow::{Context, Result, anyhow};
use reqwest::redirect::Policy;
use url::Url;

use super::{Answer, reason};
use crate::chain::Grants;
use crate::plugin::bindings::http::{Host, Response};
use crate::plugin::state::State;
use crate::web;

const MAX_BODY_BYTES: u64 = 16 << 20;

impl Host for State {
    async fn fetch(
        &mut self,
        method: String,
        url: String,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
    ) -> Answer<Response> {
        Ok(fetch(&self.plugin.grants, &method, &url, headers, body).await.map_err(reason))
    }
}

async fn fetch(
    grants: &Grants,
    method: &str,
    url: &str,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
) -> Result<Response> {
    let url = Url::parse(url)?;
    let host = url.host_str().context("the URL has no host")?;
    let port = url.port_or_known_default().unwrap_or_default();
    let granted = grants
        .require(&format!("http:{host}:{port}"))
        .or_else(|_| grants.require(&format!("http:{host}")));
    granted.map_err(|denial| anyhow!(denial))?;
    // A redirect could lead to a host that was not granted.
    let mut request = web::client_for(&url)
        .redirect(Policy::none())
        .build()?
        .request(method.parse()?, url)
        .body(body);
    for (name, value) in headers.into_iter().filter(|(name, _)| !name.eq_ignore_ascii_case("host"))
    {
        request = request.header(name, value);
    }
    let response = request.send().await?;
    let header = |(name, value): (&reqwest::header::HeaderName, &reqwest::header::HeaderValue)| {
        (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    };
    Ok(Response {
        status: response.status().as_u16(),
        headers: response.headers().iter().map(header).collect(),
        body: web::read_body(response.bytes_stream(), MAX_BODY_BYTES, |_| {}).await?,
    })
}
