//! History holds what the client got, whoever answered.

use super::*;

/// The newest stored call of a tool, as `history show` has it.
fn newest(home: &Home, tool: &str) -> Option<Value> {
    let listed = home.ok(&["history", "list", "--tool", tool, "--json"]);
    let listed: Value = serde_json::from_str(&listed).unwrap();
    let shown = home.ok(&["history", "show", listed[0]["ref_id"].as_str()?, "--json"]);
    serde_json::from_str(&shown).ok()
}

/// Returns its stored arguments.
#[track_caller]
fn assert_stored(home: &Home, tool: &str, got: &Reply) -> Value {
    let stored = eventually("the call to be stored", || {
        newest(home, tool).filter(|stored| stored["delivered"] == got.text)
    });
    assert_eq!(stored["is_error"], got.is_error, "{stored}");
    assert_eq!(stored["result"]["content"][0]["text"], got.text);
    stored["arguments"].clone()
}

#[test]
fn a_call_that_timed_out_is_stored_as_that_error_with_its_late_reply_beside_it() {
    let home = Home::new().with("MCP_TIMEOUT_SECONDS", "6");
    let mut proxy = home.scripted();
    eventually("a start", || Some(proxy.call("echo", json!({}))).filter(|reply| !reply.is_error));
    let held = proxy.start("hold", json!({ "until": home.path("go") }));
    let queued = proxy.start("big", json!({ "bytes": 7 }));
    let (held, queued) = (proxy.finish(held), proxy.finish(queued));
    home.write("go", "");
    let late = eventually("the late reply", || {
        Some(newest(&home, "hold")?["parts"]["late-reply@1"].as_str()?.to_owned())
    });
    assert_has(&late, "released");
    assert_stored(&home, "hold", held.has("timed out"));
    assert_eq!(assert_stored(&home, "big", queued.has("did not run")), json!({ "bytes": 7 }));
    let ref_id = newest(&home, "hold").unwrap()["ref_id"].clone();
    assert_has(&home.ok(&["history", "show", ref_id.as_str().unwrap()]), "the client never got");
    let turns = "SELECT count(*), sum(is_error) FROM turns WHERE tool IN ('hold', 'big')";
    assert_eq!(home.database().query_row(turns, [], |row| row.try_into()), Ok((2, 2)));
}

#[test]
fn a_cancelled_call_is_stored_as_cancelled() {
    let home = Home::new();
    let mut proxy = home.scripted();
    let (held, queued) = (proxy.start("hold", json!({})), proxy.start("pid", json!({})));
    proxy.notification("notifications/message");
    for (call, tool, how_far) in [(queued, "pid", "did not run"), (held, "hold", "was in flight")] {
        proxy.cancel(call);
        let stored = eventually("the call to be stored", || newest(&home, tool));
        assert_eq!(stored["is_error"], true);
        assert_has(stored["delivered"].as_str().unwrap(), "The client cancelled the call");
        assert_has(stored["delivered"].as_str().unwrap(), how_far);
    }
}

#[test]
fn refusals_and_get_content_are_stored_without_what_they_would_have_typed() {
    let (home, site) = (Home::new(), Site::pages(&[("/", "<h1>Quinces</h1>")]));
    let mut proxy = home.proxy();
    let lost = json!({ "target": "e1", "text": "wren", "session_id": "nope" });
    let refused = proxy.fails("browser_type", lost);
    let kept = json!({ "target": "e1", "text": "[redacted]", "session_id": "nope" });
    assert_eq!(assert_stored(&home, "browser_type", &refused), kept);
    assert_eq!(home.ok(&["sessions", "list", "--json"]).matches("session_id").count(), 0);

    proxy.navigate(&site.url("/"));
    for (tool, arguments, kept) in [
        ("browser_click", json!({ "button": "top" }), json!({ "button": "top" })),
        ("browser_type", json!({ "txt": "wren" }), json!({ "txt": "[redacted]" })),
        (
            "fill",
            json!({ "ref": "e1", "with": 1234 }),
            json!({ "ref": "e1", "with": "[redacted]" }),
        ),
        ("resume_session", json!({ "id": "a" }), json!({ "id": "a" })),
    ] {
        let refused = proxy.fails(tool, arguments);
        assert_eq!(assert_stored(&home, tool, &refused), kept);
    }
    let search = json!({ "search_for": "Quinces" });
    let read = proxy.ok("get_content", search.clone());
    assert_eq!(assert_stored(&home, "get_content", read.has("Quinces")), search);

    proxy.close();
    home.ok(&["sessions", "clear"]);
    assert_eq!(count(&home, "requests"), 0);
}

#[test]
fn get_content_reads_the_latest_call_that_ran_and_not_itself() {
    let home = Home::new();
    let mut proxy = home.scripted();
    proxy.ok("echo", json!({ "note": "the real one" }));
    proxy.fails("echo", json!({ "session_id": "nope" }));
    proxy.fails("get_content", json!({ "page": 9 }));
    proxy.ok("get_content", json!({})).has("the real one");
}

#[test]
fn without_storage_in_the_chain_no_refusal_is_stored() {
    let home = Home::new().with_pipeline("[[interceptor]]\nname = 'toolset'");
    let mut proxy = home.scripted();
    proxy.fails("nothing", json!({ "note": "private" }));
    proxy.fails("echo", json!({ "session_id": "nope" }));
    proxy.close();
    assert_eq!((count(&home, "turns"), count(&home, "requests")), (2, 0));
}
