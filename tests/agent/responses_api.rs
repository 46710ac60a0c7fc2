//! The model over the Responses API, and the choice between that and Chat Completions.

use super::openai::{self, CHAT_ONLY, REASONING, SECRETIVE};
use super::*;

fn start_model() -> Site {
    Site::new(|request| openai::answer(&request.path, &request.body))
}

fn home_with(model: &Site, name: &str) -> Home {
    blank_home().with("OPENAI_BASE_URL", &model.url("/v1")).with("PWPROXY_MODEL", name)
}

fn bodies(model: &Site) -> Vec<Value> {
    model.requests().iter().map(|request| serde_json::from_str(&request.body).unwrap()).collect()
}

fn paths(model: &Site) -> Vec<String> {
    model.requests().into_iter().map(|request| request.path).collect()
}

/// One reply with words and several calls.
fn together(text: &str, calls: &[Value]) -> Value {
    json!({ "content": text, "tool_calls": Vec::from_iter(calls.iter().map(|it| &it["tool_calls"][0])) })
}

/// Has TypeScript check each request, and the stand-in's answer to it, against the `openai` package.
#[track_caller]
fn assert_of_official_types(home: &Home, requests: &[Value]) {
    let types = json!(TOOLS.join("node_modules/openai/resources/responses/responses.js"));
    let mut source = format!(
        "import type {{ Response, ResponseCreateParamsNonStreaming as Sent }} from {types};
        // @ts-expect-error: the check can fail.
        const wrong: Sent = {{ input: [{{ type: 'function_call', name: 'a' }}] }};\n"
    );
    for (index, request) in requests.iter().enumerate() {
        // The client library adds `output_text`.
        source += &format!(
            "const sent{index}: Sent = {request};
            const answered{index}: Omit<Response, 'output_text'> = {};\n",
            openai::response_to(request)
        );
    }
    let mut tsc = home.program("node");
    tsc.arg(repository("node_modules/typescript/bin/tsc")).arg(home.write("check.ts", source));
    tsc.args(["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext"]);
    let checked = tsc.output().unwrap();
    assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stdout));
}

#[test]
fn a_task_carries_its_reasoning_and_screenshots_in_the_official_types() {
    let (model, site) = (start_model(), Site::pages(&[("/", "<h1>Opening hours</h1>")]));
    let home = home_with(&model, REASONING)
        .with("PWPROXY_MODEL_API", "responses")
        .with("PWPROXY_MODEL_SEES_SCREENSHOTS", "true");
    let calls = [navigate(&site.url("/")), call("browser_take_screenshot", json!({}))];
    let broken = call("browser_navigate", json!("{\"url\": "));
    let task = script(&[together("Looking.", &calls), broken, say("From nine.")]);
    let input = [("user", "Hello."), ("assistant", "Hello."), ("user", &task)]
        .map(|(role, text)| json!({ "role": role, "content": text }));
    let body = json!({ "input": input, "instructions": "Be brief.", "max_output_tokens": 900 });
    let (_, response) = Agent::start(&home, &[]).send("POST /responses", TOKEN, &body.to_string());
    assert!(text_of(&response).ends_with("Looking.\n\nFrom nine."), "{response}");
    let usage = json!({
        "input_tokens": 300, "input_tokens_details": { "cached_tokens": 120, "cache_write_tokens": 0 },
        "output_tokens": 30, "output_tokens_details": { "reasoning_tokens": 21 },
        "total_tokens": 330,
    });
    assert_eq!(response["usage"], usage);

    let mut asked = bodies(&model);
    let (last, first_output) = (&asked[2], openai::response_to(&asked[0])["output"].take());
    let input = last["input"].as_array().unwrap();
    assert_eq!(json!(input[3..7]), first_output);
    assert_has(input[7]["output"].as_str().unwrap(), "Opening hours");
    assert_has(input[8]["output"][1]["image_url"].as_str().unwrap(), "data:image/");
    assert_has(input[11]["output"].as_str().unwrap(), "not a JSON object");
    assert_has(last["instructions"].as_str().unwrap(), "Be brief.");
    assert_eq!((&last["store"], &last["max_output_tokens"]), (&json!(false), &json!(900)));
    assert!(last["tools"].as_array().unwrap().iter().all(|tool| tool["strict"] == false));

    let model = start_model();
    let home = home_with(&model, SECRETIVE).with("PWPROXY_MODEL_API", "responses");
    assert_eq!(home.ok(&["agent", "run", &task]), "From nine.\n");
    assert_eq!(paths(&model).len(), 1 + 3);
    assert_lacks(&json!(bodies(&model)).to_string(), "data:image/");
    asked.extend(bodies(&model));
    assert_of_official_types(&home, &asked);
}

