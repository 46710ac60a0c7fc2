//! A scripted model. The task is its script: a JSON list with one reply for each turn.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::support::*;

pub struct Model {
    pub site: Site,
    released: Arc<AtomicBool>,
}

/// A reply that calls a tool. Arguments that are a string are sent as they are.
pub fn call(tool: &str, arguments: Value) -> Value {
    let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), String::from);
    let function = json!({ "name": tool, "arguments": arguments });
    json!({ "content": null, "tool_calls": [{ "id": "call", "type": "function", "function": function }] })
}

pub fn say(text: &str) -> Value {
    json!({ "content": text })
}

/// A reply that comes only after [`Model::release`], or a request for `/release`.
pub fn held(mut reply: Value) -> Value {
    reply["held"] = json!(true);
    reply
}

pub fn fail(status: u16) -> Value {
    json!({ "status": status })
}

pub fn script(replies: &[Value]) -> String {
    json!(replies).to_string()
}

/// The reply that is due after these messages of a chat, or items of the Responses API.
pub fn next_reply(items: &Value) -> Value {
    let items = items.as_array().unwrap();
    let is_task = |item: &Value| item["role"] == "user" && item["content"].is_string();
    let task = items.iter().rposition(is_task).unwrap();
    let replies: Value = serde_json::from_str(items[task]["content"].as_str().unwrap()).unwrap();
    let is_models = |item: &Value| {
        item["role"] == "assistant"
            || item["type"] == "reasoning"
            || item["type"] == "function_call"
    };
    let turns = items[task..].windows(2).filter(|two| !is_models(&two[0]) && is_models(&two[1]));
    replies[turns.count()].clone()
}

pub fn completion(message: &Value) -> Response {
    let usage = json!({ "prompt_tokens": 100, "completion_tokens": 10 });
    let body = json!({ "choices": [{ "message": message }], "usage": usage });
    Response::new(200, "application/json", body.to_string())
}

impl Model {
    pub fn new() -> Self {
        let released = Arc::<AtomicBool>::default();
        let gate = released.clone();
        let site = Site::new(move |request| {
            if request.path == "/release" {
                gate.store(true, Ordering::SeqCst);
                return Response::html("");
            }
            let body: Value = serde_json::from_str(&request.body).unwrap();
            let reply = &next_reply(&body["messages"]);
            if reply["held"] == true {
                eventually("the release", || gate.load(Ordering::SeqCst).then_some(()));
            }
            match reply["status"].as_u64() {
                Some(status) => {
                    let error = json!({ "error": { "message": "scripted failure" } }).to_string();
                    Response::new(status as u16, "application/json", error)
                        .header("Retry-After", "0")
                }
                None => completion(reply),
            }
        });
        Self { site, released }
    }

    pub fn release(&self) {
        self.released.store(true, Ordering::SeqCst);
    }

    /// A home whose agent asks this model.
    pub fn home(&self) -> Home {
        super::blank_home()
            .with("OPENAI_BASE_URL", &self.site.url("/v1"))
            .with("OPENAI_API_KEY", "key-of-the-model")
            .with("PWPROXY_MODEL", "scripted")
    }

    /// The bodies of its requests.
    pub fn asked(&self) -> Vec<Value> {
        let requests = self.site.requests();
        requests.iter().filter_map(|request| serde_json::from_str(&request.body).ok()).collect()
    }

    /// What it has been told of each command of the latest task.
    pub fn results(&self) -> Vec<String> {
        let last = self.asked().pop().unwrap();
        let results = last["messages"].as_array().unwrap().iter().filter(|it| it["role"] == "tool");
        results.map(|result| result["content"].as_str().unwrap().into()).collect()
    }
}
