//! Sessions: isolation, ownership, hibernation, forks and profiles.

mod timeouts;

use crate::support::*;

fn browsers(proxy: &Proxy) -> usize {
    descendants(proxy.pid())
        .iter()
        .filter(|process| process.command.contains("entry/main.js"))
        .count()
}

fn state_of(home: &Home, id: &str) -> String {
    let shown: Value = serde_json::from_str(&home.ok(&["sessions", "show", id, "--json"])).unwrap();
    shown["state"].as_str().unwrap().into()
}

fn wait_for_checkpoint(home: &Home) {
    eventually("a checkpoint", || {
        home.database().query_row("SELECT 1 FROM checkpoints", [], |_| Ok(())).ok()
    });
}

#[test]
fn calls_run_in_order_within_a_session_and_in_parallel_across_them() {
    let home = Home::new();
    let mut proxy = home.scripted();
    let [first, second] =
        [(); 2].map(|()| proxy.ok("create_new_session", json!({})).field("session_id"));
    let held = proxy.start("hold", json!({ "until": home.path("go"), "session_id": first }));
    let behind = proxy.start("heard", json!({ "session_id": first }));
    proxy.ok("heard", json!({})).lacks("hold");
    proxy
        .ok("list_sessions", json!({ "state": "active" }))
        .has(&format!("{second} active (current)"))
        .has(&first);
    assert!(proxy.unread.iter().all(|message| message.get("id").is_none()));
    home.write("go", "");
    proxy.finish(held).has("released");
    proxy.finish(behind).has("hold");
}

#[test]
fn a_bad_session_id_gets_an_error_that_says_what_to_do() {
    let home = Home::new();
    let (mut other, mut proxy) = (home.scripted(), home.scripted());
    let foreign = other.ok("create_new_session", json!({})).field("session_id");
    let twins = "INSERT INTO sessions VALUES ('abcd1', '', '{}', 0, 9e12, 0), ('abcd2', '', '{}', 0, 9e12, 0)";
    home.database().execute(twins, []).unwrap();
    for (id, advice) in [
        ("nope", "list_sessions"),
        ("abcd", "Give more of it"),
        ("abcd1", "is closed"),
        (&foreign, "another running pwproxy"),
    ] {
        proxy.fails("echo", json!({ "session_id": id })).has(advice);
        proxy.fails("resume_session", json!({ "session_id": id })).has(advice);
    }
    proxy.fails("resume_session", json!({})).has("needs a session_id");
    proxy
        .fails("list_sessions", json!({ "state": "asleep" }))
        .has("active, recoverable, stale or closed");
    proxy.fails("create_new_session", json!({ "form": "x" })).has("It takes: from");
    assert_has(&home.fails(&["sessions", "close", &foreign]), "another running pwproxy");
    let turn = "INSERT INTO turns VALUES (NULL, 'x', 'abcd1', 'of_a_twin', 0, 9e12, 0, 0, '[]', '{}', NULL)";
    home.database().execute(turn, []).unwrap();
    assert_has(&home.ok(&["stats"]), "of_a_twin");
    assert_has(&home.ok(&["sessions", "clear"]), "Deleted 2 sessions, and left 1");
    assert_lacks(&home.ok(&["stats"]), "of_a_twin");
}

#[test]
fn sessions_are_isolated_and_a_fork_starts_with_the_login() {
    let (home, site) = (Home::new(), Site::with_login());
    let mut proxy = home.proxy();
    let first = proxy.ok("create_new_session", json!({})).field("session_id");
    proxy.navigate(&site.url("/login?ada")).has("[user=ada]");
    let blank = proxy.ok("create_new_session", json!({})).field("session_id");
    proxy.navigate(&site.url("/")).has("Cookie: []");

    proxy.ok("create_new_session", json!({ "from": first, "viewport": "500 x 400" }));
    proxy.ok("browser_snapshot", json!({})).has("[user=ada]").has("Width 500");
    proxy.navigate(&site.url("/login?grace")).has("[user=grace]");
    proxy
        .ok("browser_navigate", json!({ "url": site.url("/again"), "session_id": first }))
        .has("[user=ada]");
    proxy.ok("get_content", json!({ "session_id": blank })).has("Cookie: []");
    assert_eq!(
        home.path("").read_dir().unwrap().count(),
        0,
        "the working directory was written to"
    );
}

#[test]
fn a_killed_proxys_session_can_be_resumed_by_exactly_one_other() {
    let (home, site) = (Home::new(), Site::with_login());
    let mut proxy = home.proxy();
    let id = proxy.ok("create_new_session", json!({})).field("session_id");
    proxy.navigate(&site.url("/login?ada"));
    wait_for_checkpoint(&home);
    assert_eq!(state_of(&home, &id), "active");
    let started = descendants(proxy.pid());
    proxy.kill();
    eventually("the browser to end", || {
        started.iter().all(|process| !process.is_running()).then_some(())
    });
    assert_eq!(state_of(&home, &id), "recoverable");

    let mut rivals = [home.proxy(), home.proxy()];
    rivals[0].fails("browser_snapshot", json!({ "session_id": id })).has("resume_session");
    let calls =
        rivals.each_mut().map(|proxy| proxy.start("resume_session", json!({ "session_id": id })));
    let mut replies: Vec<_> =
        rivals.iter_mut().zip(calls).map(|(proxy, call)| proxy.finish(call)).collect();
    replies.sort_by_key(|reply| reply.is_error);
    replies[0].has(&format!("session_id: {id}")).has("[user=ada]");
    replies[1].has("another running pwproxy");
    rivals.iter_mut().for_each(Proxy::close);

    let home = home.with("PWPROXY_AUTO_REHYDRATE", "yes");
    let mut proxy = home.proxy();
    proxy.navigate(&site.url("/later")).has(&id).has("[user=ada]");
    proxy.close();

    home.database().execute("UPDATE checkpoints SET at = at - 25 * 3600000", []).unwrap();
    assert_eq!(state_of(&home, &id), "stale");
    home.ok(&["sessions", "close", &id]);
    assert_eq!(state_of(&home, &id), "closed");
}

