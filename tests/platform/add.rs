//! Adding, switching and removing plugins from files.

use std::io::Write;
use std::process::Stdio;

use super::*;

#[test]
fn the_first_add_creates_the_commented_default_and_pins_the_plugin() {
    let home = Home::new();
    let digest = sha256(&build(&home, "my plugins/p.wasm", "first"));
    let shown = home.ok(&["plugins", "add", "my plugins/p.wasm", "--yes", "--sha256", &digest]);
    assert_has(&shown, "read stored calls, replies and pages");
    assert_has(&shown, "DANGEROUS: it can run any program as you");
    assert_eq!(ids(&home)[6..9], ["base-url", "policy", "checkpoint"]);
    assert_has(&read(&home, "pipeline.toml"), "\n\n# Outside `heal`");
    assert_has(&read(&home, "pipeline.lock"), &digest);
    let plugin = json_of(&home, &["plugins", "inspect", "policy", "--json"]);
    assert_eq!(plugin["sha256"], digest);
    assert_eq!(plugin["entry"]["source"], "my plugins/p.wasm");
    assert_eq!(plugin["entry"]["status"], "approved");
    assert_eq!(plugin["entry"]["allow"], json!(["history:read", "call:*"]));
    assert_has(&home.ok(&["plugins", "inspect", "shrink"]), "max_bytes (integer, default");
    assert_has(&home.ok(&["plugins", "inspect", "my plugins/p.wasm"]), "first: A tool.");

    let order = ids(&home);
    home.ok(&["plugins", "remove", "base-url", "checkpoint"]);
    home.ok(&["plugins", "add", "checkpoint"]);
    home.ok(&["plugins", "add", "base-url"]);
    assert_eq!(ids(&home), order);
}

#[test]
fn edits_keep_comments_line_endings_and_the_byte_order_mark() {
    let original = format!("\u{feff}{}", SHORT.replace('\n', "\r\n"));
    let home = project(&original);
    build(&home, "p.wasm", "first");
    home.ok(&["plugins", "add", "p.wasm", "--allow", "none", "--config", "origins=https://a.test"]);
    home.ok(&[
        "plugins", "add", "p.wasm", "--allow", "secrets", "--id", "outer", "--before", "shrink",
    ]);
    home.ok(&["plugins", "add", "p.wasm", "--yes", "--name", "other", "--after", "outer"]);
    home.ok(&["plugins", "disable", "shrink"]);
    assert_eq!(ids(&home), ["outer", "other", "shrink", "policy"]);
    let edited = read(&home, "pipeline.toml");
    assert_has(&edited, "\"p.wasm\"\r\nconfig = { origins = [\"https://a.test\"] }\r\n");
    assert_has(&edited, "allow = [\"secrets\"]\r\n");
    assert_has(&edited, "# Stays first.\r\nenabled = false\r\n");
    assert_lacks(&edited.replace("\r\n", ""), "\n");
    home.ok(&["plugins", "enable", "shrink"]);
    home.ok(&["plugins", "remove", "outer", "other", "policy"]);
    assert_eq!(read(&home, "pipeline.toml"), original);
    assert_lacks(&read(&home, "pipeline.lock"), "p.wasm");
}

#[test]
fn each_refusal_names_its_cause_and_changes_nothing() {
    let home = project(SHORT);
    let good = build(&home, "p.wasm", "first");
    // `plugins pack` refuses these too, so they are made by overwriting text of the same length.
    let patched = |from: &str, to: &str| {
        let mut bytes = good.clone();
        while let Some(at) = bytes.windows(from.len()).position(|found| found == from.as_bytes()) {
            bytes[at..at + to.len()].copy_from_slice(to.as_bytes());
        }
        bytes
    };
    let two = "name='two'\nversion='1'\ntools=[{name='same',description=''},{name='sama',description=''}]";
    let mut twice = pack(&home, "bad.wasm", two);
    let at = twice.windows(4).rposition(|found| found == b"sama").unwrap();
    twice[at + 3] = b'e';
    for (bytes, cause) in [
        (b"\0asm\x01\0\0\0".to_vec(), "a core module"),
        (good[..good.len() / 2].to_vec(), "truncated"),
        (b"<html>".to_vec(), "not a WebAssembly file"),
        (twice, "the tool `same` twice"),
        (patched("'first'", "'a b/c'"), "not a valid tool name"),
        (patched("'policy'", "'../etc'"), "not a valid plugin name"),
        (
            patched("interceptor@1.1.0", "interceptor@2.0.0"),
            "@2.0.0, and this pwproxy serves pwproxy:plugin@1.",
        ),
        (build(&home, "bad.wasm", "browser_click"), "so does pwproxy or upstream"),
    ] {
        home.write("bad.wasm", bytes);
        refused(&home, &["plugins", "add", "bad.wasm", "--yes"], cause);
    }
    for (flag, value, cause) in [
        ("--sha256", &*"0".repeat(64), "was expected"),
        ("--name", "../x", "not a valid plugin name"),
        ("--id", "shrink", "in the pipeline already"),
        ("--before", "shirnk", "Did you mean `shrink`?"),
        ("--allow", "history:raed", "Did you mean `history:read`?"),
        ("--config", "url=nowhere", "cannot start"),
    ] {
        refused(&home, &["plugins", "add", "p.wasm", "--yes", flag, value], cause);
    }
    refused(&home, &["plugins", "add", "p.wasm"], "no terminal");
    refused(&home, &["plugins", "add", "gone.wasm"], "no file or built-in");
    refused(&home, &["plugins", "add", "settle", "--config", "cap_ms=soon"], "`cap_ms`");
    refused(&home, &["plugins", "add", "settle", "--config", "capms=1"], "Did you mean `cap_ms`?");
    refused(&home, &["plugins", "add", "redact"], "Add `page` below it");
    home.ok(&["plugins", "add", "p.wasm", "--yes"]);
    home.write("rival.wasm", patched("'policy'", "'rivals'"));
    refused(&home, &["plugins", "add", "rival.wasm", "--yes"], "and so does `policy`");
}

#[test]
fn a_file_with_two_mistakes_can_be_mended_one_at_a_time() {
    let home =
        Home::new().with_pipeline("[[interceptor]]\nname = 'a'\n[[interceptor]]\nname = 'b'\n");
    assert_has(&home.run(&["plugins", "remove", "a"]).stderr, "warning: ");
    home.ok(&["plugins", "remove", "b"]);
    assert_eq!(read(&home, "pipeline.toml"), "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_is_asked() {
    let home = project(SHORT);
    build(&home, "p.wasm", "first");
    for (answer, expected) in [("\n", &["shrink"][..]), ("y\n", &["shrink", "policy"])] {
        let command = format!("'{}' plugins add p.wasm", env!("CARGO_BIN_EXE_pwproxy"));
        let mut terminal = home.program("script");
        terminal.args(["-qec", &command, "/dev/null"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut terminal = terminal.spawn().unwrap();
        let mut keys = terminal.stdin.take().unwrap();
        keys.write_all(answer.as_bytes()).unwrap();
        assert_has(&String::from_utf8_lossy(&terminal.wait_with_output().unwrap().stdout), "[y/N]");
        assert_eq!(ids(&home), expected);
    }
}