#[test]
fn a_response_that_failed_or_was_cut_short_ends_the_task() {
    let model = start_model();
    let home = home_with(&model, REASONING).with("PWPROXY_MODEL_API", "responses");
    let agent = Agent::start(&home, &[]);
    let ask = |response| agent.ask(&[json!({ "content": "Half", "response": response })]);
    for reason in ["max_output_tokens", "content_filter"] {
        let cut = json!({ "status": "incomplete", "incomplete_details": { "reason": reason } });
        assert_incomplete(&ask(cut), reason, "cut short");
    }
    let error = json!({ "code": "server_error", "message": "Out of order." });
    assert_has(
        &ask(json!({ "status": "failed", "error": error }))["error"].to_string(),
        "Out of order.",
    );
    assert_has(
        &ask(json!({ "output": null }))["error"].to_string(),
        "did not answer with a response",
    );
    let refusal =
        json!([{ "type": "message", "content": [{ "type": "refusal", "refusal": "No." }] }]);
    assert!(text_of(&ask(json!({ "output": refusal }))).ends_with("\n\nNo."));
}

#[test]
fn a_task_moves_to_the_api_that_its_model_takes_unless_one_is_named() {
    let task = script(&[call("unknown", json!({})), say("Done.")]);
    let gateway = start_model();
    let home = home_with(&gateway, REASONING);
    assert_eq!(home.ok(&["agent", "run", &task]), "Done.\n");
    assert_eq!(paths(&gateway), ["/v1/chat/completions", "/v1/responses", "/v1/responses"]);
    let home = home.with("PWPROXY_MODEL_API", "chat");
    assert_has(&home.fails(&["agent", "run", &task]), "use /v1/responses");
    assert_has(&home.with("PWPROXY_MODEL_API", "rest").fails(&["agent"]), "responses or chat");

    let foundry = start_model();
    let home = blank_home()
        .with("FOUNDRY_PROJECT_ENDPOINT", &foundry.origin)
        .with("AZURE_AI_MODEL_DEPLOYMENT_NAME", CHAT_ONLY)
        .with("AZURE_AI_API_KEY", "key-of-the-project")
        .with("PWPROXY_MODEL_SEES_SCREENSHOTS", "true");
    let task = script(&[call("browser_take_screenshot", json!({})), say("Done.")]);
    let body = json!({ "input": task, "max_output_tokens": 900 }).to_string();
    let (_, response) = Agent::start(&home, &[]).send("POST /responses", TOKEN, &body);
    assert!(text_of(&response).ends_with("Done."), "{response}");
    let chat = "/openai/v1/chat/completions";
    assert_eq!(paths(&foundry), ["/openai/v1/responses", chat, chat]);
    let last = &bodies(&foundry)[2];
    assert_eq!(last["max_completion_tokens"], 900);
    assert_has(&last["messages"][4]["content"][1]["image_url"].to_string(), "data:image/");
}

#[test]
fn a_spent_quota_is_not_asked_about_again() {
    let model = Site::new(|_| {
        let error = json!({ "error": { "code": "insufficient_quota", "message": "Pay first." } });
        Response::new(429, "application/json", error.to_string())
    });
    assert_has(&home_with(&model, REASONING).fails(&["agent", "run", "Go."]), "Pay first.");
    assert_eq!(model.requests().len(), 1);
}
