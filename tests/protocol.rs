//! The MCP server's side of the wire, in front of a scripted upstream.

mod logs;

use crate::support::*;

fn heard(proxy: &mut Proxy) -> Vec<Value> {
    serde_json::from_str(&proxy.ok("heard", json!({})).text).unwrap()
}

fn empty_chain() -> Home {
    Home::new().with_pipeline("")
}

#[test]
fn every_kind_of_id_comes_back_as_it_was() {
    let home = Home::new();
    let mut proxy = home.scripted();
    for id in [json!(0), json!("1"), json!(9_007_199_254_740_993_u64), json!(-5)] {
        let params = json!({ "name": "echo", "arguments": { "of": id.to_string() } });
        proxy.send(json!({ "id": id, "method": "tools/call", "params": params }));
        Reply::of(&proxy.response(id.clone())).has(&json!({ "of": id.to_string() }).to_string());
    }
}

#[test]
fn two_hundred_calls_at_once_run_in_order_and_are_each_answered_once() {
    let home = empty_chain();
    let mut proxy = Proxy::spawn(home.scripted_command(&["--fragments"])).initialized();
    let ids: Vec<_> = (0..200).map(|n| proxy.start("echo", json!({ "n": n }))).collect();
    for (n, id) in ids.into_iter().enumerate() {
        assert_eq!(proxy.finish(id).text, json!({ "n": n }).to_string());
    }
    let order: Vec<_> =
        heard(&mut proxy).iter().filter_map(|call| call["args"]["n"].as_u64()).collect();
    assert_eq!(order, (0..200).collect::<Vec<_>>());
    assert_eq!(proxy.unread, [] as [Value; 0]);
}

#[test]
fn a_client_may_discover_instead_of_initializing() {
    let home = Home::new();
    let mut proxy = Proxy::spawn(home.scripted_command(&[]));
    let found = proxy.request("server/discover", modern(json!({})));
    assert!(
        found["result"]["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28"))
    );
    for method in ["tools/list", "resources/list", "prompts/list"] {
        let listed = proxy.request(method, modern(json!({})));
        for field in ["ttlMs", "cacheScope", "resultType"] {
            assert!(listed["result"].get(field).is_some(), "no {field} in {listed}");
        }
    }
    let called =
        proxy.request("tools/call", modern(json!({ "name": "echo", "arguments": { "a": 1 } })));
    Reply::of(&called).has(r#"{"a":1}"#);
    assert_eq!(called["result"]["resultType"], "complete");
}

#[test]
fn a_client_may_discover_and_then_initialize() {
    let home = Home::new();
    let mut proxy = Proxy::spawn(home.scripted_command(&[]));
    proxy.request("server/discover", modern(json!({})));
    assert_eq!(proxy.initialize(json!({}))["protocolVersion"], "2025-11-25");
    assert!(proxy.request("tools/list", json!({}))["result"].get("ttlMs").is_none());
    proxy.ok("echo", json!({}));
}

#[test]
fn upstream_hears_of_a_cancelled_call_and_a_queued_one_never_runs() {
    let home = empty_chain();
    let mut proxy = home.scripted();
    let running = proxy.start("hold", json!({}));
    proxy.notification("notifications/message");
    let queued = proxy.start("echo", json!({ "queued": true }));
    proxy.cancel(queued);
    proxy.cancel(running);
    let heard = heard(&mut proxy);
    let names: Vec<_> = heard.iter().filter_map(|call| call["name"].as_str()).collect();
    assert_eq!(names, ["hold", "heard"]);
    assert_eq!(heard[1], json!({ "cancelled": heard[0]["id"] }));
    assert_eq!(proxy.unread, [] as [Value; 0]);
}

#[test]
fn progress_log_and_list_changes_reach_the_client() {
    let home = Home::new();
    let mut proxy = home.scripted();
    proxy
        .request("tools/call", json!({ "name": "progress", "_meta": { "progressToken": "mine" } }));
    let before_reply: Vec<_> =
        proxy.unread.drain(..).map(|message| message["params"].clone()).collect();
    let progress = |step| json!({ "progressToken": "mine", "progress": step });
    assert_eq!(
        before_reply,
        [progress(1), progress(2), json!({ "level": "info", "data": "a log line" })]
    );

    proxy.ok("add_tool", json!({ "name": "late" }));
    proxy.notification("notifications/tools/list_changed");
    assert!(proxy.tool_names().contains(&"late".into()));
    proxy.ok("late", json!({})).has("this is late");
}

