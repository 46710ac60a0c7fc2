//! The model, behind an endpoint that speaks the Responses API or Chat Completions.

mod chat_api;
mod completion;
mod dialogue;
mod endpoint;
mod identity;
mod responses_api;
pub mod retry;

use std::sync::Arc;

use url::Url;

pub use self::completion::{ToolCall, ToolResult};
pub use self::dialogue::{Dialogue, Prompt};
pub use self::endpoint::{Credential, Endpoint};
use super::options::Problems;
use crate::config::Sources;
use crate::secrets::Secrets;

const OPENAI: &str = "https://api.openai.com/v1";

/// The domains of OpenAI's and Azure's own servers.
const WITH_RESPONSES: [&str; 4] =
    ["api.openai.com", "openai.azure.com", "services.ai.azure.com", "cognitiveservices.azure.com"];

#[derive(Clone, Copy, PartialEq)]
enum Api {
    Responses,
    Chat,
}

pub struct Model {
    pub name: String,
    pub sees_screenshots: bool,
    endpoint: Endpoint,
    api: Api,
    /// Whether the user named the API, so that the other is never tried.
    api_is_fixed: bool,
}

impl Api {
    fn named(name: &str) -> Result<Self, &'static str> {
        match name.to_lowercase().as_str() {
            "responses" => Ok(Self::Responses),
            "chat" => Ok(Self::Chat),
            _ => Err("responses or chat"),
        }
    }

    fn usual_at(base: &Url) -> Self {
        let host = format!(".{}", base.host_str().unwrap_or_default());
        let is_known = WITH_RESPONSES.iter().any(|domain| host.ends_with(&format!(".{domain}")));
        if is_known { Self::Responses } else { Self::Chat }
    }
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
            let credential = key("AZURE_AI_API_KEY")
                .map(Credential::AzureKey)
                .or_else(|| Credential::identity(sources, secrets, problems));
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
        let named_api = problems.note(sources.parse("MODEL_API", Api::named)).flatten();
        let sees_screenshots = problems.note(sources.switch("MODEL_SEES_SCREENSHOTS")).flatten();
        let timeout = problems.note(sources.seconds("MODEL_TIMEOUT", 300))?;
        let base = base?;
        let usual_api = if is_foundry { Api::Responses } else { Api::usual_at(&base) };
        Some(Self {
            endpoint: problems.note(Endpoint::new(base, path, credential?, timeout))?,
            name: name?.into(),
            sees_screenshots: sees_screenshots == Some(true),
            api: named_api.unwrap_or(usual_api),
            api_is_fixed: named_api.is_some(),
        })
    }
}
