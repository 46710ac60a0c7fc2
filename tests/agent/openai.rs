//! A stand-in for OpenAI's and Foundry's models, which refuses what they are known to refuse.
//!
//! It plays the same scripts as [`super::model`]. The name of the model says which kind it is.

use crate::support::*;

/// It reasons, and so takes tools only over the Responses API.
pub const REASONING: &str = "reasoning";
/// It reasons, but will not hand its reasoning out.
pub const SECRETIVE: &str = "secretive";
/// It has no Responses API.
pub const CHAT_ONLY: &str = "chat-only";

pub fn refusal(status: u16, param: &str, message: &str) -> Response {
    let error = json!({ "message": message, "type": "invalid_request_error", "param": param });
    Response::new(status, "application/json", json!({ "error": error }).to_string())
}

pub fn answer(path: &str, body: &str) -> Response {
    let body: Value = serde_json::from_str(body).unwrap();
    match (path.ends_with("/responses"), body["model"] == CHAT_ONLY) {
        (true, true) => refusal(400, "model", "This model has no such operation."),
        (true, false) => match fault_in(&body) {
            Some((param, message)) => refusal(400, param, message),
            None => Response::new(200, "application/json", response_to(&body).to_string()),
        },
        (false, true) => super::model::completion(&super::model::next_reply(&body["messages"])),
        (false, false) => {
            refusal(400, "reasoning_effort", "For function tools, use /v1/responses.")
        }
    }
}

fn fault_in(body: &Value) -> Option<(&'static str, &'static str)> {
    let input = body["input"].as_array().unwrap();
    let of_type = |kind: &'static str| input.iter().filter(move |item| item["type"] == kind);
    let ids = |kind| Vec::from_iter(of_type(kind).map(|item| &item["call_id"]));
    let lacks_its_reasoning = |item: &Value| {
        let turn = item["id"].as_str().and_then(|id| id.split('_').nth(1));
        turn.is_some_and(|turn| of_type("reasoning").all(|it| it["id"] != format!("rs_{turn}")))
    };
    let is_sealed = |item: &Value| item["encrypted_content"] == format!("sealed {}", item["id"]);
    let faults = [
        (body["max_completion_tokens"].is_number(), "max_completion_tokens", "Unknown parameter."),
        (body["model"] == SECRETIVE && body["include"].is_array(), "include", "Not supported."),
        (input.iter().any(|item| item["type"].is_null()), "input", "An item has no type."),
        (!of_type("reasoning").all(is_sealed), "input", "No item with this id was stored."),
        (input.iter().any(lacks_its_reasoning), "input", "An item came without its reasoning."),
        (ids("function_call") != ids("function_call_output"), "input", "A call has no output."),
    ];
    faults.into_iter().find(|(holds, ..)| *holds).map(|(_, param, message)| (param, message))
}

/// A reply's `response` is laid over the response that is made of it.
pub fn response_to(body: &Value) -> Value {
    let (reply, turn) =
        (super::model::next_reply(&body["input"]), body["input"].as_array().unwrap().len());
    let mut reasoning = json!({ "type": "reasoning", "id": format!("rs_{turn}"), "summary": [] });
    if body["include"][0] == "reasoning.encrypted_content" {
        reasoning["encrypted_content"] = json!(format!("sealed {}", reasoning["id"]));
    }
    let calls = reply["tool_calls"].as_array().cloned().unwrap_or_default();
    let message = reply["content"].as_str().map(|text| {
        json!({
            "type": "message", "id": format!("msg_{turn}"), "role": "assistant", "status": "completed",
            "phase": if calls.is_empty() { "final_answer" } else { "commentary" },
            "content": [{ "type": "output_text", "text": text, "annotations": [] }],
        })
    });
    let call = |(index, call): (usize, &Value)| {
        json!({
            "type": "function_call", "id": format!("fc_{turn}_{index}"), "status": "completed",
            "call_id": format!("call_{turn}_{index}"),
            "name": call["function"]["name"], "arguments": call["function"]["arguments"],
        })
    };
    let output = [reasoning].into_iter().chain(message).chain(calls.iter().enumerate().map(call));
    let mut response = json!({
        "id": format!("resp_{turn}"), "object": "response", "created_at": 1, "status": "completed",
        "model": body["model"], "instructions": body["instructions"], "tools": body["tools"],
        "error": null, "incomplete_details": null, "metadata": {}, "access_programs": null,
        "temperature": 1, "top_p": 1, "tool_choice": "auto", "parallel_tool_calls": true,
        "output": Vec::from_iter(output),
        "usage": {
            "input_tokens": 100, "input_tokens_details": { "cached_tokens": 40, "cache_write_tokens": 0 },
            "output_tokens": 10, "output_tokens_details": { "reasoning_tokens": 7 },
            "total_tokens": 110,
        },
    });
    for (name, value) in reply["response"].as_object().into_iter().flatten() {
        response[name] = value.clone();
    }
    response
}
