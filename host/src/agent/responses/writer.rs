//! Builds a response, and sends the events that tell of each addition to it.

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use super::{Caller, Request};
use crate::clock;

/// The counts of a `usage`, less their total.
const COUNTS: [&str; 5] = [
    "/input_tokens",
    "/output_tokens",
    "/input_tokens_details/cached_tokens",
    "/input_tokens_details/cache_write_tokens",
    "/output_tokens_details/reasoning_tokens",
];

pub enum Ending {
    Completed,
    /// `reason` is for programs, and `message` for people.
    Incomplete {
        reason: &'static str,
        message: String,
    },
    Failed(String),
}

impl From<anyhow::Error> for Ending {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }
}

pub struct Writer<'a> {
    caller: &'a Caller,
    events: UnboundedSender<Value>,
    sent: u64,
    response: Value,
    output: Vec<Value>,
    usage: Value,
}

impl<'a> Writer<'a> {
    pub fn begin(events: UnboundedSender<Value>, request: &'a Request, model: &str) -> Self {
        let caller = &request.caller;
        let mut response = json!({
            "id": caller.response_id, "object": "response", "created_at": clock::now() / 1_000,
            "status": "in_progress", "model": model, "output": [], "usage": null,
            "error": null, "incomplete_details": null, "store": false,
            "tools": [], "tool_choice": "auto", "parallel_tool_calls": false,
        });
        for (name, value) in request.echoed.iter().chain(&caller.fields) {
            response[name] = value.clone();
        }
        let usage = json!({
            "input_tokens": 0, "input_tokens_details": { "cached_tokens": 0, "cache_write_tokens": 0 },
            "output_tokens": 0, "output_tokens_details": { "reasoning_tokens": 0 },
            "total_tokens": 0,
        });
        let mut writer = Self { caller, events, sent: 0, response, output: Vec::new(), usage };
        for kind in ["created", "in_progress"] {
            writer.send(kind, json!({ "response": writer.response }));
        }
        writer
    }

    /// Adds a message. A client joins the text of all of them with nothing between.
    pub fn say(&mut self, text: &str) {
        let id = self.caller.new_id("msg");
        self.open(json!({ "type": "message", "id": id, "role": "assistant", "content": [] }));
        let part = |text| json!({ "type": "output_text", "text": text, "annotations": [], "logprobs": [] });
        for (kind, mut event) in [
            ("content_part.added", json!({ "part": part("") })),
            ("output_text.delta", json!({ "delta": text, "logprobs": [] })),
            ("output_text.done", json!({ "text": text, "logprobs": [] })),
            ("content_part.done", json!({ "part": part(text) })),
        ] {
            event["item_id"] = json!(id);
            event["output_index"] = json!(self.output.len() - 1);
            event["content_index"] = json!(0);
            self.send(kind, event);
        }
        self.close("completed", "content", json!([part(text)]));
    }

    /// A step is an `mcp_call`, which unlike a `function_call` a client does not try to run.
    pub fn begin_step(&mut self, tool: &str, arguments: &str) {
        self.open(json!({
            "type": "mcp_call", "id": self.caller.new_id("mcp"), "server_label": "pwproxy",
            "name": tool, "arguments": arguments, "output": null, "error": null,
        }));
    }

    pub fn end_step(&mut self, text: &str, is_error: bool) {
        match is_error {
            true => self.close(
                "failed",
                "error",
                json!({ "type": "mcp_tool_execution_error", "content": text }),
            ),
            false => self.close("completed", "output", json!(text)),
        }
    }

    /// It goes as the one kind of output item that holds a picture.
    pub fn add_image(&mut self, base64: &Value, mime_type: &str) {
        let format = mime_type.trim_start_matches("image/");
        self.open(json!({
            "type": "image_generation_call", "id": self.caller.new_id("ig"), "output_format": format, "result": null,
        }));
        self.close("completed", "result", base64.clone());
    }

    pub fn add_usage(&mut self, of_completion: &Value) {
        let count = |usage: &Value, path| usage.pointer(path).and_then(Value::as_u64).unwrap_or(0);
        for path in COUNTS {
            let sum = count(&self.usage, path).saturating_add(count(of_completion, path));
            self.usage.pointer_mut(path).into_iter().for_each(|total| *total = sum.into());
        }
        let [input, output] = ["/input_tokens", "/output_tokens"].map(|it| count(&self.usage, it));
        self.usage["total_tokens"] = input.saturating_add(output).into();
    }

    /// Settles the response's status. [`Self::end`] then tells the client.
    pub fn conclude(&mut self, ending: Ending) {
        if self.output.last().is_some_and(|item| item["status"] == "in_progress") {
            self.close("incomplete", "output", Value::Null);
        }
        let status = match ending {
            Ending::Completed => "completed",
            Ending::Incomplete { reason, message } => {
                self.say(&message);
                self.response["incomplete_details"] = json!({ "reason": reason });
                "incomplete"
            }
            Ending::Failed(message) => {
                self.response["error"] = json!({ "code": "server_error", "message": message });
                "failed"
            }
        };
        self.response["status"] = status.into();
    }

    /// The response as it stands.
    pub fn response(&self) -> Value {
        let mut response = self.response.clone();
        response["output"] = self.output.clone().into();
        response["usage"] = self.usage.clone();
        response
    }

    pub fn end(mut self) {
        let response = self.response();
        // `azd` takes no notice of `response.failed`, and OpenAI's client for Node throws at this.
        if self.caller.is_foundry && response["error"].is_object() {
            let mut error = response["error"].clone();
            error["param"] = Value::Null;
            self.send_as("error".into(), error);
        }
        let status = response["status"].as_str().unwrap_or_default().to_owned();
        self.send(&status, json!({ "response": response }));
    }

    fn open(&mut self, mut item: Value) {
        item["status"] = "in_progress".into();
        for name in ["response_id", "agent_reference"] {
            self.caller.fields.get(name).into_iter().for_each(|value| item[name] = value.clone());
        }
        self.send("output_item.added", json!({ "output_index": self.output.len(), "item": item }));
        self.output.push(item);
    }

    /// Completes the latest item with one more field.
    fn close(&mut self, status: &str, field: &str, value: Value) {
        let Some(mut item) = self.output.pop() else { return };
        item["status"] = status.into();
        item[field] = value;
        self.send("output_item.done", json!({ "output_index": self.output.len(), "item": item }));
        self.output.push(item);
    }

    fn send(&mut self, kind: &str, event: Value) {
        self.send_as(format!("response.{kind}"), event);
    }

    fn send_as(&mut self, full_type: String, mut event: Value) {
        event["type"] = full_type.into();
        event["sequence_number"] = self.sent.into();
        self.sent += 1;
        // The task hears by itself that its client has gone.
        let _ = self.events.send(event);
    }
}
