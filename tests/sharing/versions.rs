//! A Playwright MCP that is not as pwproxy expects. tests/side-channel/hooks.test.js tries every hook.

use std::process::Command;

use super::*;

/// A home whose upstream is a copy of the real one, with one name changed all through.
fn with_renamed(name: &str) -> Home {
    let home = Home::warming();
    let (real, copy) = (repository("node_modules/@playwright/mcp/."), home.path("upstream"));
    assert!(Command::new("cp").arg("-R").args([&real, &copy]).status().unwrap().success());
    let bundle = copy.join("node_modules/playwright-core/lib/coreBundle.js");
    let source = std::fs::read_to_string(&bundle).unwrap();
    std::fs::write(bundle, source.replace(name, "renamed")).unwrap();
    home.with("PLAYWRIGHT_MCP_CLI_PATH", copy.join("cli.js").to_str().unwrap())
}

#[test]
fn without_a_hook_that_is_needed_calls_are_refused_with_the_version() {
    for name in ["isCurrentTab", "utilityContext"] {
        let (home, site) = (with_renamed(name), Site::with_login());
        let mut proxy = home.proxy();
        let reply = proxy.fails("browser_navigate", json!({ "url": site.url("/") }));
        reply.has(&format!("Playwright MCP 0.0.86, which has no `{name}`")).lacks("restarts");
        assert_eq!(site.hits("/"), 0);
        assert_nothing_outlives(proxy);
    }
}

#[test]
fn without_a_speed_up_doctor_warns() {
    let report = with_renamed("consoleMessageCount").ok(&["doctor"]);
    let line = report.lines().find(|line| line.contains("consoleMessageCount")).expect(&report);
    assert_has(line, "warning");
    assert_has(line, "upstream counts console messages after each call");
}

#[test]
fn without_the_hook_that_the_reader_needs_upstreams_snapshot_serves_and_the_log_says_so_once() {
    let site = Site::pages(&[("/", "<button onclick='this.after(` pressed`)'>Pay</button>")]);
    let home = with_renamed("targetLocators");
    let mut proxy = home.proxy();
    let pay = proxy.navigate(&site.url("/")).ref_of("button \"Pay\"");
    proxy.click(&pay).has("pressed");
    let offset = json!({ "target": pay, "offset": [2, 2] });
    proxy.fails("browser_click", offset).has("Nothing was done.").has("not supported here");
    proxy.close();
    let why = "so upstream's snapshot serves: this Playwright MCP has no `targetLocators`";
    assert_eq!(home.log().matches(why).count(), 1, "{}", home.log());
}

#[test]
fn a_program_that_is_no_known_playwright_mcp_is_named_and_leaves_no_process() {
    let home = Home::warming();
    home.write("old/package.json", r#"{ "name": "@playwright/mcp", "version": "0.0.20" }"#);
    let cli = home.write("old/cli.js", "setInterval(() => {}, 1000)");
    let home = home.with("PLAYWRIGHT_MCP_CLI_PATH", cli.to_str().unwrap());
    let mut proxy = home.proxy();
    proxy.fails("browser_snapshot", json!({})).has("@playwright/mcp 0.0.20").has("0.0.75 or later");
    assert_eq!(entries(&proxy), [0; 0]);
}
