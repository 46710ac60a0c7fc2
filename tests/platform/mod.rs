//! The plugin platform: the `plugins` and `pipeline` commands, trust, remote sources and hot reload.

mod add;
mod check;
mod dotenv;
mod folders;
mod pruning;
mod registry;
mod reload;
mod remote;
mod removal;
mod trust;

use crate::support::*;

/// A chain that is quick to start, and works in front of any server.
const SHORT: &str = "# Ours.\n\n[[interceptor]]\nname = \"shrink\" # Stays first.\n";

/// A stranger's plugin: the code of `base-url` under this manifest.
fn pack(home: &Home, file: &str, manifest: &str) -> Vec<u8> {
    home.write("plugin.toml", manifest);
    let code = repository("host/builtin/base-url.wasm");
    home.ok(&["plugins", "pack", code.to_str().unwrap(), "--manifest", "plugin.toml", "-o", file]);
    std::fs::read(home.path(file)).unwrap()
}

/// A build of the plugin `policy`, which is known by the tool that it offers. Each new build has
/// to be compiled, so the tests share the tools `first` and `second`.
fn build(home: &Home, file: &str, tool: &str) -> Vec<u8> {
    let manifest = format!(
        "name = 'policy'\nversion = '1.0.0'\ncapabilities = ['history:read', 'call:*']\n\
         config_schema = {{ properties.url.type = 'string', properties.origins.type = 'array' }}\n\
         tools = [{{ name = '{tool}', description = 'A tool.' }}]"
    );
    pack(home, file, &manifest)
}

/// A project whose `pipeline.toml` is found, not named, and is approved.
fn project(text: &str) -> Home {
    let home = Home::new();
    home.write("pipeline.toml", text);
    home.ok(&["plugins", "trust", "--yes"]);
    home
}

fn read(home: &Home, file: &str) -> String {
    std::fs::read_to_string(home.path(file)).unwrap()
}

fn json_of(home: &Home, arguments: &[&str]) -> Value {
    serde_json::from_str(&home.ok(arguments)).unwrap()
}

fn ids(home: &Home) -> Vec<String> {
    let plugins = json_of(home, &["plugins", "list", "--json"]);
    plugins.as_array().unwrap().iter().map(|one| one["id"].as_str().unwrap().into()).collect()
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

/// Runs a command that must name its cause, and leave pipeline, lock and approvals as they were.
#[track_caller]
fn refused(home: &Home, arguments: &[&str], cause: &str) -> String {
    let files =
        [home.path("pipeline.toml"), home.path("pipeline.lock"), home.data("trust/approved.json")];
    let state = || files.each_ref().map(|file| std::fs::read_to_string(file).ok());
    let (before, error) = (state(), home.fails(arguments));
    assert_has(&error, cause);
    assert_eq!(state(), before, "{arguments:?}");
    error
}

fn offers(proxy: &mut Proxy, tool: &str) -> bool {
    proxy.tool_names().iter().any(|name| name == tool)
}

#[track_caller]
fn await_tool(proxy: &mut Proxy, tool: &str) {
    eventually(tool, || offers(proxy, tool).then_some(()));
}

/// Calls until a reply has the text.
#[track_caller]
fn await_reply(proxy: &mut Proxy, text: &str) -> Reply {
    eventually(text, || {
        Some(proxy.call("echo", json!({}))).filter(|reply| reply.text.contains(text))
    })
}
