//! The official MCP conformance suite, through `/mcp` and directly.

use std::collections::BTreeSet;
use std::process::Command;

use super::*;

fn passed_scenarios(url: &str) -> BTreeSet<String> {
    let node = Command::new(repository("scripts/node-22")).output().unwrap();
    assert!(node.status.success(), "{}", String::from_utf8_lossy(&node.stderr));
    let results = tempfile::tempdir().unwrap();
    let mut suite = Command::new(String::from_utf8_lossy(&node.stdout).trim());
    suite.arg(repository("node_modules/@modelcontextprotocol/conformance/dist/index.js"));
    let printed =
        suite.args(["server", "--url", url]).current_dir(results.path()).output().unwrap().stdout;
    let passed = |line: &str| Some(line.strip_prefix("✓ ")?.split_once(':')?.0.to_owned());
    String::from_utf8_lossy(&printed).lines().filter_map(passed).collect()
}

/// Returns how many scenarios that is.
fn passes_all_that_the_server_does(name: &str) -> usize {
    let (home, script) = (Home::new(), repository("tests/upstream/conformance.mjs"));
    let mut direct = Command::new("node");
    direct.arg(&script).args([name, "http"]);
    let (_service, url) = Service::with_url(direct);
    let proxy =
        Server::start(&home, &["--no-auth", "--", "node", script.to_str().unwrap(), name, "stdio"]);
    let (directly, proxied) =
        (passed_scenarios(&url), passed_scenarios(&format!("{}/mcp", proxy.url())));
    println!("{name}: {} passed directly, {} through pwproxy", directly.len(), proxied.len());
    assert_eq!(directly.difference(&proxied).collect::<Vec<_>>(), [] as [&String; 0]);
    directly.len()
}

#[test]
fn in_front_of_the_reference_server() {
    assert!(passes_all_that_the_server_does("everything") >= 10);
}

#[test]
fn in_front_of_a_server_that_has_the_suites_tools() {
    assert!(passes_all_that_the_server_does("scenarios") >= 28);
}
