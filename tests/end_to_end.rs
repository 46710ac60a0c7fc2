//! The whole product from the outside: other people's clients, the demo, and one call from a shell.

use crate::support::*;

#[test]
fn the_typescript_sdk_finishes_a_task_with_a_file_from_its_roots() {
    let form = "<form method=post action=/sent enctype=multipart/form-data><label>Title <input name=title></label>
        <label>Attachment <input type=file name=file></label><button>Send</button></form>";
    let (home, site) =
        (Home::warming(), Site::pages(&[("/", form), ("/sent", "<h1>Thank you</h1>")]));
    let workspace = tempfile::tempdir().unwrap();
    std::fs::write(workspace.path().join("minutes.txt"), "We agreed.").unwrap();
    let mut client = home.program("node");
    client
        .arg(repository("tests/clients/typescript-sdk.mjs"))
        .args([env!("CARGO_BIN_EXE_pwproxy"), &site.url("/")]);
    let output = client.arg(workspace.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_has(&String::from_utf8_lossy(&output.stdout), "Thank you");
    let sent = site.requests().pop().unwrap().body;
    assert!(sent.contains("Minutes") && sent.contains("We agreed."), "{sent}");
}

#[test]
fn the_demo_shows_each_reply_beside_the_raw_size() {
    let home = Home::warming();
    let shown = home.ok(&["demo"]);
    assert_has(&shown, "Ordered: Bolt 217");
    assert_eq!(shown.matches("bytes (raw: ").count(), 3, "{shown}");
    let site = Site::pages(&[("/", "<h1>Elsewhere</h1>")]);
    assert_has(&home.ok(&["demo", &site.url("/")]), "Elsewhere");
}

#[test]
fn one_call_from_a_shell_can_be_followed_by_another() {
    let (home, site) = (Home::warming(), Site::pages(&[("/", "<h1>Shelf 42</h1>")]));
    let first = home.run(&[
        "call",
        "--viewport-size",
        "600x400",
        "browser_navigate",
        &format!("url={}", site.url("/?a=b")),
    ]);
    assert_has(&first.stdout, "Shelf 42");
    let session = first.stderr.split_whitespace().last().unwrap();
    assert_has(&home.ok(&["call", "get_content", "search_for=42", session]), "Shelf 42");

    assert_has(&home.fails(&["call", "browser_navigate", "example.org"]), "is not KEY=VALUE");
    let unknown = home.run(&["call", "browser_navigat"]);
    assert!(!unknown.success);
    assert_has(&unknown.stdout, "browser_navigate");
}

#[test]
fn an_empty_chain_passes_upstreams_replies_through() {
    let (home, site) =
        (Home::warming().with_pipeline(""), Site::pages(&[("/", "<button>Go</button>")]));
    let mut proxy = home.proxy();
    assert_eq!(proxy.tools().len(), 25 + 3);
    proxy
        .navigate(&site.url("/"))
        .has("### Ran Playwright code")
        .has("[Snapshot](")
        .lacks("ref_id");
    proxy.ok("browser_snapshot", json!({})).has("- button \"Go\" [ref=e2]");
}

#[test]
fn a_flag_or_setting_that_cannot_hold_is_refused_with_the_fix() {
    let home = Home::warming();
    assert_has(&home.fails(&["--port", "8931"]), "pwproxy serve");
    assert_has(&home.fails(&["--save-session"]), "pwproxy history");
    assert_has(&home.fails(&["--browser"]), "needs a value");
    let home = home.with("PLAYWRIGHT_MCP_CLI_PATH", "");
    assert_has(&home.fails(&["--hedless"]), "Did you mean `--headless`?");
    assert_has(&home.fails(&["doctor", "--hedless"]), "Did you mean `--headless`?");
    assert_has(&home.fails(&["--headless=false"]), "--headless takes no value");
    assert_has(&home.fails(&["--browser", "firefox-nightly"]), "must be one of chrome");
    assert_has(&home.fails(&["--log-level", "loud"]), "--log-level is \"loud\"");
    assert_has(
        &Home::warming().with("PLAYWRIGHT_MCP_PORT", "1").fails(&[]),
        "PLAYWRIGHT_MCP_PORT cannot",
    );
    let home = home.with("PWPROXY_RESTART_WINDOW", "soon");
    assert_has(
        &home.fails(&["stats"]),
        "PWPROXY_RESTART_WINDOW is \"soon\", but must be a number of seconds",
    );
}

#[test]
fn a_projects_own_dotenv_does_not_stop_the_proxy_or_redirect_the_token() {
    let home = Home::warming();
    home.write(".env", "BASE_URL=/\nexport PWPROXY_SERVER_PORT=1\n");
    assert_has(&home.run(&["stats"]).stderr, ".env:1: BASE_URL is ignored");
    home.ok(&["stats"]);
    assert_has(&home.fails(&["connect"]), "cannot say where the token is sent");
}

#[test]
fn a_folder_grant_cannot_lead_through_a_link() {
    let home = Home::warming();
    std::fs::copy(repository("host/builtin/base-url.wasm"), home.path("own.wasm")).unwrap();
    link_folder(home.data(""), home.path("out")).unwrap();
    let home = home.with_pipeline(
        "[[interceptor]]\nname = \"own\"\nsource = \"own.wasm\"\nallow = [\"dir:out\"]",
    );
    home.scripted()
        .fails("echo", json!({}))
        .has("pipeline.toml:4: `dir:out` leads through a symbolic link");
}

#[test]
#[cfg(unix)]
fn the_committed_components_were_built_from_todays_source() {
    let check = std::process::Command::new(repository("scripts/build-plugins"))
        .arg("--check")
        .output()
        .unwrap();
    assert!(check.status.success(), "{}", String::from_utf8_lossy(&check.stderr));
}
