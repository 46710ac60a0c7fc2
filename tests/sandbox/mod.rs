//! What a stranger's plugin can and cannot do. tests/components/hostile says what each act is.

mod capabilities;
mod failures;
mod numbers;
mod page_script;
mod passwords;
mod policy;
mod timeouts;
mod tool_policy;
mod ways_out;

use std::path::PathBuf;

use crate::support::*;

fn hostile_component() -> PathBuf {
    built_once("hostile", &["tests/components", "plugins/sdk", "wit"], |home| {
        let source = repository("tests/components/hostile");
        let mut build = home.command(&["plugins", "build", "-o", "hostile.wasm"]);
        let built = build.arg(source).env("PATH", wasm_path()).output().unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        home.path("hostile.wasm")
    })
}

/// An entry for it, with these further keys and this config.
fn hostile(keys: &str, acts: &str) -> String {
    let source = hostile_component();
    format!(
        "[[interceptor]]\nname = 'hostile'\nsource = {source:?}\n{keys}\n[interceptor.config]\n{acts}\n\n"
    )
}

/// Like [`hostile`], with more lines in its manifest.
fn repacked(home: &Home, manifest: &str, keys: &str, acts: &str) -> String {
    home.write("plugin.toml", format!("name = 'hostile'\nversion = '1.0.0'\n{manifest}"));
    let code = hostile_component();
    let code = code.to_str().unwrap();
    home.ok(&["plugins", "pack", code, "--manifest", "plugin.toml", "-o", "repacked.wasm"]);
    hostile(keys, acts).replace(code, "repacked.wasm")
}

fn builtin(name: &str) -> String {
    format!("[[interceptor]]\nname = '{name}'\n\n")
}

/// Calls `echo` with a word that the config may have acts for.
fn provoke(proxy: &mut Proxy, word: &str) -> Reply {
    proxy.call("echo", json!({ "word": word }))
}

/// How many calls with this text in them reached the scripted upstream.
fn reached(proxy: &mut Proxy, text: &str) -> usize {
    let heard: Vec<Value> = serde_json::from_str(&proxy.ok("heard", json!({})).text).unwrap();
    heard.iter().filter(|call| call.to_string().contains(text)).count()
}

fn lacking(capability: &str) -> String {
    format!("lacks the capability `{capability}`")
}
