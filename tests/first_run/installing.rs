//! Installing upstream when npm hangs, and deleting the versions that nothing uses.

use std::fs::File;
use std::net::TcpListener;
use std::time::{Duration, SystemTime};

use super::*;

#[test]
fn an_npm_that_hangs_is_an_error_for_its_proxy_and_for_one_that_waits() {
    // It takes connections, and never answers.
    let registry = TcpListener::bind("127.0.0.1:0").unwrap();
    let home = Home::finding_a_browser()
        .with("PLAYWRIGHT_MCP_CLI_PATH", "")
        .with("npm_config_registry", &format!("http://{}", registry.local_addr().unwrap()))
        .with("npm_config_noproxy", "127.0.0.1")
        .with("npm_config_cache", "npm-cache");
    let mut holder = home.proxy();
    holder.start("browser_snapshot", json!({}));
    let _request = registry.accept().unwrap();

    let home = home.with("PWPROXY_INSTALL_TIMEOUT", "2");
    let mut impatient = home.proxy();
    let reply = impatient.fails("browser_snapshot", json!({}));
    reply.has("not installed within 2s: another pwproxy is installing it");
    holder.kill();
    let reply = impatient.fails("browser_snapshot", json!({}));
    reply.has("not installed within 2s: npm did not finish").has("PWPROXY_INSTALL_TIMEOUT");
    eventually("npm to end", || {
        let left = descendants(impatient.pid());
        left.iter().all(|process| !process.command.contains("npm")).then_some(())
    });
    File::open(home.data("upstream/install.lock")).unwrap().try_lock().unwrap();
}

/// Puts the real upstream where that version would be.
fn install(home: &Home, version: &str) -> PathBuf {
    let modules = home.data("upstream").join(version).join("node_modules");
    let real = repository("node_modules/@playwright/mcp");
    std::fs::create_dir_all(modules.join("@playwright/mcp")).unwrap();
    for file in ["cli.js", "package.json"] {
        std::fs::copy(real.join(file), modules.join("@playwright/mcp").join(file)).unwrap();
    }
    let core = real.join("node_modules/playwright-core");
    std::os::unix::fs::symlink(core, modules.join("playwright-core")).unwrap();
    modules.join("@playwright/mcp/cli.js")
}

/// A viewport is tried on upstream at once, and needs no browser.
fn start_upstream(proxy: &mut Proxy) {
    proxy.ok("create_new_session", json!({ "viewport": "800x600" }));
}

#[test]
fn old_versions_are_deleted_once_no_proxy_uses_them() {
    let home = Home::finding_a_browser().with_pipeline("").with("PLAYWRIGHT_MCP_CLI_PATH", "");
    let [pinned, unused, in_use, lately_used, other] =
        ["0.0.86", "0.0.70", "0.0.71", "0.0.72", "mine"].map(|version| install(&home, version));
    let mut command = home.command(&[]);
    command.env("PLAYWRIGHT_MCP_CLI_PATH", &in_use);
    let mut running = Proxy::spawn(command).initialized();
    start_upstream(&mut running);
    let start_another = || start_upstream(&mut home.proxy());
    start_another();
    assert!(unused.exists(), "a proxy of 0.1.0 may be using it");

    for version in ["0.0.86", "0.0.70", "0.0.71"] {
        let lock = File::options().write(true).open(home.data(&format!("upstream/{version}.lock")));
        lock.unwrap().set_modified(SystemTime::now() - Duration::from_secs(31 * 86_400)).unwrap();
    }
    start_another();
    assert!(!home.data("upstream/0.0.70").exists() && in_use.exists());
    running.close();
    start_another();
    assert!(!in_use.exists() && !home.data("upstream/installing").exists());
    assert!(pinned.exists() && lately_used.exists() && other.exists());
}