#[test]
fn an_idle_session_hibernates_and_so_does_one_that_has_to_make_room() {
    let (home, site) = (
        Home::new()
            .with("PWPROXY_MAX_LIVE_SESSIONS", "1")
            .with("PWPROXY_SESSION_IDLE_TIMEOUT", "4")
            .with("PWPROXY_UNUSED_BROWSER_TIMEOUT", "1"),
        Site::with_login(),
    );
    let mut proxy = home.proxy();
    let first = proxy.ok("create_new_session", json!({})).field("session_id");
    proxy.navigate(&site.url("/login?ada"));
    proxy.ok("create_new_session", json!({}));
    proxy.navigate(&site.url("/")).has("Cookie: []");
    assert!(browsers(&proxy) <= 1);
    eventually("hibernation", || descendants(proxy.pid()).is_empty().then_some(()));
    proxy.ok("browser_snapshot", json!({ "session_id": first })).has("[user=ada]");
}

#[test]
fn changing_the_profile_carries_the_state_over() {
    let (home, site) = (Home::new(), Site::with_login());
    let mut proxy = home.proxy();
    let id = proxy.ok("create_new_session", json!({ "viewport": "700x500" })).field("session_id");
    proxy.navigate(&site.url("/login?ada")).has("Width 700");
    eventually("the checkpoint", || {
        proxy.ok("list_sessions", json!({})).text.contains(&site.origin).then_some(())
    });
    proxy.fails("resume_session", json!({ "session_id": id, "viewport": "wide" })).has("800x600");
    proxy
        .fails("resume_session", json!({ "session_id": id, "device": "Abacus 3" }))
        .has("There is no device");
    proxy
        .ok("resume_session", json!({ "session_id": id, "device": "Pixel 7" }))
        .has("[user=ada]")
        .has("Width 412");
    assert_has(site.requests().last().unwrap().header("user-agent"), "Pixel 7");
}

#[test]
fn a_persistent_profile_keeps_its_cookies_and_unshared_allows_one_session() {
    let home = Home::new().with("PWPROXY_SESSIONS_PER_BROWSER", "1").without(&["checkpoint"]);
    let site = Site::new(|request| {
        Response::html(format!("<h1>[{}]</h1>", request.header("cookie")))
            .header("Set-Cookie", "seen=1; Max-Age=999")
    });
    let mut proxy = home.proxy_with(&["--user-data-dir", "my profile"]);
    proxy.navigate(&site.url("/")).has("[]");
    proxy.fails("create_new_session", json!({})).has("--user-data-dir");
    proxy.close();
    home.proxy_with(&["--user-data-dir=my profile"]).navigate(&site.url("/")).has("[seen=1]");
}

#[test]
fn a_person_signs_in_once_and_the_login_moves_as_a_storage_state() {
    use std::io::Write;
    use std::process::Stdio;
    let (home, site) = (Home::new(), Site::with_login());
    let mut login =
        home.command(&["sessions", "login", "work", &site.url("/login?ada"), "--headless"]);
    let mut login =
        login.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    login.stdin.take().unwrap().write_all(b"\n").unwrap();
    assert!(login.wait().unwrap().success());
    home.ok(&["sessions", "export", "work", "state.json"]);
    let exported = std::fs::read_to_string(home.path("state.json")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&exported).unwrap()["cookies"][0]["value"], "ada");

    let elsewhere = Home::new();
    elsewhere.write("state.json", format!("\u{feff}{}", exported.replace(',', ",\r\n")));
    elsewhere.write("bad.json", r#"{"cookies":[{"name":"a"}]}"#);
    assert_has(
        &elsewhere.fails(&["sessions", "import", "bad", "bad.json"]),
        "cookies[0] has no `value`",
    );
    elsewhere.ok(&["sessions", "import", "moved", "state.json"]);
    let mut proxy = elsewhere.proxy();
    proxy.ok("browser_session_restore", json!({ "name": "moved" }));
    proxy.navigate(&site.url("/")).has("[user=ada]");
    elsewhere.ok(&["sessions", "forget", "moved"]);
    assert_eq!(elsewhere.ok(&["sessions", "logins", "--json"]).trim(), "[]");
}

#[test]
fn another_server_is_offered_no_browser_arguments_and_still_takes_them() {
    let home = Home::new();
    let mut proxy = home.scripted();
    let listed = json!(proxy.tools()).to_string();
    assert_has(&listed, "create_new_session");
    for word in ["device", "viewport", "\"from\"", "browser", "login"] {
        assert_lacks(&listed, word);
    }
    proxy.ok("create_new_session", json!({ "from": null, "device": "", "viewport": null }));
    proxy.fails("create_new_session", json!({ "device": "Pixel 7" })).has("Only a browser");
}
