//! The trust rule.

use super::*;

const ENTRY: &str = "[[interceptor]]\nname = 'policy'\nsource = 'p.wasm'\n";

#[test]
fn a_cloned_file_is_neither_used_nor_downloaded_until_it_is_approved() {
    let home = Home::new();
    let bytes = build(&home, "p.wasm", "first");
    let site = Site::new(move |_| Response::new(200, "application/wasm", bytes.clone()));
    home.write("pipeline.toml", ENTRY.replace("p.wasm", &site.url("/p.wasm")));
    let mut proxy = home.scripted();
    proxy.ok("echo", json!({})).has("has not approved").has("ref_id");
    proxy.ok("echo", json!({})).lacks("has not approved");
    assert_has(&home.ok(&["pipeline", "show"]), "is not approved");
    home.ok(&["plugins", "list"]);
    home.fails(&["pipeline", "check"]);
    refused(&home, &["plugins", "update", "--yes"], "not approved");
    refused(&home, &["plugins", "trust"], "no terminal");
    assert_eq!(site.hits("/p.wasm"), 0);

    home.ok(&["plugins", "trust", "--yes"]);
    await_tool(&mut proxy, "first");
    assert_eq!(site.hits("/p.wasm"), 1);
    home.ok(&["plugins", "trust", "--revoke"]);
    await_reply(&mut proxy, "has not approved");
    assert!(!offers(&mut proxy, "first"));
}

#[test]
fn config_edits_reload_but_new_bytes_and_wider_grants_need_approval() {
    let home = Home::new().with_pipeline(ENTRY);
    build(&home, "p.wasm", "first");
    let mut proxy = home.scripted();
    proxy.ok("echo", json!({}));
    home.write(
        "pipeline.toml",
        format!("{ENTRY}config.origins = []\n[[interceptor]]\nname = 'storage'"),
    );
    await_reply(&mut proxy, "ref_id");

    home.write("pipeline.toml", format!("{ENTRY}allow = ['secrets']"));
    await_reply(&mut proxy, "granted more than you approved").has("ref_id");
    build(&home, "p.wasm", "second");
    await_reply(&mut proxy, "a component that you have not approved");
    assert!(offers(&mut proxy, "first"));
    assert_has(&home.ok(&["plugins", "trust", "--yes"]), "it can learn your passwords");
    await_tool(&mut proxy, "second");
}

#[test]
fn dev_trusts_every_build_at_one_path_until_it_is_removed() {
    let home = Home::new();
    build(&home, "p.wasm", "first");
    let mut proxy = home.scripted();
    proxy.ok("echo", json!({}));
    home.ok(&["plugins", "add", "p.wasm", "--dev", "--allow", "none", "--", "node"]);
    await_tool(&mut proxy, "first");
    build(&home, "p.wasm", "second");
    await_tool(&mut proxy, "second");
    home.write("pipeline.toml", format!("{ENTRY}allow = ['secrets']"));
    await_reply(&mut proxy, "granted more than you approved");
    home.ok(&["plugins", "remove", "policy"]);
    home.write("pipeline.toml", ENTRY);
    await_reply(&mut proxy, "a component that you have not approved");
}

#[test]
fn a_command_approves_only_what_it_showed() {
    let home = Home::new();
    build(&home, "p.wasm", "first");
    build(&home, "mine.wasm", "second");
    home.write("pipeline.toml", format!("{SHORT}{ENTRY}allow = ['call:*']\n"));
    home.ok(&["plugins", "disable", "shrink"]);
    assert_eq!(json_of(&home, &["pipeline", "show", "--json"])["origin"], "default");

    let added = home.run(&["plugins", "add", "mine.wasm", "--name", "mine", "--yes"]);
    assert_has(&added.stdout, "is not approved yet");
    assert_has(&added.stderr, "`policy` is a component that you have not approved");
    let plugins = json_of(&home, &["plugins", "list", "--json"]);
    assert_eq!([&plugins[1]["status"], &plugins[2]["status"]], ["unapproved", "approved"]);
    let mut proxy = home.scripted();
    proxy.fails("echo", json!({})).has("pwproxy plugins trust");

    home.ok(&["plugins", "disable", "policy"]);
    await_tool(&mut proxy, "second");
    refused(&home, &["plugins", "enable", "policy"], "no terminal");
    home.ok(&["plugins", "enable", "policy", "--yes"]);
    await_tool(&mut proxy, "first");
}