#[test]
fn upstream_gets_the_roots_or_none_but_never_waits_for_ever() {
    let home = empty_chain();
    let mut proxy = Proxy::spawn(home.scripted_command(&[]));
    proxy.initialize(json!({ "roots": {} }));
    let roots = json!({ "roots": [{ "uri": "file:///project" }] });
    let call = proxy.start("roots", json!({}));
    let asked = proxy.notification("roots/list");
    proxy.send(json!({ "id": asked["id"], "result": roots }));
    assert_eq!(proxy.finish(call).text, roots.to_string());

    let unanswered = proxy.ok("roots", json!({}));
    assert_eq!(unanswered.text, r#"{"roots":[]}"#);
    assert_eq!(home.scripted().ok("roots", json!({})).text, r#"{"roots":[]}"#);
}

#[test]
fn whatever_upstream_prints_the_call_is_answered() {
    let home = Home::new();
    let mut proxy = Proxy::spawn(home.scripted_command(&["--banner"])).initialized();
    proxy.ok("noisy", json!({})).has("half a pair: \u{fffd}.");
    let first = proxy.ok("pid", json!({})).text;
    proxy.fails("endless", json!({})).has("Outcome unknown");
    eventually("the cause in the log", || home.log().contains("over 64 MiB").then_some(()));
    let pid = |text: &str| text.lines().last().map(String::from);
    eventually("a new child", || {
        Some(proxy.call("pid", json!({})))
            .filter(|reply| !reply.is_error && pid(&reply.text) != pid(&first))
    });
}

#[test]
fn a_reply_over_the_limit_is_refused_and_upstream_carries_on() {
    let home = empty_chain();
    let mut proxy = home.scripted();
    let pid = proxy.ok("pid", json!({})).text;
    proxy.fails("big", json!({ "bytes": 65 << 20 })).has("over the limit of 64 MiB");
    assert_eq!(proxy.ok("pid", json!({})).text, pid);
}

#[test]
fn a_bad_line_gets_an_error_and_the_next_is_served() {
    let home = Home::new();
    let mut proxy = home.scripted();
    let stored = proxy.ok("echo", json!({ "kept": true })).field("ref_id");
    for (line, id, code) in [
        ("{not json", json!(null), -32_700),
        ("[]", json!(null), -32_600),
        (r#"{"id":4}"#, json!(4), -32_600),
        (r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#, json!(1.5), -32_600),
        (
            r#"{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":7}}"#,
            json!(5),
            -32_602,
        ),
        (r#"{"jsonrpc":"2.0","id":6,"method":"no/such"}"#, json!(6), -32_601),
    ] {
        proxy.write(format!("{line}\r\n\n").as_bytes());
        assert_eq!(proxy.response(id)["error"]["code"], code, "{line}");
    }
    let padding = "x".repeat(64 << 20);
    proxy.write(format!(r#"{{"method":"tools/call","params":{{"name":"echo","arguments":{{"a":"{padding}"}}}},"id":7}}"#).as_bytes());
    proxy.write(b"\n");
    assert_has(&proxy.response(7)["error"].to_string(), "64 MiB");
    proxy.ok("get_content", json!({ "ref_id": stored })).has(r#"{"kept":true}"#);
}

#[test]
fn a_shrunk_tool_loses_its_output_schema() {
    let has_schema =
        |proxy: &mut Proxy| proxy.tools().iter().any(|tool| tool.get("outputSchema").is_some());
    let home = Home::new();
    let mut proxy = home.scripted();
    assert!(!has_schema(&mut proxy));
    let reply = proxy.ok("structured", json!({ "bytes": 100_000 }));
    assert!(reply.result.to_string().len() < 9_000, "{}", reply.result);

    let home = empty_chain();
    let mut proxy = home.scripted();
    assert!(has_schema(&mut proxy));
    assert_eq!(
        proxy.ok("structured", json!({ "bytes": 2 })).result["structuredContent"],
        json!({ "value": "xx" })
    );
}

#[test]
fn an_empty_chain_adds_only_the_session_tools_and_argument() {
    let home = empty_chain();
    let mut proxy = home.scripted();
    let tools = proxy.tools();
    let schema = json!({ "type": "object", "properties": { "session_id": { "type": "string" } } });
    assert_eq!(tools[0], json!({ "name": "echo", "inputSchema": schema }));
    assert!(proxy.tool_names().ends_with(
        &["endless", "create_new_session", "list_sessions", "resume_session"].map(String::from)
    ));

    let reply = proxy.ok("echo", json!({ "a": 1, "_meta": { "cwd": "/" }, "session_id": null }));
    assert_eq!(reply.result, json!({ "content": [{ "type": "text", "text": r#"{"a":1}"# }] }));
    let refused = proxy.request("tools/call", json!({ "name": "fail" }));
    assert_eq!(
        refused["error"],
        json!({ "code": -32_602, "message": "refused by upstream", "data": { "why": 1 } })
    );
}

#[test]
fn another_servers_resources_and_prompts_pass_through() {
    let home = Home::new();
    let mut proxy = home.scripted();
    let mut result = |method, params| proxy.request(method, params)["result"].clone();
    assert_eq!(result("resources/list", json!({}))["resources"][0]["uri"], "note://one");
    assert_eq!(
        result("resources/read", json!({ "uri": "note://one" }))["contents"][0]["text"],
        "The first note."
    );
    assert_eq!(result("prompts/list", json!({}))["prompts"][0]["name"], "greet");
    assert_eq!(
        result("prompts/get", json!({ "name": "greet" }))["messages"][0]["content"]["text"],
        "Hello."
    );
}

#[test]
fn a_server_that_starts_slowly_gives_the_instructions_of_its_last_start() {
    let home = empty_chain();
    let wait = format!("--wait-for={}", home.write("ready", "").display());
    let start = || Proxy::spawn(home.scripted_command(&[&wait]));
    start().initialized().ok("echo", json!({}));
    std::fs::remove_file(home.path("ready")).unwrap();
    assert_eq!(start().initialize(json!({}))["instructions"], "Scripted instructions.");
}
