//! The agent as Foundry hosts it and as `azd` calls it. A site on loopback stands in for the project.

use std::sync::Mutex;

use super::openai::{self, REASONING, refusal};
use super::*;

const RESPONSE_ID: &str = "caresp_0123456789abcdef00AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
const PARTITION: &str = "_0123456789abcdef00";

/// A project's identity, model and storage. The storage has every conversation but `unknown`, and
/// cannot add to `locked`.
fn start_project() -> Site {
    let stored = Mutex::new(Vec::<(Value, Value)>::new());
    Site::new(move |request| {
        let ok = |body: Value| Response::new(200, "application/json", body.to_string());
        let url = url::Url::parse(&format!("http://project{}", request.path)).unwrap();
        let query = |name| url.query_pairs().find(|it| it.0 == name).unwrap_or_default().1;
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
        let mut stored = stored.lock().unwrap();
        match url.path() {
            "/token" => ok(json!({ "access_token": "token-of-the-identity" })),
            _ if request.header("authorization") != "Bearer token-of-the-identity"
                || request.header(CALL_ID).is_empty() =>
            {
                refusal(401, "", "The caller is not known.")
            }
            "/openai/v1/responses" => openai::answer(url.path(), &request.body),
            _ if query("api-version") != "v1" => refusal(400, "api-version", "Not supported."),
            _ if query("conversation_id") == "unknown" => refusal(404, "", "No such conversation."),
            "/storage/history/item_ids" => {
                let ours = stored.iter().filter(|(of, _)| *of == *query("conversation_id"));
                ok(ours.map(|(_, item)| item["id"].clone()).collect())
            }
            "/storage/items/batch/retrieve" => {
                let find = |id| stored.iter().map(|(_, item)| item).find(|item| item["id"] == id);
                let ids = body["item_ids"].as_array().unwrap().iter().cloned();
                ok(ids.map(find).map(|item| json!(item)).collect())
            }
            "/storage/responses" if body["response"]["conversation"]["id"] != "locked" => {
                let of = &body["response"]["conversation"]["id"];
                let lists = [&body["input_items"], &body["response"]["output"]];
                let items = lists.into_iter().flat_map(|list| list.as_array().unwrap());
                stored.extend(items.map(|item| (of.clone(), item.clone())));
                ok(json!({}))
            }
            _ => refusal(403, "", "Not allowed."),
        }
    })
}

fn hosted(project: &Site) -> Home {
    blank_home()
        .with("FOUNDRY_HOSTING_ENVIRONMENT", "1")
        .with("FOUNDRY_AGENT_SESSION_ID", "session-1")
        .with("FOUNDRY_PROJECT_ENDPOINT", &project.origin)
        .with("AZURE_AI_MODEL_DEPLOYMENT_NAME", REASONING)
        .with("IDENTITY_ENDPOINT", &project.url("/token"))
        .with("IDENTITY_HEADER", "our-header")
        .with("PWPROXY_BEHIND_GATEWAY", "true")
}

/// The whole HTTP answer.
fn post(agent: &Agent, headers: &str, body: &Value) -> String {
    let mut answer = String::new();
    let mut stream = agent.open_with("POST /responses", headers, &body.to_string());
    stream.read_to_string(&mut answer).unwrap();
    answer
}

fn events_in(answer: &str) -> Vec<Value> {
    let data = answer.lines().filter_map(|line| line.strip_prefix("data: "));
    data.map(|data| serde_json::from_str(data).unwrap()).collect()
}

/// A streamed task through the gateway.
fn invoke(agent: &Agent, conversation: &str, replies: &[Value]) -> String {
    let reference = json!({ "type": "agent_reference", "name": "ours" });
    let body = json!({
        "input": script(replies), "stream": true, "conversation": { "id": conversation },
        "agent_reference": reference,
    });
    post(agent, &format!("{CALL_ID}: call-1\r\nx-agent-response-id: {RESPONSE_ID}"), &body)
}

/// What `azd` prints of a stream, or the error that it ends with.
fn as_azd_reads(answer: &str) -> Result<String, String> {
    let (mut printed, mut kind) = (String::new(), "");
    for line in answer.lines() {
        if line.len() >= 1 << 20 {
            return Err("a line is too long".into());
        }
        kind = line.strip_prefix("event: ").unwrap_or(kind);
        let Some(data) = line.strip_prefix("data: ") else { continue };
        let event: Value = serde_json::from_str(data).unwrap();
        match kind {
            "response.output_text.delta" => printed += event["delta"].as_str().unwrap(),
            "error" => return Err(format!("{}: {}", event["code"], event["message"])),
            _ => {}
        }
    }
    Ok(printed)
}

