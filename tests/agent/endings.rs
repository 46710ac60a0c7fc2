//! However a task ends, it leaves no browser and no remote session.

use super::*;

/// Starts a task that has opened a page, and whose model then waits before `next`.
fn begin(agent: &Agent, site: &Site, next: Value) -> Events {
    let mut events = agent.stream(&[navigate(&site.url("/")), held(next)]);
    assert_eq!(events.step()["status"], "completed");
    events
}

fn wait_for_ever() -> Value {
    call("browser_evaluate", json!({ "function": "() => new Promise(() => {})" }))
}

#[test]
fn a_client_that_goes_and_sigterm_end_the_browser() {
    let (model, site) = (Model::new(), Site::with_login());
    let home = model.home().with("PWPROXY_MAX_REQUESTS", "1");
    let mut agent = Agent::start(&home, &[]);
    let events = begin(&agent, &site, say("Too late."));
    assert_incomplete(&agent.ask(&[say("No room.")]), "max_requests", "PWPROXY_MAX_REQUESTS");
    let started = agent.processes();
    drop(events);
    assert_nothing_is_left(&home, &started);

    let mut events = eventually("the place to be free", || {
        let mut events = agent.stream(&[navigate(&site.url("/")), wait_for_ever()]);
        let first = events.find(|event| event["delta"].is_string());
        first["delta"].as_str()?.contains("ws://").then_some(events)
    });
    events.find(|event| event["item"]["name"] == "browser_evaluate");
    let started = agent.processes();
    signal(agent.child.id(), "TERM");
    assert_incomplete(&events.end(), "shutdown", "shutting down");
    assert!(agent.child.wait().unwrap().success());
    assert_nothing_is_left(&home, &started);
}

#[test]
fn a_model_error_and_each_limit_end_the_browser() {
    let (model, site) = (Model::new(), Site::with_login());
    let home =
        model.home().with("BROWSER_MAX_COMMANDS", "2").with("BROWSER_MAX_OUTPUT_CHARS", "900");
    let agent = Agent::start(&home, &[]);
    let mut events = begin(&agent, &site, fail(503));
    let started = agent.processes();
    model.release();
    let response = events.end();
    assert_eq!(response["status"], "failed");
    assert_has(
        response["error"]["message"].as_str().unwrap(),
        "503 Service Unavailable: scripted failure",
    );
    assert_eq!(model.asked().len(), 1 + 5);
    assert_eq!(model.site.requests()[0].header(CALL_ID), "");
    assert_nothing_is_left(&home, &started);

    let unknown = || call("unknown", json!({}));
    assert_incomplete(
        &agent.ask(&[unknown(), unknown(), unknown()]),
        "max_commands",
        "BROWSER_MAX_COMMANDS",
    );
    let long = call("browser_evaluate", json!({ "function": "() => 'long '.repeat(300)" }));
    assert_incomplete(&agent.ask(&[long]), "max_output_chars", "BROWSER_MAX_OUTPUT_CHARS");
    assert_nothing_is_left(&home, &descendants(agent.child.id()));

    let mut home = home;
    for setting in ["BROWSER_COMMAND_TIMEOUT_SECONDS", "MCP_TIMEOUT_SECONDS"] {
        home = home.with("BROWSER_COMMAND_TIMEOUT_SECONDS", "").with(setting, "0.5");
        let agent = Agent::start(&home, &[]);
        assert_incomplete(&agent.ask(&[wait_for_ever()]), "timeout", setting);
        assert_nothing_is_left(&home, &descendants(agent.child.id()));
    }
}

#[test]
fn a_remote_session_is_ended_and_its_credentials_stay_here() {
    const SECRET: &str = "gateway-token-4711";
    let (model, site) = (Model::new(), Site::with_login());
    let home = model.home().with("PWPROXY_LOG_LEVEL", "debug");
    let (_services, gateway) = remote_chromium(&home, SECRET);
    let ended = |started: usize| {
        let wanted = json!({ "started": started, "open": 0 });
        eventually("the session to end", || {
            (get_json(&format!("{gateway}/state")) == wanted).then_some(())
        });
    };
    let socket = gateway.replace("http", "ws");
    let home = home
        .with(
            "AZURE_PLAYWRIGHT_SERVICE_URL",
            &format!("{socket}/playwrightworkspaces/ours/browsers"),
        )
        .with("AZURE_PLAYWRIGHT_SERVICE_ACCESS_TOKEN", SECRET);
    let agent = Agent::start(&home, &[]);
    let mut events = agent.stream(&[navigate(&site.url("/")), held(say("Too late."))]);
    let [cdp_url, _] = events.links();
    let key = cdp_url.strip_prefix(&format!("{socket}/session?key=")).unwrap();
    assert_has(events.step()["output"].as_str().unwrap(), "Cookie");
    drop(events);
    ended(1);
    assert_eq!(agent.ask(&[fail(400)])["status"], "failed");
    ended(2);

    let home = home
        .with("PWPROXY_PROVIDER", "cdp")
        .with("PWPROXY_PROVIDER_URL", &format!("{socket}/cdp"))
        .with("PWPROXY_PROVIDER_HEADERS", &format!("Authorization: Bearer {SECRET}"));
    let agent = Agent::start(&home, &[]);
    let response = agent.ask(&[navigate(&site.url("/")), say("Done.")]).to_string();
    assert_has(&response, &format!("ws://{}/cdp/", agent.address));
    assert_has(&response, "Cookie");
    assert_lacks(&response, SECRET);
    ended(2);
    for secret in [key, SECRET] {
        assert_lacks(&(recorded(&home) + &json!(model.asked()).to_string()), secret);
    }
}

#[test]
fn sigterm_does_not_wait_out_a_cold_start() {
    let model = Model::new();
    let home = model.home();
    let (_services, gateway) = remote_chromium(&home, "gateway-token");
    let home = home
        .with(
            "AZURE_PLAYWRIGHT_SERVICE_URL",
            &format!("{gateway}/playwrightworkspaces/ours/browsers"),
        )
        .with("AZURE_PLAYWRIGHT_SERVICE_ACCESS_TOKEN", "gateway-token");
    get_json(&format!("{gateway}/cool"));
    let mut agent = Agent::start(&home, &[]);
    let mut events = agent.stream(&[say("Too late.")]);
    eventually("the request for a browser", || {
        (get_json(&format!("{gateway}/state"))["started"] == 1).then_some(())
    });
    signal(agent.child.id(), "TERM");
    assert_incomplete(&events.end(), "shutdown", "shutting down");
    assert!(agent.child.wait().unwrap().success());
}
