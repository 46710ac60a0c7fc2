//! Requests and answers of the Responses API.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::Prompt;
use super::completion::{Completion, ToolCall, ToolResult, not_understood};
use crate::agent::responses::Message;
use crate::{framing, text};

pub fn body(prompt: &Prompt, turns: &[Value], asks_for_reasoning: bool) -> Value {
    // Foundry refuses a message that leaves its type to be inferred.
    let message = |it: &Message| json!({ "type": "message", "role": it.role, "content": it.text });
    // A strict schema would have the model fill in every optional argument.
    let function = |tool: &Value| {
        json!({
            "type": "function", "name": tool["name"], "strict": false,
            "description": tool["description"].as_str().unwrap_or_default(),
            "parameters": tool["inputSchema"],
        })
    };
    let mut body = Value::from(prompt.request.sampling.clone());
    body["instructions"] = json!(prompt.instructions);
    body["input"] = prompt.messages.iter().map(message).chain(turns.iter().cloned()).collect();
    body["tools"] = prompt.tools.iter().map(function).collect();
    body["store"] = json!(false);
    if asks_for_reasoning {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    body
}

pub fn read(body: &[u8]) -> Result<Completion> {
    let answer: Value = framing::parse(body).unwrap_or_default();
    if let Some(message) = answer["error"]["message"].as_str() {
        bail!("The model failed: {}", text::clip(message, 500));
    }
    let output = answer["output"].as_array().with_context(|| not_understood("a response", body))?;
    let cut_short = match answer["status"].as_str() {
        None | Some("completed") => None,
        Some("incomplete") if answer["incomplete_details"]["reason"] == "content_filter" => {
            Some("content_filter")
        }
        Some("incomplete") => Some("max_output_tokens"),
        Some(other) => bail!("The model's response is {:?}.", text::clip(other, 60)),
    };
    let of_type = |kind: &'static str| output.iter().filter(move |item| item["type"] == kind);
    let call = |item: &Value| ToolCall::read(&item["call_id"], item);
    Ok(Completion {
        text: Vec::from_iter(of_type("message").map(text_of)).join("\n\n"),
        calls: of_type("function_call").map(call).collect(),
        cut_short,
        usage: answer["usage"].clone(),
        as_given: answer["output"].clone(),
    })
}

fn text_of(message: &Value) -> String {
    let parts = message["content"].as_array().into_iter().flatten();
    parts.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str())).collect()
}

/// The model's items go back as they came, so that it goes on from its own reasoning.
pub fn turn(completion: &Completion, results: &[ToolResult]) -> Vec<Value> {
    // A server that has stored nothing cannot look such an item up, nor any that is tied to it by id.
    let is_only_an_id = |item: &Value| {
        item["type"] == "reasoning"
            && item["encrypted_content"].is_null()
            && item["content"][0].is_null()
    };
    let given = || completion.as_given.as_array().into_iter().flatten();
    let (keeps_ids, mut calls) = (!given().any(is_only_an_id), completion.calls.iter());
    let resent = |given: &Value| {
        let mut item = given.clone();
        if given["type"] == "function_call"
            && let Some(call) = calls.next()
        {
            item["call_id"] = json!(call.id);
            item["arguments"] = json!(call.valid_arguments());
        }
        if let Some(fields) = item.as_object_mut().filter(|_| !keeps_ids) {
            fields.retain(|name, _| name != "id" && name != "status");
            if given["type"] == "message" {
                fields.insert("content".into(), json!(text_of(given)));
            }
        }
        item
    };
    let output = |(call, result): (&ToolCall, &ToolResult)| {
        let image = |url| json!({ "type": "input_image", "image_url": url, "detail": "auto" });
        let output = match result.images.is_empty() {
            true => json!(result.text),
            false => [json!({ "type": "input_text", "text": result.text })]
                .into_iter()
                .chain(result.images.iter().map(image))
                .collect(),
        };
        json!({ "type": "function_call_output", "call_id": call.id, "output": output })
    };
    let items = given().filter(|item| !is_only_an_id(item)).map(resent);
    items.chain(completion.calls.iter().zip(results).map(output)).collect()
}
