//! A call that times out says what it was waiting for.

use super::*;

fn until_it_says(proxy: &mut Proxy, arguments: Value, words: &str) -> Reply {
    // On a loaded machine, the first calls time out while the plugins load.
    eventually(words, || {
        Some(proxy.call("echo", arguments.clone())).filter(|reply| reply.text.contains(words))
    })
}

#[test]
fn start_up_the_queue_and_a_call_in_flight_are_told_apart() {
    let home = Home::new().with("MCP_TIMEOUT_SECONDS", "3");
    let gate = format!("--wait-for={}", home.path("start").display());
    let mut proxy = Proxy::spawn(home.scripted_command(&[&gate])).initialized();
    proxy.fails("echo", json!({})).has("timed out after 3 s").has("so it did not run");
    home.write("start", "");
    until_it_says(&mut proxy, json!({}), "ref_id");
    proxy.close();

    // Its tools are known by now, so a call goes down the chain before it meets the wait.
    std::fs::remove_file(home.path("start")).unwrap();
    let mut proxy = Proxy::spawn(home.scripted_command(&[&gate])).initialized();
    until_it_says(&mut proxy, json!({}), "while the server was still starting, so it did not run.");
    home.write("start", "");
    until_it_says(&mut proxy, json!({}), "ref_id");

    let (held, queued) = (proxy.start("hold", json!({})), proxy.start("pid", json!({})));
    proxy.finish(held).has("while hold was in flight: outcome unknown").lacks("look at the page");
    proxy.finish(queued).has("queue behind an earlier call of hold, so it did not run.");
}

#[test]
fn a_call_that_waits_for_a_seat_says_so() {
    let home = Home::new().with("PWPROXY_MAX_LIVE_SESSIONS", "1");
    let (home, site) = (home.with("MCP_TIMEOUT_SECONDS", "8"), Site::with_login());
    let mut proxy = home.proxy();
    let [busy, waiting] = [(); 2].map(|()| {
        let made = || Some(proxy.call("create_new_session", json!({}))).filter(|it| !it.is_error);
        eventually("a session", made).field("session_id")
    });
    let open = |id: &str| json!({ "url": site.url("/"), "session_id": id });
    eventually("a page", || (!proxy.call("browser_navigate", open(&busy)).is_error).then_some(()));
    proxy.start("browser_wait_for", json!({ "time": 25, "session_id": busy }));
    let reply = proxy.fails("browser_navigate", open(&waiting));
    reply.has("waited for another session to make room").has("so it did not run");
}