#[test]
fn a_hosted_conversation_has_foundrys_ids_and_outlasts_its_container() {
    let project = start_project();
    let first = [say("The bolt costs 4.")];
    let first_container = hosted(&project);
    let answer = invoke(&Agent::start(&first_container, &[]), "ours", &first);
    assert!(as_azd_reads(&answer).unwrap().ends_with("The bolt costs 4."));
    assert_has(&answer, "x-agent-session-id: session-1");
    let events = events_in(&answer);
    for response in [&events[0]["response"], &events.last().unwrap()["response"]] {
        assert_eq!(response["id"], RESPONSE_ID);
        assert_eq!(response["conversation"], json!({ "id": "ours" }));
        assert_eq!(response["agent_session_id"], "session-1");
        assert_eq!(response["agent_reference"]["name"], "ours");
    }
    assert_has(events[2]["item"]["id"].as_str().unwrap(), PARTITION);
    let stored = project.requests().pop().unwrap().body;
    assert_has(&stored, RESPONSE_ID);
    assert_lacks(&stored, "/cdp/");
    assert_lacks(&stored, "?key=");

    let home = hosted(&project);
    let agent = Agent::start(&home, &[]);
    let told = |conversation| {
        as_azd_reads(&invoke(&agent, conversation, &[say("Again.")])).unwrap();
        let asked = project.requests().into_iter().rfind(|it| it.path == "/openai/v1/responses");
        let asked: Value = serde_json::from_str(&asked.unwrap().body).unwrap();
        Vec::from_iter(asked["input"].as_array().unwrap().iter().map(|it| it["content"].clone()))
    };
    let again = script(&[say("Again.")]);
    assert_eq!(told("ours"), [&script(&first), "The bolt costs 4.", &again]);
    assert_eq!(told("another"), [again]);

    let unread = as_azd_reads(&invoke(&agent, "unknown", &first)).unwrap_err();
    assert_has(&unread, "The conversation cannot be read");
    let unsaved = as_azd_reads(&invoke(&agent, "locked", &first)).unwrap();
    assert_has(&unsaved, "costs 4.\n\nThis turn was not added to the conversation");
    let refused = post(&agent, "x-agent-response-id: 7", &json!({ "input": "Go." }));
    assert_has(&refused, "400 Bad Request");
}

#[test]
fn elsewhere_each_users_conversation_is_remembered_by_the_process() {
    let model = Model::new();
    let home = model.home();
    let agent = Agent::start(&home, &["--behind-gateway"]);
    let earlier_messages = |user: &str, mut body: Value| {
        body["input"] = json!(script(&[say("Noted.")]));
        assert_has(&post(&agent, &format!("x-agent-user-id: {user}"), &body), "\"completed\"");
        model.asked().pop().unwrap()["messages"].as_array().unwrap().len() - 2
    };
    assert_eq!(earlier_messages("ada", json!({ "conversation": "a" })), 0);
    assert_eq!(earlier_messages("ada", json!({ "conversation": "a", "store": false })), 2);
    assert_eq!(earlier_messages("ada", json!({ "conversation": { "id": "a" } })), 2);
    assert_lacks(&json!(model.asked()).to_string(), "/cdp/");
    assert_eq!(earlier_messages("bob", json!({ "conversation": "a" })), 0);
}

#[test]
fn azd_hears_of_a_failure_and_can_read_every_line() {
    let noise = "<canvas id=c width=400 height=400></canvas><script>const g = c.getContext('2d'), \
        i = g.createImageData(400, 400); i.data.forEach((_, n) => i.data[n] = Math.random() * 256); \
        g.putImageData(i, 0, 0)</script>";
    let (model, site) = (Model::new(), Site::pages(&[("/", noise)]));
    let home = model.home();
    let agent = Agent::start(&home, &["--behind-gateway"]);
    let failed = invoke(&agent, "", &[fail(400)]);
    assert_has(&as_azd_reads(&failed).unwrap_err(), "scripted failure");
    assert_eq!(events_in(&failed).pop().unwrap()["type"], "response.failed");
    let plain =
        post(&agent, "Accept: */*", &json!({ "input": script(&[fail(400)]), "stream": true }));
    assert_has(&plain, "event: response.failed");
    assert_lacks(&plain, "event: error");

    let shot = || call("browser_take_screenshot", json!({ "type": "png" }));
    let answer =
        invoke(&agent, "", &[navigate(&site.url("/")), shot(), shot(), shot(), say("Seen.")]);
    assert!(as_azd_reads(&answer).unwrap().ends_with("Seen."));
    let events = events_in(&answer);
    let sizes =
        Vec::from_iter(events.iter().filter_map(|it| it["item"]["result"].as_str()).map(str::len));
    assert!(sizes.len() == 3 && sizes.iter().sum::<usize>() > 1 << 20, "{sizes:?}");
    assert_has_screenshot(&events.last().unwrap()["response"]);

    let long = json!({ "input": script(&[say("Read.")]), "instructions": "é".repeat(1 << 20), "stream": true });
    let answer = post(&agent, &format!("{CALL_ID}: call-1"), &long);
    assert!(as_azd_reads(&answer).unwrap().ends_with("Read."));
}

#[test]
fn with_the_images_variables_it_listens_on_port_and_keeps_its_files_in_the_sessions_folder() {
    let (model, port) = (Model::new(), free_port().to_string());
    let mut home = model.home().with("PORT", "http");
    assert_has(&home.fails(&["agent"]), "PORT is \"http\"");

    let session = home.data("s");
    std::fs::create_dir_all(session.join(".cache")).unwrap();
    std::os::unix::fs::symlink(home.data("cache"), session.join(".cache/pwproxy")).unwrap();
    for name in ["PWPROXY_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"] {
        home = home.with(name, "");
    }
    let dockerfile = std::fs::read_to_string(repository("deploy/Dockerfile")).unwrap();
    for name in ["HOME", "TMPDIR"] {
        assert_has(&dockerfile, &format!(" {name}=/home/session"));
        home = home.with(name, session.to_str().unwrap());
    }
    let home = home.with("PORT", &port);
    let agent = Agent::spawn(home.command(&["agent", "--host", "127.0.0.1"]));
    assert_eq!(agent.address, format!("127.0.0.1:{port}"));
    let mut events =
        agent.stream(&[call("browser_take_screenshot", json!({})), held(say("Done."))]);
    assert_eq!(events.step()["status"], "completed");
    let profile = format!("--user-data-dir={}/", session.display());
    assert!(agent.processes().iter().any(|process| process.command.contains(&profile)));
    model.release();
    assert_eq!(events.end()["status"], "completed");
}
