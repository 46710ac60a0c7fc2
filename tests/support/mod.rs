//! What the tests share: a home folder, the real binary in it, and a web site on loopback.

// Some of it serves only the tests that need Unix.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

#[cfg(unix)]
mod guests;
mod home;
#[cfg(unix)]
mod processes;
mod proxy;
#[cfg(unix)]
mod remote;
#[cfg(unix)]
mod service;
mod site;

#[cfg(unix)]
pub use std::os::unix::fs::symlink as link_folder;
#[cfg(windows)]
pub use std::os::windows::fs::symlink_dir as link_folder;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use serde_json::{Value, json};

#[cfg(unix)]
pub use self::guests::{build_folder, built_once, wasm_path};
pub use self::home::Home;
#[cfg(unix)]
pub use self::home::Printed;
#[cfg(unix)]
pub use self::processes::{Process, descendants, running, signal};
pub use self::proxy::{Proxy, Reply};
#[cfg(unix)]
pub use self::remote::{chromium, chromium_flags, get_json, remote_chromium};
#[cfg(unix)]
pub use self::service::Service;
pub use self::site::{Response, Site};

/// Long enough for a loaded machine. No test asserts on how long anything takes.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// A port that was free a moment ago, for a server that cannot choose its own.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Adds what a request carries in the protocol that has no `initialize`.
pub fn modern(mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "tests", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    params
}

/// Polls until `probe` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "expected {wanted:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, unwanted: &str) {
    assert!(!text.contains(unwanted), "did not expect {unwanted:?} in:\n{text}");
}
