//! The model, behind any endpoint that speaks Chat Completions.

mod completion;
mod identity;
mod retry;

use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};
use url::Url;

use self::completion::Completion;
pub use self::completion::ToolCall;
use self::identity::ManagedIdentity;
use super::options::Problems;
use super::responses::{FOUNDRY_CALL_ID, Request};
use crate::config::Sources;
use crate::secrets::Secrets;
use crate::web;

const OPENAI: &str = "https://api.openai.com/v1";

pub struct Model {
    pub name: String,
    url: Url,
    is_foundry: bool,
    credential: Credential,
    client: reqwest::Client,
}

enum Credential {
    None,
    Bearer(String),
    AzureKey(String),
    Identity(Box<ManagedIdentity>),
}

impl Model {
    pub fn from_settings(
        sources: &Sources,
        secrets: &Arc<Secrets>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let is_set = |name| sources.text(name).is_some();
        let key = |name| {
            sources.text(name).inspect(|key| secrets.conceal_configured(key)).map(String::from)
        };
        // Foundry sets its endpoint in every container, so naming another has to win.
        let names_another =
            is_set("OPENAI_BASE_URL") || (is_set("MODEL") && is_set("OPENAI_API_KEY"));
        let is_foundry = !names_another
            && (is_set("FOUNDRY_PROJECT_ENDPOINT") || is_set("AZURE_AI_MODEL_DEPLOYMENT_NAME"));
        let (name, base, path, credential) = if is_foundry {
            for name in ["FOUNDRY_PROJECT_ENDPOINT", "AZURE_AI_MODEL_DEPLOYMENT_NAME"] {
                if !is_set(name) {
                    problems.add(format!("{name} is not set, and Foundry needs it."));
                }
            }
            let credential = key("AZURE_AI_API_KEY").map(Credential::AzureKey).or_else(|| {
                ManagedIdentity::from_settings(sources, secrets, problems)
                    .map(|it| Credential::Identity(it.into()))
            });
            let base = problems.url(sources, "FOUNDRY_PROJECT_ENDPOINT");
            (sources.text("AZURE_AI_MODEL_DEPLOYMENT_NAME"), base, "/openai/v1", credential)
        } else {
            if !is_set("MODEL") {
                problems.add(
                    "PWPROXY_MODEL is not set. For Foundry, set FOUNDRY_PROJECT_ENDPOINT and \
                     AZURE_AI_MODEL_DEPLOYMENT_NAME instead.",
                );
            }
            if !is_set("OPENAI_API_KEY") && !is_set("OPENAI_BASE_URL") {
                problems.add("OPENAI_API_KEY is not set, nor OPENAI_BASE_URL for a server that needs no key.");
            }
            let base = problems.url(sources, "OPENAI_BASE_URL").or(OPENAI.parse().ok());
            let credential = key("OPENAI_API_KEY").map_or(Credential::None, Credential::Bearer);
            (sources.text("MODEL"), base, "", Some(credential))
        };
        let timeout = problems.note(sources.seconds("MODEL_TIMEOUT", 300))?;
        let mut url = base?;
        // A redirect would carry `api-key` to wherever it points.
        let client =
            web::client_for(&url).timeout(timeout).redirect(reqwest::redirect::Policy::none());
        let client = problems.note(client.build().map_err(Into::into))?;
        url.set_path(&format!("{}{path}/chat/completions", url.path().trim_end_matches('/')));
        Some(Self { name: name?.into(), url, is_foundry, credential: credential?, client })
    }

    /// `tools` are as MCP describes them.
    pub async fn complete(
        &self,
        messages: &[Value],
        tools: &[Value],
        asked: &Request,
    ) -> Result<Completion> {
        let function = |tool: &Value| {
            let description = tool["description"].as_str().unwrap_or_default();
            let function = json!({ "name": tool["name"], "description": description, "parameters": tool["inputSchema"] });
            json!({ "type": "function", "function": function })
        };
        let mut body = asked.sampling.clone();
        body.insert("model".into(), json!(self.name));
        body.insert("messages".into(), messages.into());
        body.insert("tools".into(), tools.iter().map(function).collect());
        let mut request = self.client.post(self.url.clone()).json(&body);
        if let Some(id) = asked.foundry_call_id.as_ref().filter(|_| self.is_foundry) {
            request = request.header(FOUNDRY_CALL_ID, id);
        }
        let request = match &self.credential {
            Credential::None => request,
            Credential::Bearer(key) => request.bearer_auth(key),
            Credential::AzureKey(key) => request.header("api-key", key),
            Credential::Identity(identity) => request.bearer_auth(identity.token().await?),
        };
        Completion::read(&retry::send("The model's endpoint", request).await?)
    }
}
