//! From an empty folder to a plugin in a running proxy.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Child;

use super::*;

struct Watching(Child);

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn a_new_project_is_tested_built_and_rebuilt_into_a_running_proxy() {
    let home = Home::new().with_pipeline("");
    // Another workspace around it must not claim it.
    home.write("Cargo.toml", "[workspace]");
    home.ok(&["plugins", "new", "greeter"]);
    // The same versions as the built-in plugins, whose dependencies are built already.
    fs::copy(repository("plugins/Cargo.lock"), home.path("greeter/Cargo.lock")).unwrap();
    assert_has(&cargo_test(&home, home.path("greeter")), "1 passed");

    let log = File::create(home.path("greeter/watch.log")).unwrap();
    let mut watch = home.command(&["plugins", "build", "greeter", "--watch"]);
    watch.env("PATH", wasm_path()).env("CARGO_TARGET_DIR", build_folder("wasm"));
    let _watching = Watching(watch.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
    let after_builds = |count| {
        let read = || fs::read_to_string(home.path("greeter/watch.log")).ok();
        eventually("a build", || read().filter(|log| log.matches("Waiting for").count() == count))
    };
    assert_has(&after_builds(1), "Built greeter/greeter.wasm");

    let mut proxy = home.scripted();
    proxy.ok("add_tool", json!({ "name": "browser_navigate" }));
    let mut hears = |text: &str| {
        let has = || proxy.call("browser_navigate", json!({})).text.contains(text).then_some(());
        eventually(text, has);
    };
    home.ok(&["plugins", "add", "--dev", "greeter/greeter.wasm", "--yes"]);
    hears("Hello from greeter.");

    let source = fs::read_to_string(home.path("greeter/src/lib.rs")).unwrap();
    let save = |text: String| {
        fs::rename(home.write("saved", text), home.path("greeter/src/lib.rs")).unwrap();
    };
    save(source.replace("self.note", "self.nope"));
    let log = after_builds(2);
    assert_has(&log, "no field `nope`");
    assert_has(&log, "the build failed");
    hears("Hello from greeter.");
    save(source.replace("Hello", "Goodbye"));
    hears("Goodbye from greeter.");
}

/// The tutorial's commands as one script, in which each other block of code is written to its file.
fn tutorial_script() -> String {
    let tutorial = fs::read_to_string(repository("docs/writing-plugins.md")).unwrap();
    let mut files = ["src/lib.rs", "plugin.toml", "src/tests.rs"].into_iter();
    let blocks = tutorial.split("```").skip(1).step_by(2);
    let commands = blocks.map(|block| match block.split_once('\n').unwrap() {
        ("console", _) => String::new(),
        ("sh", commands) => commands.to_owned(),
        (_, text) => format!("cat > {} <<'END'\n{text}END\n", files.next().unwrap()),
    });
    commands.collect()
}

#[test]
fn the_tutorial_works_as_written() {
    // As in the other tests, the dependencies are those that have been built already.
    let prelude = r#"
        cargo() {
            cp "$LOCK" .
            CARGO_PROFILE_DEV_DEBUG=false CARGO_TARGET_DIR=$NATIVE command cargo "$@"
        }
        pwproxy() {
            if [ "$2" = build ]; then PATH=$WASM_PATH "$BIN" "$@"; else "$BIN" "$@"; fi
        }
    "#;
    let home = Home::new();
    let mut bash = home.program("bash");
    bash.args(["-ec", &format!("{prelude}\n{}", tutorial_script())]);
    bash.env("BIN", env!("CARGO_BIN_EXE_pwproxy")).env("LOCK", repository("plugins/Cargo.lock"));
    bash.env("NATIVE", build_folder("plugins")).env("CARGO_TARGET_DIR", build_folder("wasm"));
    let printed = succeeds(bash.env("WASM_PATH", wasm_path()));
    for line in [
        "\nHello from lookout.",
        "+ Hello from lookout.",
        "Ask the user before you press Delete.",
        "Refused so far: 1",
    ] {
        assert_has(&printed, line);
    }
}

#[test]
fn the_page_libraries_come_ready_to_use() {
    let home = Home::new();
    // A built-in has this name now, and 0.1.0's tutorial used it.
    home.ok(&["plugins", "new", "guard", "--page-libraries"]);
    fs::copy(repository("plugins/Cargo.lock"), home.path("guard/Cargo.lock")).unwrap();
    let test = r#"#[test] fn reads() { assert!(page_tree::Tree::parse("- link [ref=e1]").find("e1").is_some()) }"#;
    home.write("guard/src/tests.rs", test);
    assert_has(&cargo_test(&home, home.path("guard")), "1 passed");
}

#[test]
fn new_refuses_a_bad_name_and_an_existing_folder() {
    let home = Home::new();
    let mine = home.write("taken/mine.txt", "mine");
    for (name, cause) in [
        ("../up", "not a valid plugin name"),
        ("two words", "not a valid plugin name"),
        ("", "not a valid plugin name"),
        ("shrink", "built-in"),
        ("taken", "exists already"),
    ] {
        assert_has(&home.fails(&["plugins", "new", name]), cause);
    }
    let count = |folder: &str| home.path(folder).read_dir().unwrap().count();
    assert_eq!([count(""), count("taken")], [1, 1]);
    assert!(mine.exists() && !home.path("../up").exists());
}

#[test]
fn build_says_what_is_missing() {
    let home = Home::new();
    assert_has(&home.fails(&["plugins", "build"]), "pwproxy plugins new");
    home.ok(&["plugins", "new", "a"]);
    let build = ["plugins", "build", "a"];

    let rustc = home.write("rustc", "#!/bin/sh\necho no-such-folder\n");
    fs::set_permissions(&rustc, fs::Permissions::from_mode(0o755)).unwrap();
    let home = home.with("RUSTC", rustc.to_str().unwrap());
    assert_has(&home.fails(&build), "rustup target add wasm32-unknown-unknown");
    let home = home.with("RUSTC", "no-such-rustc");
    assert_has(&home.fails(&build), "Rust is not installed");

    let home = home.with("RUSTC", "").with("PATH", &wasm_path());
    home.write("a/plugin.toml", "name = 'a'\nversion = '1'\ncapabilities = ['secret']");
    assert_has(&home.fails(&build), "Did you mean `secrets`?");
}
