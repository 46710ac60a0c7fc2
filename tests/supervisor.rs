//! Starting, watching, restarting and stopping upstream.

use crate::support::*;

fn home() -> Home {
    Home::new().with_pipeline("")
}

fn upstream_pid(proxy: &mut Proxy) -> u32 {
    proxy.ok("pid", json!({})).text.lines().last().unwrap().parse().unwrap()
}

#[test]
fn a_call_in_flight_at_a_crash_is_not_repeated_and_the_next_is_served() {
    let home = home();
    let mut proxy = home.scripted();
    proxy.fails("crash", json!({})).has("Outcome unknown");
    let next = proxy.ok("heard", json!({}));
    next.has("its state is gone").lacks("crash");
    proxy.ok("echo", json!({})).lacks("its state is gone");
}

#[test]
fn past_the_restart_limit_calls_get_the_last_stderr_until_the_window_ends() {
    let home = home()
        .with("PWPROXY_MAX_RESTART_ATTEMPTS", "1")
        .with("PLAYWRIGHT_PROXY_RESTART_WINDOW", "6");
    let blocker = home.path("broken");
    let flag = format!("--die-if={}", blocker.display());
    let mut proxy = Proxy::spawn(home.scripted_command(&[&flag])).initialized();
    proxy.ok("echo", json!({}));
    home.write("broken", "");
    proxy.fails("crash", json!({}));
    proxy
        .fails("echo", json!({}))
        .has("crashing as asked")
        .has("exit status: 3")
        .has("Too many restarts");
    std::fs::remove_file(blocker).unwrap();
    eventually("the window to end", || {
        Some(proxy.call("echo", json!({}))).filter(|reply| !reply.is_error)
    });
}

#[test]
fn a_child_that_stops_answering_is_replaced() {
    let home = home().with("PWPROXY_HEALTH_CHECK_INTERVAL", "0.2");
    let mut proxy = home.scripted();
    let frozen = upstream_pid(&mut proxy);
    signal(frozen, "STOP");
    eventually("the health check", || home.log().contains("stopped answering").then_some(()));
    assert_ne!(upstream_pid(&mut proxy), frozen);
}

#[test]
fn a_machine_that_sleeps_causes_no_restart() {
    let home = home().with("PWPROXY_HEALTH_CHECK_INTERVAL", "0.05");
    let mut proxy = home.scripted();
    let child = upstream_pid(&mut proxy);
    // The child stops first, so that a ping is in flight, and the nap outlasts three of them.
    signal(child, "STOP");
    std::thread::sleep(std::time::Duration::from_millis(200));
    signal(proxy.pid(), "STOP");
    std::thread::sleep(std::time::Duration::from_secs(7));
    signal(proxy.pid(), "CONT");
    signal(child, "CONT");
    assert_eq!(upstream_pid(&mut proxy), child);
}

#[test]
fn a_call_that_times_out_holds_the_session_until_it_ends() {
    let home = home().with("MCP_TIMEOUT_SECONDS", "4");
    let mut proxy = home.scripted();
    let child = eventually("a start", || proxy.call("pid", json!({})).text.parse::<u32>().ok());
    proxy.fails("hold", json!({ "until": home.path("go") })).has("outcome unknown");
    let waiting = proxy.start("pid", json!({}));
    home.write("go", "");
    assert_eq!(proxy.finish(waiting).text, child.to_string());
}

#[test]
fn a_call_that_never_ends_is_ended_by_a_restart() {
    let home = home().with("MCP_TIMEOUT_SECONDS", "1");
    let mut proxy = home.scripted();
    eventually("a start", || Some(proxy.call("echo", json!({}))).filter(|reply| !reply.is_error));
    proxy.fails("hold", json!({})).has("outcome unknown");
    eventually("a restart", || {
        Some(proxy.call("heard", json!({}))).filter(|reply| !reply.is_error)
    })
    .lacks("hold");
}

#[test]
fn no_descendant_outlives_the_proxy_however_it_ends() {
    let home = home().with("PWPROXY_SHUTDOWN_TIMEOUT", "0.5");
    let behind_shell = format!(
        "trap '' TERM; node '{}' --stubborn; true",
        repository("tests/upstream/scripted.js").display()
    );
    for ending in ["EOF", "INT", "TERM", "KILL"] {
        let mut proxy = home.proxy_with(&["--", "sh", "-c", &behind_shell]);
        proxy.ok("echo", json!({}));
        let started = descendants(proxy.pid());
        assert!(started.iter().any(|process| process.command.starts_with("node")), "{started:?}");
        match ending {
            "EOF" => proxy.close(),
            name => signal(proxy.pid(), name),
        }
        proxy.wait();
        eventually(ending, || started.iter().all(|process| !process.is_running()).then_some(()));
    }
}

#[test]
fn a_command_that_does_not_exist_is_named_and_the_client_stays_connected() {
    let home = Home::new();
    let mut proxy = home.proxy_with(&["--", "no-such-server"]);
    proxy.fails("anything", json!({})).has("`no-such-server` cannot be started");
    assert_eq!(proxy.request("ping", json!({}))["result"], json!({}));
}

#[test]
fn the_pinned_flags_and_tools_are_upstreams_own() {
    let script =
        [repository("scripts/pin-upstream.js"), repository("node_modules/@playwright/mcp/cli.js")];
    let printed = std::process::Command::new("node").args(script).output().unwrap();
    assert!(
        printed.stdout == std::fs::read(repository("host/src/upstream/pinned.json")).unwrap(),
        "run scripts/pin-upstream.js"
    );
}
