//! One task's exchange with the model. The server stores nothing, so each request holds all of it.

use anyhow::{Error, Result, anyhow};
use reqwest::Method;
use serde_json::{Value, json};

use super::completion::{Completion, ToolResult};
use super::retry::{self, Refused, TimedOut};
use super::{Api, Model, chat_api, responses_api};
use crate::agent::responses::{Message, Request};

/// What each request starts with.
pub struct Prompt<'a> {
    pub instructions: String,
    pub messages: Vec<Message>,
    /// As MCP describes them.
    pub tools: &'a [Value],
    pub request: &'a Request,
}

pub struct Dialogue<'a> {
    model: &'a Model,
    prompt: Prompt<'a>,
    api: Api,
    asks_for_reasoning: bool,
    /// The model's replies and the results of its calls, in the form of `api`.
    turns: Vec<Value>,
}

impl<'a> Dialogue<'a> {
    pub fn new(model: &'a Model, prompt: Prompt<'a>) -> Self {
        Self { model, prompt, api: model.api, asks_for_reasoning: true, turns: Vec::new() }
    }

    /// A task's first request may be sent again over the other API, which the task then keeps.
    pub async fn ask(&mut self) -> Result<Completion> {
        let error = match self.ask_over_this_api().await {
            Err(error) if self.turns.is_empty() && !self.model.api_is_fixed => error,
            outcome => return outcome,
        };
        let (other, name) = match (self.api, error.downcast_ref::<Refused>()) {
            // Some of Foundry's models, and some keys, are only for Chat Completions.
            (Api::Responses, Some(_)) => (Api::Chat, "Chat Completions"),
            // A gateway passes on OpenAI's advice.
            (Api::Chat, Some(refused)) if refused.message.contains("/responses") => {
                (Api::Responses, "the Responses API")
            }
            _ => return Err(error),
        };
        tracing::info!("trying {name}, which PWPROXY_MODEL_API can choose at once: {error}");
        self.api = other;
        let both = |second: Error| anyhow!("{error}\nThen over {name}: {second:#}");
        self.ask_over_this_api().await.map_err(both)
    }

    /// `results` has one for each of the completion's calls, in their order.
    pub fn add_turn(&mut self, completion: &Completion, results: &[ToolResult]) {
        self.turns.extend(match self.api {
            Api::Responses => responses_api::turn(completion, results),
            Api::Chat => chat_api::turn(completion, results),
        });
    }

    async fn ask_over_this_api(&mut self) -> Result<Completion> {
        if self.api == Api::Chat {
            let body = chat_api::body(&self.prompt, &self.turns);
            return chat_api::read(&self.post("/chat/completions", body).await?);
        }
        loop {
            let body = responses_api::body(&self.prompt, &self.turns, self.asks_for_reasoning);
            let is_about_reasoning = |error: &Error| {
                error.downcast_ref().is_some_and(|it: &Refused| it.param.starts_with("include"))
            };
            match self.post("/responses", body).await {
                // A model that does not reason may refuse to be asked for its reasoning.
                Err(error) if self.asks_for_reasoning && is_about_reasoning(&error) => {
                    self.asks_for_reasoning = false;
                }
                answer => return responses_api::read(&answer?),
            }
        }
    }

    async fn post(&self, path: &str, mut body: Value) -> Result<Vec<u8>> {
        body["model"] = json!(self.model.name);
        let (endpoint, caller) = (&self.model.endpoint, &self.prompt.request.caller);
        let request = endpoint.request(Method::POST, endpoint.url(path), caller.call_id.as_ref());
        // The identity's refusal must not be taken for the model's.
        let request = request.await.map_err(|error| anyhow!("{error:#}"))?;
        let answer = retry::send("The model's endpoint", request.json(&body)).await;
        answer.map_err(|error| match error.is::<TimedOut>() {
            true => anyhow!("{error} (PWPROXY_MODEL_TIMEOUT)."),
            false => error,
        })
    }
}
