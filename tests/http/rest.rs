use super::*;

fn reply_of(answer: &Value) -> Reply {
    Reply::of(&json!({ "result": answer["reply"] }))
}

#[test]
fn a_browser_is_driven_read_back_and_resumed_after_sigterm() {
    let page = "<h1>Orders</h1><p>Quince jam</p><script>console.log('ready'); console.error('no stock')</script>";
    let (home, site) = (Home::new(), Site::pages(&[("/", page)]));
    let home = home.with("PWPROXY_UNUSED_BROWSER_TIMEOUT", "1");
    let mut server = Server::start(&home, &[]);
    assert_eq!(
        server.send("GET /health", "").json(200),
        json!({ "status": "healthy", "playwright_subprocess": "idle" })
    );
    let session = server.new_session();
    let answer = server.call(&session, "browser_navigate", json!({ "url": site.url("/") }));
    let metadata = json!({ "tool": "browser_navigate", "has_snapshot": true, "has_console_logs": true, "console_error_count": 1 });
    assert_eq!(
        (&answer["status"], &answer["error"], &answer["metadata"]),
        (&json!("success"), &Value::Null, &metadata)
    );
    let ref_id = reply_of(&answer).has("Orders").field("ref_id");
    assert_eq!(answer["ref_id"], *ref_id);
    assert_eq!(server.send("GET /health", "").json(200)["playwright_subprocess"], "running");

    let content = |server: &Server, route: String| {
        server.send(&route, "").json(200)["content"].as_str().unwrap().to_owned()
    };
    assert_has(
        &content(&server, format!("GET /content/{ref_id}?reset_cursor=false")),
        "Quince jam",
    );
    assert_has(&content(&server, format!("GET /content/{ref_id}")), "No changes");
    assert_lacks(&content(&server, format!("GET /console/{ref_id}?level=error")), "ready");
    server.send(&format!("GET /console/{ref_id}?level=loud"), "").refuses(400, "level");
    assert_has(
        server.call(&session, "browser_click", json!({}))["error"].as_str().unwrap(),
        "target",
    );

    let started = descendants(server.child.id());
    signal(server.child.id(), "TERM");
    server.wait();
    eventually("the browser to end", || {
        started.iter().all(|process| !process.is_running()).then_some(())
    });
    let server = Server::start(&home, &[]);
    assert_has(
        &content(&server, format!("GET /content/{ref_id}?search_for=quince%20JAM")),
        "1 match",
    );
    assert_eq!(server.send("GET /sessions?state=recoverable", "").json(200)["count"], 1);
    server
        .send("POST /proxy", &call_body(&session, "browser_snapshot", json!({})))
        .refuses(409, "resume");
    let resumed = server.send(&format!("POST /sessions/{session}/resume"), "").json(200);
    assert_eq!(
        (&resumed["status"], &resumed["restored_url"]),
        (&json!("active"), &json!(site.url("/")))
    );
    assert!(resumed["snapshot_age_seconds"].is_u64());

    server.send(&format!("DELETE /sessions/{session}"), "").json(200);
    assert_eq!(server.send("GET /sessions", "").json(200)["sessions"][0]["state"], "closed");
    eventually("no child to be left", || descendants(server.child.id()).is_empty().then_some(()));
}

#[test]
fn bad_input_gets_its_status_and_a_reason() {
    let home = Home::new().with("PWPROXY_MAX_SESSIONS", "2");
    let server = Server::scripted(&home);
    let session = server.new_session();
    server.send("POST /proxy", "{oops").refuses(400, "line 1");
    server.send("POST /proxy", r#"{"tool":"echo"}"#).refuses(400, "session_id");
    server
        .send("POST /proxy", &call_body(&session, "echo", json!([])))
        .refuses(400, "expected a map");
    server.send("POST /sessions", r#"{"viewport":"wide"}"#).refuses(400, "800x600");
    server.send("GET /sessions?state=asleep", "").refuses(400, "recoverable");
    server.send("POST /proxy", &call_body("ffff", "echo", json!({}))).refuses(404, "No session");
    for route in [
        "DELETE /sessions/x",
        "POST /sessions/x/resume",
        "GET /content/x",
        "GET /console/x",
        "GET /x",
    ] {
        server.send(route, "").refuses(404, "No ");
    }
    for route in ["POST /proxy", "POST /mcp"] {
        server.send_with(route, &[("Content-Length", "70000000")], "").refuses(413, "64 MiB");
    }
    server.new_session();
    server.send("POST /sessions", "").refuses(429, "PWPROXY_MAX_SESSIONS");
    server.send(&format!("DELETE /sessions/{session}"), "").json(200);
    server.new_session();
}

#[test]
fn a_client_that_vanishes_has_its_call_cancelled_and_its_idle_upstream_stopped() {
    let home = Home::new().with("PWPROXY_SESSION_IDLE_TIMEOUT", "5");
    let server = Server::scripted(&home);
    let session = server.new_session();
    let vanishing = server.open(
        "POST /proxy",
        &[],
        &call_body(&session, "hold", json!({ "mark": home.path("holding") })),
    );
    eventually("the call to start", || home.path("holding").exists().then_some(()));
    drop(vanishing);
    reply_of(&server.call(&session, "heard", json!({}))).has("cancelled");
    eventually("no child to be left", || descendants(server.child.id()).is_empty().then_some(()));
}

#[test]
fn sigterm_lets_a_call_in_flight_finish() {
    let home = Home::new().with("PWPROXY_SHUTDOWN_TIMEOUT", "120");
    let mut server = Server::scripted(&home);
    let body = call_body(
        &server.new_session(),
        "hold",
        json!({ "mark": home.path("holding"), "until": home.path("go") }),
    );
    let waiting = server.open("POST /proxy", &[], &body);
    eventually("the call to start", || home.path("holding").exists().then_some(()));
    signal(server.child.id(), "TERM");
    eventually("the port to close", || TcpStream::connect(&server.address).err());
    home.write("go", "");
    reply_of(&read_answer(waiting).json(200)).has("released");
    server.wait();
}

#[test]
fn metrics_count_calls_and_keep_a_tools_name_as_text() {
    let home = Home::new();
    let server = Server::scripted(&home);
    let session = server.new_session();
    server.call(&session, "big", json!({ "bytes": 50_000 }));
    server.call(&session, "a\"} 1\nforged", json!({}));
    let metrics = server.send("GET /metrics", "").body;
    assert_has(&metrics, "pwproxy_calls_total{tool=\"big\",status=\"success\"} 1\n");
    assert_has(&metrics, "pwproxy_raw_bytes_total{tool=\"big\"} 50000\n");
    assert_has(&metrics, r#"pwproxy_calls_total{tool="a\"} 1\nforged",status="error"} 1"#);
    assert_has(&metrics, "pwproxy_sessions{state=\"live\"} 1\n");
}

#[test]
fn health_is_degraded_while_the_pipeline_is_broken() {
    let home = Home::new().with_pipeline("[[interceptor]]\nname = \"nothing\"");
    let server = Server::scripted(&home);
    assert_eq!(server.send("GET /health", "").json(200)["status"], "degraded");
    home.write("pipeline.toml", "");
    eventually("the reload", || {
        (server.send("GET /health", "").json(200)["status"] == "healthy").then_some(())
    });
}
