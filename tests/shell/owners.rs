//! Which proxy a call goes to, and whose pipeline it passes.

use super::*;

const NO_STORAGE: &str = "[[interceptor]]\nname = 'toolset'\n";

/// The `session_id=…` with which a `call` says to go on.
#[track_caller]
fn call_anew(home: &Home, arguments: &[&str]) -> (String, String) {
    let printed = home.run(&[&["call"], arguments].concat());
    assert!(printed.success, "{}{}", printed.stdout, printed.stderr);
    (printed.stdout, printed.stderr.split_whitespace().last().unwrap().into())
}

#[test]
fn calls_keep_their_page_and_reach_it_in_any_proxy() {
    let home = Home::new().with("PWPROXY_MAX_SESSIONS", "2");
    let site = Site::pages(&[("/", FORM)]);
    let url = format!("url={}", site.url("/"));
    let (page, first) = call_anew(&home, &["browser_navigate", &url]);
    let target = format!("target={}", ref_of(&page, "Name"));
    home.ok(&["call", "browser_type", &target, "text=Ada", &first]);
    assert_has(&home.ok(&["call", "browser_snapshot", &first]), ": Ada");

    // Each has a new session, and the old ones make room for it.
    let (page, second) = call_anew(&home, &["browser_navigate", &url]);
    assert_lacks(&page, "Ada");
    let (_, third) = call_anew(&home, &["browser_navigate", &url]);
    assert_has(&home.ok(&["call", "browser_snapshot", &first]), "Restored");
    assert_eq!(home.background_proxies().len(), 1);

    // A client takes one over, and the shell follows it there.
    let mut client = home.proxy();
    client.ok("resume_session", json!({ "session_id": third.split('=').nth(1) })).has("Name");
    home.ok(&["call", "browser_type", "target=Name", "text=Grace", &third]);
    client.ok("browser_snapshot", json!({})).has(": Grace");
    let other_flags = home.fails(&["call", "browser_snapshot", "--caps", "pdf", &third]);
    assert_has(&other_flags, "not started with this --caps");

    home.ok(&["sessions", "close", first.split('=').nth(1).unwrap()]);
    assert_has(&home.fails(&["call", "browser_snapshot", &first]), "is closed");
    assert_has(&home.ok(&["sessions", "clear"]), "left 1 that are active");
    assert_has(&home.fails(&["call", "browser_snapshot", &second]), "No session has the id");
}

#[test]
fn each_call_sees_the_tabs_of_a_persons_browser() {
    let (home, site) = (Home::new(), Site::pages(&[("/", FORM)]));
    let (_services, gateway) = remote_chromium(&home, "gateway-token");
    let endpoint = format!("--cdp-endpoint={}/cdp", gateway.replace("http", "ws"));
    let call = |tool, argument: &str| {
        let header = "--cdp-header=Authorization: Bearer gateway-token";
        call_anew(&home, &[&endpoint, header, tool, argument]).0
    };
    call("browser_navigate", &format!("url={}", site.url("/")));
    for _ in 0..2 {
        assert_has(&call("browser_tabs", "action=list"), "[Form]");
    }
}

#[test]
fn each_workspace_has_its_own_session_pipeline_and_trust() {
    let home = Home::new();
    home.write("strict/pipeline.toml", format!("{NO_STORAGE}config.hide = ['list_sessions']"));
    home.write("plain/.git/HEAD", "");
    home.write("plain/src/file", "");
    let run = |folder: &str, line: &str| {
        let mut command = home.command(&[]);
        command.args(line.split(' ')).current_dir(home.path(folder));
        finish(start(command, ""))
    };
    let session = |folder| {
        json_of(&run(folder, "browser list_sessions --json").1)["session_id"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(session("plain/src"), session("plain"));
    assert_has(&run("strict", "browser list_sessions").1, "has not approved");
    assert_ne!(session("strict"), session("plain"));

    assert!(run("strict", "plugins trust --yes").0);
    assert!(!run("strict", "browser list_sessions").0);
    assert!(run("plain", "browser list_sessions").0);
    assert!(run("plain", "browser close --all").0);
    let left = home.background_proxies();
    assert!(left.len() == 1 && left[0]["folder"].as_str().unwrap().ends_with("strict"), "{left:?}");
}

#[test]
fn a_call_has_the_pipeline_as_it_was_last_saved() {
    let home = Home::new().with_pipeline(NO_STORAGE);
    let tools = || home.run(&["call", "more_tools"]);
    assert!(tools().success);
    home.write("pipeline.toml", "[[interceptor]]\nname = 'shirnk'");
    let broken = tools();
    assert!(!broken.success);
    assert_has(&broken.stdout, "shirnk");

    // The file is named, which approves each new build in it.
    let code = repository("host/builtin/base-url.wasm");
    home.write(
        "pipeline.toml",
        format!("{NO_STORAGE}[[interceptor]]\nname = 'policy'\nsource = 'p.wasm'"),
    );
    for tool in ["first", "second"] {
        let tools_line = format!("tools = [{{ name = '{tool}', description = 'A tool.' }}]");
        home.write("plugin.toml", format!("name = 'policy'\nversion = '1.0.0'\n{tools_line}"));
        home.ok(&[
            "plugins",
            "pack",
            code.to_str().unwrap(),
            "--manifest",
            "plugin.toml",
            "-o",
            "p.wasm",
        ]);
        assert_has(&tools().stdout, tool);
    }
    assert_eq!(home.background_proxies().len(), 1);
}

#[test]
fn another_server_is_called_without_a_background_proxy() {
    let (home, server) = (Home::new(), repository("tests/upstream/scripted.js"));
    let echoed = home.ok(&["call", "echo", "text=Hello", "--", "node", server.to_str().unwrap()]);
    assert_has(&echoed, "Hello");
    assert_eq!(home.background_proxies(), [] as [Value; 0]);
}
