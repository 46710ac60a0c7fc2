//! Plugins from a web server, and the lock file.

use std::sync::{Arc, Mutex};

use super::*;

/// Another user with a clone of the project.
pub fn teammate(of: &Home) -> Home {
    let home = Home::new();
    for file in ["pipeline.toml", "pipeline.lock"] {
        home.write(file, read(of, file));
    }
    home
}

#[test]
fn a_teammate_gets_the_locked_bytes_or_none() {
    let home = project(SHORT);
    let served = Arc::new(Mutex::new(build(&home, "p.wasm", "first")));
    let current = served.clone();
    let site = Site::new(move |request| match request.path.as_str() {
        "/latest" => Response::redirect("/p.wasm"),
        "/p.wasm" => Response::new(200, "application/wasm", current.lock().unwrap().clone()),
        _ => Response::not_found(),
    });
    refused(&home, &["plugins", "add", &site.url("/gone"), "--yes"], "404");
    refused(&home, &["plugins", "add", &site.url("/latest"), "--yes", "--dev"], "only for a file");
    home.ok(&["plugins", "add", &site.url("/latest"), "--allow", "history:read"]);
    assert_has(&home.ok(&["plugins", "update"]), "up to date");
    let early = teammate(&home);
    early.ok(&["plugins", "trust", "--yes"]);

    *served.lock().unwrap() = build(&home, "p.wasm", "second");
    refused(&teammate(&home), &["plugins", "trust", "--yes"], "was expected");
    let mut proxy = early.scripted();
    assert!(offers(&mut proxy, "first"));

    refused(&home, &["plugins", "update"], "no terminal");
    assert_has(&home.ok(&["plugins", "update", "--yes"]), "Wanted, and not granted");
    early.write("pipeline.lock", read(&home, "pipeline.lock"));
    await_reply(&mut proxy, "a component that you have not approved");
    early.ok(&["plugins", "trust", "--yes"]);
    await_tool(&mut proxy, "second");
}

#[test]
fn credentials_in_an_address_are_used_and_never_written() {
    let home = project(SHORT);
    let bytes = build(&home, "p.wasm", "first");
    let site = Site::new(move |request| match request.header("authorization") {
        "Basic bWU6aHVudGVyMg==" => Response::new(200, "application/wasm", bytes.clone()),
        _ => Response::new(401, "text/plain", ""),
    });
    let address =
        |user: &str| site.url("/p?v=1&token=hunter2").replace("//", &format!("//{user}:hunter2@"));
    let error = refused(&home, &["plugins", "add", &address("other"), "--yes"], "401");
    let shown = home.ok(&["plugins", "add", &address("me"), "--yes"]);
    assert_has(&read(&home, "pipeline.toml"), &format!("\"{}\"", site.url("/p?v=1")));
    let approvals = std::fs::read_to_string(home.data("trust/approved.json")).unwrap();
    for text in [
        error,
        shown,
        approvals,
        read(&home, "pipeline.toml"),
        read(&home, "pipeline.lock"),
        home.log(),
    ] {
        assert_lacks(&text, "hunter2");
    }
    let other = teammate(&home);
    other.ok(&["plugins", "inspect", &address("me")]);
    other.ok(&["plugins", "trust", "--yes"]);
}

#[test]
fn a_download_that_failed_at_the_start_is_tried_again() {
    let author = project(SHORT);
    let (bytes, is_up) = (build(&author, "p.wasm", "first"), Arc::new(Mutex::new(true)));
    let status = is_up.clone();
    let site = Site::new(move |_| {
        Response::new(
            if *status.lock().unwrap() { 200 } else { 503 },
            "application/wasm",
            bytes.clone(),
        )
    });
    author.ok(&["plugins", "add", &site.url("/p.wasm"), "--yes"]);
    *is_up.lock().unwrap() = false;
    let home = teammate(&author).with("PWPROXY_PIPELINE", "pipeline.toml");
    let mut proxy = home.scripted();
    proxy.fails("echo", json!({})).has("503");
    *is_up.lock().unwrap() = true;
    await_tool(&mut proxy, "first");
}
