//! A second Chromium, as a provider would have it.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::Command;

use super::{Home, Service, Value, repository};

pub fn chromium() -> PathBuf {
    let on_macos = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
    ["chromium", "chromium-browser", "google-chrome", on_macos]
        .into_iter()
        .find_map(|name| which::which(name).ok())
        .expect("no browser")
}

pub fn chromium_flags() -> Vec<&'static str> {
    let root_only = rustix::process::geteuid().is_root().then_some("--no-sandbox");
    ["--headless=new", "--disable-background-networking", "--disable-component-update"]
        .into_iter()
        .chain(root_only)
        .collect()
}

/// The JSON at a URL on loopback, or null.
pub fn get_json(url: &str) -> Value {
    let (address, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let mut answer = String::new();
    let _ = std::net::TcpStream::connect(address).and_then(|mut stream| {
        stream.write_all(format!("GET /{path} HTTP/1.0\r\nHost: {address}\r\n\r\n").as_bytes())?;
        stream.read_to_string(&mut answer)
    });
    answer
        .split_once("\r\n\r\n")
        .and_then(|(_, body)| serde_json::from_str(body).ok())
        .unwrap_or_default()
}

/// A Chromium with a debugging port, behind the gateway whose URL is returned.
pub fn remote_chromium(home: &Home, token: &str) -> ([Service; 2], String) {
    let mut browser = Command::new(chromium());
    browser
        .args(chromium_flags())
        .arg("--remote-debugging-port=0")
        .arg(format!("--user-data-dir={}", home.data("remote").display()));
    let (browser, endpoint) = Service::with_url(browser);
    let mut gateway = Command::new("node");
    gateway.arg(repository("tests/upstream/gateway.js")).args([&endpoint, token]);
    let (gateway, url) = Service::with_url(gateway);
    ([browser, gateway], url)
}
