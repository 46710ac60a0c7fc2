use super::*;

#[test]
fn a_browser_outlives_the_client_of_the_bridge() {
    let (home, site) =
        (Home::new(), Site::pages(&[("/", "<button onclick='this.append(`!`)'>Count</button>")]));
    let server = Server::start(&home, &[]);
    let mut first = home.proxy_with(&["connect", &server.url()]);
    assert!(first.tool_names().contains(&"get_content".into()));
    let session = first.ok("create_new_session", json!({})).field("session_id");
    let button = first.navigate(&site.url("/")).ref_of("button");
    first.click(&button).has("Count!");
    first.close();

    let mut second = home.proxy_with(&["connect", &server.url()]);
    second.fails("get_content", json!({}));
    second.ok("resume_session", json!({ "session_id": session })).has("Count!");
    assert_eq!(site.hits("/"), 1);
}

#[test]
fn each_client_of_either_era_has_its_own_current_session() {
    let home = Home::new();
    let server = Server::scripted(&home);
    let bridge = || Proxy::spawn(home.command(&["connect", &server.url()]));
    let pid = |reply: Reply| reply.text.lines().last().unwrap().to_owned();
    let mut pids = Vec::new();
    for _ in 0..2 {
        let (mut legacy, mut stateless) = (bridge().initialized(), bridge());
        stateless.request("server/discover", modern(json!({})));
        let mut ask =
            || pid(Reply::of(&stateless.request("tools/call", modern(json!({ "name": "pid" })))));
        pids.extend([
            ask(),
            ask(),
            pid(legacy.ok("pid", json!({}))),
            pid(legacy.ok("pid", json!({}))),
        ]);
    }
    pids.dedup();
    assert_eq!(pids.len(), 4, "{pids:?}");
}

#[test]
fn progress_and_cancellation_cross_the_bridge() {
    let home = Home::new();
    let server = Server::scripted(&home);
    let mut client = home.proxy_with(&["connect", &server.url()]);
    client
        .request("tools/call", json!({ "name": "progress", "_meta": { "progressToken": "mine" } }));
    assert_eq!(client.notification("notifications/progress")["params"]["progressToken"], "mine");
    let held = client.start("hold", json!({ "mark": home.path("holding") }));
    eventually("the call to start", || home.path("holding").exists().then_some(()));
    client.cancel(held);
    client.ok("heard", json!({})).has("cancelled");
}

#[test]
fn the_bridge_reaches_this_machine_without_the_web_proxy() {
    let (home, web_proxy) = (Home::new(), Site::pages(&[]));
    let server = Server::scripted(&home);
    let home =
        home.with("HTTP_PROXY", &web_proxy.url("/")).with("NO_PROXY", "").with("no_proxy", "");
    home.proxy_with(&["connect", &server.url()])
        .ok("echo", json!({ "via": "loopback" }))
        .has("loopback");
    assert!(web_proxy.requests().is_empty());
}

#[test]
fn a_client_is_told_when_its_session_was_closed_behind_it() {
    let home = Home::new();
    let server = Server::scripted(&home);
    let mut client = home.proxy_with(&["connect", &server.url()]);
    let session = client.ok("create_new_session", json!({})).field("session_id");
    server.send(&format!("DELETE /sessions/{session}"), "").json(200);
    client.ok("echo", json!({})).has(&format!("The session {session} has ended"));
    client.ok("echo", json!({})).lacks("has ended");
}

#[test]
fn the_bridge_says_when_the_server_is_missing_or_the_token_is_wrong() {
    let home = Home::new();
    let server = Server::scripted(&home);
    let stranger = Home::new();
    for (home, url) in [(&stranger, server.url()), (&home, "http://127.0.0.1:1".into())] {
        let mut client = Proxy::spawn(home.command(&["connect", &url]));
        let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "tests", "version": "1" } });
        assert_has(
            &client.request("initialize", params)["error"].to_string(),
            "Check that it runs",
        );
    }
}

#[test]
fn the_bridge_keeps_the_handshake_ahead_of_the_first_call() {
    let home = Home::new().with_pipeline("");
    let server = Server::start(&home, &[]);
    for _ in 0..40 {
        let mut client = home.proxy_with(&["connect", &server.url()]);
        assert_eq!(client.request("ping", json!({}))["result"], json!({}));
    }
}
