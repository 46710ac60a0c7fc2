//! A Foundry project's storage API. Unlike a container, it outlasts an idle conversation.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use super::MOST_MESSAGES;
use crate::agent::model::retry::{self, Refused};
use crate::agent::model::{Credential, Endpoint};
use crate::agent::options::Problems;
use crate::agent::responses::{Caller, Message, Request};
use crate::config::Sources;
use crate::framing;
use crate::secrets::Secrets;

const NAME: &str = "Foundry's storage";
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Storage(Endpoint);

impl Storage {
    pub fn new(sources: &Sources, secrets: &Arc<Secrets>, problems: &mut Problems) -> Option<Self> {
        if sources.text("FOUNDRY_PROJECT_ENDPOINT").is_none() {
            problems.add("FOUNDRY_PROJECT_ENDPOINT is not set, and Foundry needs it.");
        }
        let project = problems.url(sources, "FOUNDRY_PROJECT_ENDPOINT")?;
        let credential = Credential::identity(sources, secrets, problems)?;
        problems.note(Endpoint::new(project, "/storage", credential, TIMEOUT)).map(Self)
    }

    pub async fn read(&self, conversation: &str, caller: &Caller) -> Result<Vec<Message>> {
        let query = [("limit", &*MOST_MESSAGES.to_string()), ("conversation_id", conversation)];
        let json = |body: Vec<u8>| {
            framing::parse::<Vec<Value>>(&body).with_context(|| format!("{NAME} gave no list"))
        };
        let ids = json(self.send("/history/item_ids", &query, None, caller).await?)?;
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let wanted = Some(json!({ "item_ids": ids }));
        let items = json(self.send("/items/batch/retrieve", &[], wanted, caller).await?)?;
        Ok(Message::all_in(&items.into()))
    }

    /// Stores `response`, with `said` as its output.
    pub async fn add(
        &self,
        request: &Request,
        mut response: Value,
        said: &[Message],
    ) -> Result<()> {
        let item = |Message { role, text }: &Message| {
            let part = match *role {
                "user" => json!({ "type": "input_text", "text": text }),
                _ => {
                    json!({ "type": "output_text", "text": text, "annotations": [], "logprobs": [] })
                }
            };
            let id = request.caller.new_id("msg");
            json!({ "type": "message", "id": id, "status": "completed", "role": role, "content": [part] })
        };
        response["output"] = said.iter().map(item).collect();
        let input = Vec::from_iter(request.messages.iter().map(item));
        let body = json!({ "response": response, "input_items": input, "history_item_ids": [] });
        // An attempt whose answer was lost has stored it already.
        let is_stored = |refused: &Refused| refused.status == StatusCode::CONFLICT;
        match self.send("/responses", &[], Some(body), &request.caller).await {
            Err(error) if !error.downcast_ref().is_some_and(is_stored) => Err(error),
            _ => Ok(()),
        }
    }

    async fn send(
        &self,
        path: &str,
        query: &[(&str, &str)],
        body: Option<Value>,
        caller: &Caller,
    ) -> Result<Vec<u8>> {
        let mut url = self.0.url(path);
        url.query_pairs_mut().append_pair("api-version", "v1").extend_pairs(query);
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let mut request = self.0.request(method, url, caller.call_id.as_ref()).await?;
        if let Some(body) = body {
            request = request.json(&body);
        }
        retry::send(NAME, request).await
    }
}
