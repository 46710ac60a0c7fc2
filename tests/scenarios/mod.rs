//! Batches, and scenarios from recording to replay in CI and under Playwright.

mod batch;
mod command;
mod parameters;
mod replay;
mod time;

use crate::support::*;

/// Serves tests/pages/staff at `PREFIX/staff/`.
fn staff_site(prefix: &'static str) -> Site {
    Site::new(move |request| {
        match request.path.strip_prefix(prefix).and_then(|path| path.strip_prefix("/staff/")) {
            Some("login.html") => Response::html(include_str!("../pages/staff/login.html")),
            Some("index.html") => Response::html(include_str!("../pages/staff/index.html")),
            _ => Response::not_found(),
        }
    })
}

fn step(tool: &str, arguments: Value) -> Value {
    json!({ "tool": format!("browser_{tool}"), "arguments": arguments })
}

fn click(target: &str) -> Value {
    step("click", json!({ "target": target }))
}

/// The password is too short for the host to mask everywhere, so the plugins must keep it out.
#[track_caller]
fn assert_no_password_is_stored(home: &Home) {
    for file in ["proxy.db", "proxy.db-wal", "logs/pwproxy.log"] {
        let bytes = std::fs::read(home.data(file)).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("tiger"), "the password is in {file}");
    }
}

/// Runs the exports in the working directory under Playwright, and returns what it printed.
fn playwright_test(home: &Home) -> String {
    link_folder(repository("node_modules"), home.path("node_modules")).unwrap();
    let installed = ["chromium", "chromium-browser", "google-chrome"]
        .iter()
        .find_map(|name| which::which(name).ok());
    let launch =
        installed.map_or(json!({ "channel": "chrome" }), |path| json!({ "executablePath": path }));
    let config = json!({ "timeout": 150_000, "expect": { "timeout": 10_000 }, "workers": 1, "use": { "launchOptions": launch } });
    home.write("playwright.config.js", format!("module.exports = {config};"));

    let mut playwright = home.program("node");
    playwright
        .arg(repository("node_modules/@playwright/test/cli.js"))
        .args(["test", "--reporter=list"]);
    let output = playwright.env("FORCE_COLOR", "0").output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}
