//! When processes and browsers start, are shared, and end.

use super::*;

#[test]
fn sessions_fill_groups_of_the_set_size_and_keep_their_own_logins() {
    let (home, site) =
        (Home::warming().with("PWPROXY_SESSIONS_PER_BROWSER", "2"), Site::with_login());
    let mut proxy = home.proxy();
    let names = ["ann", "bob", "cem"];
    let sessions = names.map(|name| Session::signed_in(&mut proxy, &site, name));
    assert_eq!((entries(&proxy).len(), browsers(&proxy).len()), (2, 2));
    for (session, name) in sessions.iter().zip(names) {
        session.open(&mut proxy, &site.url("/")).has(&format!("[user={name}]"));
    }
    assert_nothing_outlives(proxy);
}

#[test]
fn with_a_size_of_one_no_process_serves_two_sessions_even_in_turn() {
    let home = Home::warming()
        .with("PWPROXY_SESSIONS_PER_BROWSER", "1")
        .with("PWPROXY_MAX_LIVE_SESSIONS", "1");
    let (site, mut proxy) = (Site::with_login(), home.proxy());
    Session::signed_in(&mut proxy, &site, "ann");
    let anns = entries(&proxy);
    Session::signed_in(&mut proxy, &site, "bob");
    let bobs = entries(&proxy);
    assert!(bobs.len() == 1 && bobs != anns, "{anns:?} then {bobs:?}");
}

#[test]
fn closing_hibernating_and_a_device_end_a_context_and_not_the_browser() {
    let (home, site) = (Home::warming().with("PWPROXY_MAX_LIVE_SESSIONS", "1"), Site::with_login());
    let mut proxy = home.proxy();
    let ann = Session::signed_in(&mut proxy, &site, "ann");
    let running = (entries(&proxy), browsers(&proxy));

    let phone =
        Session(proxy.ok("create_new_session", json!({ "device": "Pixel 7" })).field("session_id"));
    phone.open(&mut proxy, &site.url("/")).has("Width 412").has("Cookie: []");
    ann.open(&mut proxy, &site.url("/")).has("Restored").has("user=ann").has("Width 1280");
    ann.ok(&mut proxy, "browser_close", json!({}));
    ann.open(&mut proxy, &site.url("/")).has("Cookie: []");
    assert_eq!((entries(&proxy), browsers(&proxy)), running);
}

#[test]
fn a_browser_is_started_after_the_handshake_stores_nothing_and_is_stopped_if_unused() {
    let home = Home::warming().with("PWPROXY_UNUSED_BROWSER_TIMEOUT", "8");
    let mut proxy = home.proxy();
    eventually("a warm browser", || (browsers(&proxy).len() == 1).then_some(()));
    assert_eq!(home.ok(&["sessions", "list", "--json"]).trim(), "[]");
    eventually("it to be stopped", || browsers(&proxy).is_empty().then_some(()));
    proxy.navigate("data:text/html,Hello").has("Hello").lacks("lost");
}

#[test]
fn with_warming_off_no_browser_starts_before_a_call() {
    let home = Home::warming().with("PWPROXY_WARM_BROWSER", "false");
    let marker = home.path("started");
    let script = format!(
        "#!/bin/sh\necho >>'{}'\nexec '{}' \"$@\"\n",
        marker.display(),
        chromium().display()
    );
    let program = home.write("browser", script);
    std::fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    let mut proxy = home.proxy_with(&["--executable-path", program.to_str().unwrap()]);
    // This waits for upstream's handshake, and a warm browser is started before that.
    proxy.ok("create_new_session", json!({ "viewport": "800x600" }));
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert!(!marker.exists());
    proxy.navigate("about:blank");
    assert!(marker.exists());
}

#[test]
fn a_context_that_will_not_close_is_said_so_and_leaves_no_process() {
    let home = Home::warming().with("PWPROXY_SHUTDOWN_TIMEOUT", "1");
    let (site, mut proxy) = (Site::with_login(), home.proxy());
    let [ann, bob] = ["ann", "bob"].map(|name| Session::signed_in(&mut proxy, &site, name));
    let stuck = descendants(proxy.pid());
    // Stands for a browser that never answers the request to close a context.
    let never = "async (page) => { page.mainFrame()._page._browserContext.close = () => new Promise(() => {}); }";
    ann.ok(&mut proxy, "browser_run_code_unsafe", json!({ "code": never }));
    proxy.fails("browser_close", ann.with(json!({}))).has("would not close within 2 s");
    bob.look_after_a_death(&mut proxy).has("would not close").has("user=bob");
    eventually("the old processes to end", || {
        stuck.iter().all(|it| !it.is_running()).then_some(())
    });
    assert_nothing_outlives(proxy);
}

#[test]
fn one_session_too_many_is_refused_with_the_setting_and_starts_nothing() {
    let home =
        Home::warming().with("PWPROXY_MAX_SESSIONS", "2").with("PWPROXY_SESSIONS_PER_BROWSER", "2");
    let (site, mut proxy) = (Site::with_login(), home.proxy());
    let _sessions = ["ann", "bob"].map(|name| Session::signed_in(&mut proxy, &site, name));
    proxy.fails("create_new_session", json!({})).has("PWPROXY_MAX_SESSIONS");
    assert_eq!(entries(&proxy).len(), 1);
    let home = Home::warming().with("PWPROXY_SESSIONS_PER_BROWSER", "0");
    assert_has(&home.fails(&["call", "browser_snapshot"]), "PWPROXY_SESSIONS_PER_BROWSER");
}
