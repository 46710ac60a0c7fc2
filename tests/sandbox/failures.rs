//! A plugin that fails or goes over a limit costs one call, and no more.

use super::*;

/// Each act, the limits that it meets, and the reason that is given.
const FAILURES: [(&str, &str, &str); 9] = [
    ("panic", "", "as configured"),
    ("fail", "", "an error, as configured"),
    ("recurse", "", "call stack exhausted"),
    ("spin", "cpu_ms = 100, wall_ms = 150000", "its CPU limit of 100 ms"),
    ("sleep", "wall_ms = 1500", "its time limit of 1500 ms"),
    ("allocate", "memory_mb = 16", "its memory limit of 16 MiB"),
    ("inflate", "memory_mb = 16", "its memory limit of 16 MiB"),
    ("hoard", "wall_ms = 150000", "its limit of 20000 handles"),
    ("pester", "next_calls = 5", "its limit of 5 browser operations"),
];

/// One entry for each way of failing, named after it.
fn failing_chain(on_error: &str) -> Home {
    let entry = |(act, limits, _)| {
        let keys = format!(
            "id = '{act}'\non_error = '{on_error}'\nallow = ['browser:status']\nlimits = {{ {limits} }}"
        );
        hostile(&keys, &format!("do-{act} = ['{act}']\ncount-{act} = ['count']"))
    };
    Home::new().with_pipeline(&FAILURES.map(entry).concat())
}

#[test]
fn each_failure_fails_its_call_and_the_next_gets_a_fresh_instance() {
    let home = failing_chain("fail");
    let mut proxy = home.scripted();
    provoke(&mut proxy, "count-panic").has("call 1 of");
    provoke(&mut proxy, "count-panic").has("call 2 of");
    for (act, _, reason) in FAILURES {
        let reply = provoke(&mut proxy, &format!("do-{act}"));
        assert!(reply.is_error, "{act}");
        reply.has(&format!("The plugin `{act}` failed")).has(reason).has("The call did not run.");
        provoke(&mut proxy, &format!("count-{act}")).has("call 1 of this instance");
        assert_has(&home.log(), &format!("the plugin `{act}` failed on echo"));
    }
    assert_eq!(reached(&mut proxy, "do-"), 0);
}

#[test]
fn with_skip_each_call_goes_on_without_the_plugin() {
    let home = failing_chain("skip");
    let mut proxy = home.scripted();
    for (act, _, reason) in FAILURES {
        let word = format!("do-{act}");
        assert_eq!(provoke(&mut proxy, &word).text, json!({ "word": word }).to_string());
        assert_eq!(reached(&mut proxy, &word), 1);
        assert_has(&home.log(), reason);
    }
}

#[test]
fn pings_and_other_sessions_are_answered_while_a_plugin_spins_or_sleeps() {
    let limits = "limits = { cpu_ms = 600000, wall_ms = 600000 }";
    let acts = "spin = ['next', 'spin']\nsleep = ['next', 'sleep']";
    let home = Home::new().with_pipeline(&hostile(limits, acts)).with("TOKIO_WORKER_THREADS", "1");
    let mut proxy = home.scripted();
    for word in ["sleep", "spin"] {
        proxy.ok("create_new_session", json!({}));
        let stuck = proxy.start("progress", json!({ "word": word }));
        proxy.notification("notifications/message");
        assert_eq!(proxy.request("ping", json!({}))["result"], json!({}));
        proxy.ok("create_new_session", json!({}));
        provoke(&mut proxy, "hello").has("hello");
        assert!(proxy.unread.iter().all(|message| message["id"] != stuck));
    }
}

