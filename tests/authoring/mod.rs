//! Writing a plugin: `plugins new`, `build` and `test`, and the examples.

mod examples;
mod project;
mod replay;

use std::path::PathBuf;
use std::process::Command;

use crate::support::*;

#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?} failed:\n{printed}");
    printed
}

/// An example, built by its own script.
fn example(name: &str) -> PathBuf {
    let folder = format!("examples/{name}");
    let is_rust = repository(&folder).join("Cargo.toml").exists();
    let inputs = [&folder, "wit", "plugins/sdk", "plugins/page-tree", "plugins/reply-budget"];
    built_once(name, if is_rust { &inputs[..] } else { &inputs[..2] }, |home| {
        succeeds(&mut home.program(repository(&folder).join("build")));
        repository(&folder).join(format!("{name}.wasm"))
    })
}

/// Its entry in a pipeline file.
fn entry(name: &str, config: &str) -> String {
    let source = example(name);
    format!("[[interceptor]]\nname = '{name}'\nsource = {source:?}\nconfig = {{ {config} }}\n\n")
}

/// The default chain with these entries where `plugins add` would put them.
fn default_with(entries: &str) -> String {
    let default = std::fs::read_to_string(repository("host/src/pipeline/default.toml")).unwrap();
    let above = "name = \"base-url\"\n";
    default.replace(above, &format!("{above}\n{entries}"))
}

/// A plugin's unit tests, with the dependencies that the built-in plugins' tests have built.
fn cargo_test(home: &Home, folder: PathBuf) -> String {
    let mut cargo = home.program("cargo");
    cargo.arg("test").current_dir(folder).env("CARGO_PROFILE_DEV_DEBUG", "false");
    succeeds(cargo.env("CARGO_TARGET_DIR", build_folder("plugins")))
}
