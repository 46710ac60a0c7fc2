//! The examples, built from source and run in the real binary.

use super::*;

/// Compiles the chain first: with an interpreter in it, that can outlast a call's time limit.
fn checked(pipeline: &str) -> Home {
    let home = Home::new().with_pipeline(pipeline);
    home.ok(&["pipeline", "check"]);
    home
}

#[test]
fn the_rust_policy_sees_calls_steps_and_where_a_link_led() {
    let denied = Site::pages(&[("/", "<h1>Payroll</h1>")]);
    let denied_url = denied.url("/").replace("127.0.0.1", "localhost");
    let site = Site::pages(&[("/", &format!("<a href='{denied_url}'>Away</a>"))]);
    let home = checked(&default_with(&entry("url-policy", "allow = ['127.0.0.1']")))
        .with("BASE_URL", &denied_url);
    let mut proxy = home.proxy();
    let link = proxy.navigate(&site.url("/")).ref_of("link \"Away\"");
    let step = json!({ "tool": "browser_navigate", "arguments": { "url": denied_url } });
    for (tool, arguments) in [
        ("browser_navigate", json!({ "url": denied_url })),
        ("browser_navigate", json!({ "url": "/" })),
        ("browser_tabs", json!({ "action": "new", "url": denied_url })),
        ("browser_batch", json!({ "steps": [step] })),
    ] {
        proxy.fails(tool, arguments).has("the policy does not allow localhost");
    }
    assert!(denied.requests().is_empty());

    proxy.fails("browser_click", json!({ "target": link })).has("withheld").lacks("Payroll");
    proxy.ok("get_content", json!({})).lacks("Payroll");
    proxy.navigate(&site.url("/"));
}

#[test]
fn the_rust_policy_passes_its_unit_tests() {
    assert_has(&cargo_test(&Home::new(), repository("examples/url-policy")), "3 passed");
}

#[test]
fn the_rust_pager_stands_in_for_shrink() {
    let row =
        |number| format!("<p>Bolt {number} <button onclick='this.after(6 * 7)'>Order</button>");
    let site = Site::pages(&[("/", &String::from_iter((0..100).map(row)))]);
    let default = std::fs::read_to_string(repository("host/src/pipeline/default.toml")).unwrap();
    let shrink = "[[interceptor]]\nname = \"shrink\"\n";
    let home = checked(&default.replace(shrink, &entry("pager", "max_bytes = 1000")));
    let mut proxy = home.proxy();

    let mut reply = proxy.navigate(&site.url("/"));
    reply.has("Next: read_more(page=2)").lacks("Bolt 99");
    let mut page = 1;
    while reply.text.contains("Next: read_more") {
        assert!(reply.text.len() <= 1000, "{}", reply.text);
        page += 1;
        reply = proxy.ok("read_more", json!({ "page": page }));
    }
    reply.has("Bolt 99");
    proxy.fails("read_more", json!({ "page": page + 1 })).has("There is no page");

    proxy.click("button >> nth=7").has("+ text: 42").lacks("read_more");
    proxy.ok("browser_find", json!({ "text": "Bolt 77" })).has("1 match").lacks("read_more");
    // `diff` has heard the budget, so its pages need no second cut.
    proxy.ok("get_content", json!({ "page": 1 })).has("Next: get_content").lacks("read_more");
}

#[test]
fn the_rust_pager_passes_its_unit_tests() {
    assert_has(&cargo_test(&Home::new(), repository("examples/pager")), "2 passed");
}

#[test]
fn the_javascript_guard_refuses_a_call_that_keeps_failing() {
    let guard =
        |pause| entry("repeat-guard", &format!("max_failures = 2, pause_seconds = {pause}"));
    let refuses = |proxy: &mut Proxy| {
        let answer = proxy.request("tools/call", json!({ "name": "fail", "arguments": {} }));
        answer.to_string().contains("has failed 2 times in a row")
    };
    let home = checked(&guard(3_600));
    let mut proxy = home.scripted();
    assert_eq!([(); 3].map(|()| refuses(&mut proxy)), [false, false, true]);
    assert_eq!(proxy.ok("echo", json!({ "a": "é" })).text, r#"{"a":"é"}"#);
    assert!(!refuses(&mut proxy));

    let home = checked(&guard(0));
    let mut proxy = home.scripted();
    assert_eq!([(); 3].map(|()| refuses(&mut proxy)), [false; 3]);
}

#[test]
fn the_python_notebook_adds_a_tool() {
    let home = checked(&entry("notes", "shared = true"));
    let mut proxy = home.scripted();
    assert!(proxy.tool_names().contains(&"notes".into()));
    proxy.ok("notes", json!({})).has("no notes yet");
    let today =
        || humantime::format_rfc3339(std::time::SystemTime::now()).to_string()[..10].to_owned();
    let (before, reply) = (today(), proxy.ok("notes", json!({ "add": "The café\nis shut." })));
    assert!([before, today()].iter().any(|date| reply.text.starts_with(date)), "{}", reply.text);
    proxy.fails("notes", json!({ "add": 1 })).has("must be a string");
    assert_eq!(proxy.ok("echo", json!({ "a": 1 })).text, r#"{"a":1}"#);
    proxy.close();
    home.scripted().ok("notes", json!({})).has("The café is shut.");

    // An exception is printed, and so becomes the reason.
    home.database().execute("UPDATE plugin_state SET value = 'not JSON'", []).unwrap();
    home.scripted().fails("notes", json!({})).has("JSONDecodeError");
}
