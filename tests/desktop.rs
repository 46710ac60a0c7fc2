//! As a desktop client runs the proxy: with few variables, and ending it without a word.

use std::io::Read;
use std::net::TcpListener;
use std::process::Command;

use crate::support::*;

/// All that the TypeScript SDK passes on of its own environment.
const PASSED_ON: &str = match cfg!(windows) {
    true => {
        "APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PROCESSOR_ARCHITECTURE SYSTEMDRIVE \
         SYSTEMROOT TEMP USERNAME USERPROFILE PROGRAMFILES"
    }
    false => "HOME LOGNAME PATH SHELL TERM USER",
};

/// The entry's own variables are a home folder, and whatever npm needs to reach its registry.
fn as_a_client_starts_it(home: &Home, flags: &[&str]) -> Command {
    let is_passed = |name: &str| {
        PASSED_ON.split(' ').any(|passed| passed == name)
            || name.starts_with("NPM_CONFIG_")
            || name.ends_with("_PROXY")
            || name == "NODE_EXTRA_CA_CERTS"
    };
    let mut command = home.command(flags);
    command
        .env_clear()
        .envs(std::env::vars().filter(|(name, _)| is_passed(&name.to_uppercase())))
        .env("PWPROXY_HOME", home.data(""))
        .env("MCP_TIMEOUT_SECONDS", "170");
    command
}

#[test]
fn npm_node_and_the_browser_are_found_with_a_clients_few_variables() {
    // Every Windows has Edge, in the folder whose variable is not passed on.
    let browser = if cfg!(windows) { &["--browser", "msedge"][..] } else { &[] };
    let home = Home::finding_a_browser();
    let command = as_a_client_starts_it(&home, &[&["--headless"], browser].concat());
    Proxy::spawn(command).initialized().navigate("data:text/html,<h1>Found</h1>").has("Found");
    assert_has(&home.log(), "Installed @playwright/mcp");
}

#[test]
#[cfg(unix)]
fn they_are_found_in_a_macs_home_folder_with_none_of_them_on_path() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::finding_a_browser();
    let version = home.path("Library/Application Support/fnm/node-versions/v22.1.0/installation");
    std::fs::create_dir_all(version.join("bin")).unwrap();
    for name in ["node", "npm"] {
        let real = which::which(name).unwrap();
        std::os::unix::fs::symlink(real, version.join("bin").join(name)).unwrap();
    }
    let real = chromium();
    let script = format!(
        "#!/bin/sh\n: >\"$HOME/used\"\nPATH=/usr/bin:/bin exec '{}' \"$@\"\n",
        real.display()
    );
    let app = home.write("Applications/Google Chrome.app/Contents/MacOS/Google Chrome", script);
    std::fs::set_permissions(app, PermissionsExt::from_mode(0o755)).unwrap();

    let mut command = as_a_client_starts_it(&home, &["--headless"]);
    command.current_dir("/").env("HOME", home.path("")).env("PATH", home.path("empty"));
    command.env("npm_config_userconfig", std::env::home_dir().unwrap().join(".npmrc"));
    Proxy::spawn(command).initialized().navigate("data:text/html,<h1>Found</h1>").has("Found");
    assert!(home.path("used").exists());
    assert_has(&std::fs::read_to_string(home.data("upstream/node-path")).unwrap(), "fnm");
}

/// Neither process ends by itself while the test listens. On Windows, Node would end its child,
/// unless that is detached.
const SERVER_WITH_A_CHILD: &str = "
    const stay = `require('net').connect(${process.argv[2]}, '127.0.0.1')`;
    const detached = process.platform === 'win32';
    require('child_process').spawn(process.execPath, ['-e', stay], { detached, stdio: 'ignore' });
    eval(stay);";

#[test]
fn a_killed_proxy_takes_its_server_and_that_servers_children_with_it() {
    let (home, listener) =
        (Home::finding_a_browser().with_pipeline(""), TcpListener::bind("127.0.0.1:0").unwrap());
    home.write("server.js", SERVER_WITH_A_CHILD);
    let port = listener.local_addr().unwrap().port().to_string();
    let mut proxy = home.proxy_with(&["--", "node", "server.js", &port]);
    listener.set_nonblocking(true).unwrap();
    let connections = [(); 2].map(|()| eventually("a process", || listener.accept().ok()).0);
    proxy.kill();
    for mut connection in connections {
        connection.set_nonblocking(true).unwrap();
        eventually("the process to end", || {
            let read = connection.read(&mut [0]);
            (!read.is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock)).then_some(())
        });
    }
}
