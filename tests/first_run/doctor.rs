use super::*;

/// Each check as `status: detail`, by name.
fn examine(home: &Home, arguments: &[&str]) -> impl Fn(&str) -> String + use<> {
    let printed = home.run(&[arguments, &["--json"]].concat());
    let report: Value = serde_json::from_str(&printed.stdout).expect(&printed.stderr);
    assert_eq!(report["ok"], printed.success);
    assert_eq!(printed.success, !printed.stdout.contains("\"failed\""));
    move |name| {
        let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
        let text = |key: &str| check.unwrap()[key].as_str().unwrap();
        format!("{}: {}", text("status"), text("detail"))
    }
}

#[test]
fn setup_installs_upstream_and_finds_a_sound_machine_sound() {
    let home = Home::finding_a_browser().with("PLAYWRIGHT_MCP_CLI_PATH", "");
    let check = examine(&home, &["setup"]);
    assert_has(&check("upstream"), "ok: Playwright MCP 0.0.86, with ");
    assert_has(&check("browser"), "Chrome ");
    for name in ["settings", "node", "browser", "database", "pipeline"] {
        assert!(check(name).starts_with("ok: "), "{}", check(name));
    }
    assert_eq!(home.ok(&["sessions", "list", "--json"]).trim(), "[]");

    std::fs::write(home.data("upstream/0.0.86/node_modules/@playwright/mcp/cli.js"), "(").unwrap();
    let check = examine(&home, &["doctor"]);
    assert_has(&check("upstream"), "failed: Playwright MCP does not run");
    assert_has(&check("upstream"), "delete upstream/0.0.86");
    assert_has(&check("browser"), "skipped");
}

#[test]
fn one_failure_does_not_hide_the_next_and_each_has_its_fix() {
    let home = Home::finding_a_browser().with_pipeline("[[interceptor]]\nname = \"shirnk\"\n");
    std::fs::write(home.data("proxy.db"), "not a database, ".repeat(100)).unwrap();
    home.write(".env", "PWPROXY_TOKEN=x\n");
    let check = examine(&home, &["doctor", "--executable-path", "/nonexistent/chrome"]);
    assert_has(&check("settings"), "warning: ");
    assert_has(&check("browser"), "failed: The browser is not where --executable-path says");
    assert_has(&check("database"), "Move it aside");
    assert_has(&check("pipeline"), "Did you mean `shrink`?");
    assert!(std::fs::read(home.data("proxy.db")).unwrap().starts_with(b"not a database"));

    let check = examine(&home.with("PWPROXY_MAX_SESSIONS", "many"), &["doctor"]);
    assert_has(&check("settings"), "failed: PWPROXY_MAX_SESSIONS is \"many\"");
}

#[test]
fn damage_inside_the_database_or_its_key_is_found() {
    let home = Home::finding_a_browser();
    let (scripted, file) = (repository("tests/upstream/scripted.js"), home.data("proxy.db"));
    let doctor = || home.run(&["doctor", "--", "node", scripted.to_str().unwrap()]).stdout;
    assert_has(&doctor(), "is sound, and takes writes");
    std::fs::write(home.data("checkpoint.key"), "short").unwrap();
    assert_has(&doctor(), "checkpoint.key is damaged");

    home.ok(&["db", "vacuum"]);
    let root = "SELECT rootpage FROM sqlite_schema WHERE name = 'logins'";
    let page: u32 = home.database().query_row(root, [], |row| row.get(0)).unwrap();
    let mut bytes = std::fs::read(&file).unwrap();
    bytes[(page as usize - 1) * 4096..][..4096].fill(0xff);
    std::fs::write(&file, bytes).unwrap();
    assert_has(&doctor(), "proxy.db is damaged");
}

#[test]
fn a_provider_is_really_used_and_its_token_is_not_printed() {
    let token = "t0ken-of-the-provider";
    let home = Home::finding_a_browser();
    let (services, url) = remote_chromium(&home, token);
    let home = home
        .with("PWPROXY_PROVIDER", "cdp")
        .with("PWPROXY_PROVIDER_URL", &format!("{}/cdp", url.replace("http", "ws")))
        .with("PWPROXY_PROVIDER_HEADERS", &format!("Authorization: Bearer {token}"));
    assert_has(&examine(&home, &["doctor"])("provider"), "from the CDP endpoint, drew a page");
    drop(services);
    let check = examine(&home, &["doctor"]);
    assert_has(&check("upstream"), "ok: ");
    assert_has(&check("provider"), "Check that the CDP endpoint is up");
    assert_lacks(&check("provider"), token);
}

#[test]
fn a_missing_browser_names_setup_and_setup_names_what_it_could_not_download() {
    let mirror = Site::new(|_| Response::not_found());
    let home = Home::finding_a_browser().with("PLAYWRIGHT_DOWNLOAD_HOST", &mirror.url(""));
    let folder = home.path("browsers");
    let home = home.with("PLAYWRIGHT_BROWSERS_PATH", folder.to_str().unwrap());
    let mut proxy = home.proxy_with(&["--browser", "firefox"]);
    proxy.fails("browser_navigate", json!({ "url": "about:blank" })).has("Run `pwproxy setup`");
    let check = examine(&home, &["setup", "--browser", "firefox"]);
    assert_has(&check("browser"), "firefox could not be downloaded");
    assert_has(&mirror.requests()[0].path, "firefox");
    let check = examine(&home, &["setup", "--browser", "msedge-dev"]);
    assert_has(&check("browser"), "Install it from its maker");
}

#[test]
fn a_browser_without_its_sandbox_names_the_flag() {
    let home = Home::finding_a_browser();
    let browser = write_program(&home, "chrome", "echo 'No usable sandbox!' >&2; exit 1");
    let mut proxy = home.proxy_with(&["--executable-path", browser.to_str().unwrap()]);
    proxy.fails("browser_navigate", json!({ "url": "about:blank" })).has("add --no-sandbox");
}
