//! A server's address and the credential for it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use reqwest::header::HeaderValue;
use reqwest::{Method, RequestBuilder};
use url::Url;

use super::identity::ManagedIdentity;
use crate::agent::options::Problems;
use crate::agent::responses::FOUNDRY_CALL_ID;
use crate::config::Sources;
use crate::secrets::Secrets;
use crate::web;

pub struct Endpoint {
    base: Url,
    credential: Credential,
    client: reqwest::Client,
}

pub enum Credential {
    None,
    Bearer(String),
    AzureKey(String),
    Identity(Box<ManagedIdentity>),
}

impl Credential {
    pub fn identity(
        sources: &Sources,
        secrets: &Arc<Secrets>,
        problems: &mut Problems,
    ) -> Option<Self> {
        ManagedIdentity::from_settings(sources, secrets, problems)
            .map(|it| Self::Identity(it.into()))
    }
}

impl Endpoint {
    /// `path` is added to `base`.
    pub fn new(base: Url, path: &str, credential: Credential, timeout: Duration) -> Result<Self> {
        // A redirect would carry `api-key` to wherever it points.
        let client =
            web::client_for(&base).timeout(timeout).redirect(reqwest::redirect::Policy::none());
        Ok(Self { base: extended(base, path), credential, client: client.build()? })
    }

    /// `path` starts with a slash.
    pub fn url(&self, path: &str) -> Url {
        extended(self.base.clone(), path)
    }

    /// A signed request. `call_id` is that of the task's own request, and only Foundry gets it.
    pub async fn request(
        &self,
        method: Method,
        url: Url,
        call_id: Option<&HeaderValue>,
    ) -> Result<RequestBuilder> {
        let request = self.client.request(method, url);
        let request = match &self.credential {
            Credential::None => return Ok(request),
            Credential::Bearer(key) => return Ok(request.bearer_auth(key)),
            Credential::AzureKey(key) => request.header("api-key", key),
            Credential::Identity(identity) => request.bearer_auth(identity.token().await?),
        };
        Ok(match call_id {
            Some(id) => request.header(FOUNDRY_CALL_ID, id),
            None => request,
        })
    }
}

fn extended(mut url: Url, path: &str) -> Url {
    url.set_path(&format!("{}{path}", url.path().trim_end_matches('/')));
    url
}
