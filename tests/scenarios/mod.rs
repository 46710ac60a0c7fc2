//! Batches, and scenarios from recording to replay in CI and under Playwright.

mod batch;
mod command;
mod replay;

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