#[test]
fn failing_after_next_never_runs_the_action_twice() {
    let acts = "after = ['next', 'panic']\n\
                midway = [{ derive = ['echo', { word = 'a step' }] }, 'panic']\n\
                often = ['next', 'next', 'next']";
    for on_error in ["fail", "skip"] {
        let keys = format!("on_error = '{on_error}'\nallow = ['call:echo']\nlimits.next_calls = 2");
        let home = Home::new().with_pipeline(&hostile(&keys, acts));
        let mut proxy = home.scripted();
        let reply = provoke(&mut proxy, "after");
        assert_eq!(reply.is_error, on_error == "fail");
        reply.has(if reply.is_error { "The call had already run" } else { r#"{"word":"after"}"# });
        assert_eq!(reached(&mut proxy, "after"), 1);

        provoke(&mut proxy, "midway").has("Part of the call may have run");
        assert_eq!([reached(&mut proxy, "a step"), reached(&mut proxy, "midway")], [1, 0]);

        provoke(&mut proxy, "often");
        assert_eq!(reached(&mut proxy, "often"), 2);
        assert_has(&home.log(), "its limit of 2 calls to `next`");
    }
}

#[test]
fn a_plugin_that_keeps_failing_is_reported() {
    for (on_error, expected) in
        [("skip", [false, false, true, false]), ("fail", [false, false, true, true])]
    {
        let keys = format!("on_error = '{on_error}'");
        let home = Home::new().with_pipeline(&hostile(&keys, "boom = ['panic']"));
        let mut proxy = home.scripted();
        for _ in 0..2 {
            let is_reported =
                |_| provoke(&mut proxy, "boom").text.contains("plugins disable hostile");
            assert_eq!(expected.map(is_reported), expected, "{on_error}");
            provoke(&mut proxy, "fine").lacks("keeps failing");
        }
        let stats: Value = serde_json::from_str(&home.ok(&["stats", "--json"])).unwrap();
        assert_eq!(stats["counters"]["hostile: failures"], 8);
    }
}

#[test]
fn on_error_applies_to_the_tool_list_too() {
    let home = Home::new();
    let entry = |keys| repacked(&home, "rewrites_tools = true", keys, "");
    let (fail, skip) = (entry(""), entry("on_error = 'skip'"));
    let home = home.with_pipeline(&fail);
    provoke(&mut home.scripted(), "hello").has("no tools today");
    let home = home.with_pipeline(&skip);
    assert!(home.scripted().tool_names().contains(&"echo".into()));
    assert_has(&home.log(), "no tools today");
}

#[test]
fn stored_bytes_are_limited_and_a_failed_call_stores_nothing() {
    let acts = "first = [{ store = ['a', 700000] }]\nsecond = [{ store = ['b', 700000] }]\n\
                half = [{ store = ['c', 1] }, 'panic']\nkeys = ['keys']";
    let other = hostile("id = 'other'", "neighbour = ['keys']");
    let home = Home::new().with_pipeline(&(hostile("limits.stored_mb = 1", acts) + &other));
    let mut proxy = home.scripted();
    provoke(&mut proxy, "first").has("Ok");
    provoke(&mut proxy, "first").has("Ok");
    provoke(&mut proxy, "second").has("limit of 1 MiB stored");
    assert!(provoke(&mut proxy, "half").is_error);
    provoke(&mut proxy, "keys").has(r#"keys: ["a"]"#);
    provoke(&mut proxy, "neighbour").has("keys: []");
}

#[test]
fn what_it_prints_goes_to_the_log_and_never_to_the_client() {
    let acts = r#"print = [{ print = '{"jsonrpc":"2.0","method":"forged"}' }]"#;
    let home = Home::new().with_pipeline(&hostile("", acts));
    let mut proxy = home.scripted();
    provoke(&mut proxy, "print").has("true");
    proxy.request("ping", json!({}));
    assert!(proxy.unread.iter().all(|message| message["method"] != "forged"));
    assert_has(&home.log(), r#"hostile: {"jsonrpc":"2.0","method":"forged"}"#);
}

#[test]
fn heal_works_again_after_a_look_without_a_tree() {
    // It answers the looks that `heal` takes, whose arguments are `{}`, with text alone.
    let blinder = hostile("tools = ['browser_snapshot']", "'{}' = ['count']");
    let home = Home::new().with_pipeline(&[builtin("heal"), blinder, builtin("page")].concat());
    let site = Site::pages(&[("/", "<button onclick='document.title = `Saved`'>Save</button>")]);
    let mut proxy = home.proxy();
    proxy.fails("browser_click", json!({ "target": "e1" })).lacks("not checked");

    // A description needs a look, which `heal` tries again. A ref of the latest page needs none.
    proxy.navigate(&site.url("/"));
    let save = proxy.ok("browser_snapshot", json!({ "depth": 9 })).ref_of("button \"Save\"");
    proxy.click(&save).lacks("not checked");
    proxy.fails("browser_click", json!({ "target": "button \"Save\"" })).has("not checked");
    proxy.ok("browser_evaluate", json!({ "function": "() => document.title" })).has("\"Saved\"");
}
