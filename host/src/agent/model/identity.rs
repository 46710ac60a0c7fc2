//! Tokens for Foundry from Azure's managed identity.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;
use tokio::sync::Mutex;
use url::Url;

use super::retry;
use crate::agent::options::Problems;
use crate::config::Sources;
use crate::secrets::{Masking, Secrets};
use crate::{clock, web};

const RESOURCE: &str = "https://ai.azure.com";
const INSTANCE_METADATA: &str = "http://169.254.169.254";

/// A token is replaced this many seconds before it expires.
const MARGIN: i64 = 300;

pub struct ManagedIdentity {
    url: Url,
    header: (&'static str, String),
    client: reqwest::Client,
    secrets: Arc<Secrets>,
    /// With the second at which it expires.
    token: Mutex<Option<(String, i64, Masking)>>,
}

impl ManagedIdentity {
    /// Containers and App Service name an endpoint. A virtual machine has the metadata service.
    pub fn from_settings(
        sources: &Sources,
        secrets: &Arc<Secrets>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let (mut url, version, header) = match sources.text("IDENTITY_ENDPOINT") {
            Some(_) => {
                let secret = sources.text("IDENTITY_HEADER");
                let secret =
                    problems
                        .note(secret.context(
                            "IDENTITY_HEADER is not set, and IDENTITY_ENDPOINT needs it.",
                        ))?;
                secrets.conceal_configured(secret);
                let url = problems.url(sources, "IDENTITY_ENDPOINT")?;
                (url, "2019-08-01", ("x-identity-header", secret.into()))
            }
            None => {
                let host = problems.url(sources, "AZURE_POD_IDENTITY_AUTHORITY_HOST");
                let host = host.or(INSTANCE_METADATA.parse().ok())?;
                (
                    host.join("/metadata/identity/oauth2/token").ok()?,
                    "2018-02-01",
                    ("metadata", "true".into()),
                )
            }
        };
        url.query_pairs_mut()
            .extend_pairs([("api-version", version), ("resource", RESOURCE)])
            .extend_pairs(sources.text("AZURE_CLIENT_ID").map(|id| ("client_id", id)));
        let client = web::client().no_proxy().timeout(Duration::from_secs(30)).build();
        let client = problems.note(client.map_err(Into::into))?;
        Some(Self { url, header, client, secrets: secrets.clone(), token: Mutex::default() })
    }

    pub async fn token(&self) -> Result<String> {
        let (mut held, now) = (self.token.lock().await, clock::now() / 1_000);
        if let Some((token, ..)) = held.as_ref().filter(|(_, expires, _)| now < expires - MARGIN) {
            return Ok(token.clone());
        }
        let request = self.client.get(self.url.clone()).header(self.header.0, &self.header.1);
        let body = retry::send("The managed identity's endpoint", request).await;
        let body =
            body.context("There is no token for Foundry, and AZURE_AI_API_KEY is not set")?;
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        let token =
            answer["access_token"].as_str().context("The managed identity gave no token.")?;
        let expires = &answer["expires_on"];
        let expires = expires.as_i64().or_else(|| expires.as_str()?.parse().ok()).unwrap_or(now);
        *held = Some((token.into(), expires, self.secrets.conceal_for_now(&[token.into()])));
        Ok(token.into())
    }
}
