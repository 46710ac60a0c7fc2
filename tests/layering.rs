//! Dependencies point one way, and each big library and all platform code stay in their own module.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item};

use crate::support::*;

/// A module may use only those in later rows.
const LAYERS: [&[&str]; 16] = [
    &["main"],
    &["cli"],
    &["shell"],
    &["app", "logging"],
    &["agent"],
    &["scenarios", "server"],
    &["editing", "replay", "session"],
    &["pipeline"],
    &["plugin"],
    &["clients", "store"],
    &["upstream"],
    &["chain", "config"],
    &["files", "secrets"],
    &["platform"],
    &["embedded"],
    &["cargo", "clock", "framing", "refusal", "text", "unused", "web"],
];

/// Each text, and the only modules that may hold it.
const CONFINED: [(&str, &[&str]); 8] = [
    ("upstream::", &["cli", "shell", "app", "agent", "server", "session", "clients", "upstream"]),
    ("wasmtime", &["plugin"]),
    ("rusqlite", &["store"]),
    ("rmcp::", &["server", "upstream"]),
    ("axum::", &["cli", "agent", "server"]),
    ("clap::", &["cli"]),
    ("rustix", &["platform"]),
    ("std::os", &["platform"]),
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The items of the bracketed list that `text` starts with.
fn items(text: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth) = (Vec::new(), 1, 0);
    for (at, c) in text.char_indices() {
        depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        if depth == 0 || (depth == 1 && c == ',') {
            items.push(&text[start..at]);
            start = at + 1;
        }
        if depth == 0 {
            break;
        }
    }
    items
}

/// The first name of each `ROOT::a…` and `ROOT::{a, b…}`.
fn names_under<'a>(root: &str, source: &'a str) -> Vec<&'a str> {
    let paths = source.split(root).skip(1);
    let paths = paths.flat_map(|rest| if rest.starts_with('{') { items(rest) } else { vec![rest] });
    paths.filter_map(|path| words(path).next()).collect()
}

fn depends_on_platform(source: &str) -> bool {
    let lists = ["cfg", "cfg!", "cfg_attr"].into_iter().flat_map(|name| source.split(name).skip(1));
    let conditions = lists.filter(|rest| rest.starts_with('(')).flat_map(items);
    let names_one = |word: &str| ["unix", "windows"].contains(&word) || word.starts_with("target_");
    conditions.flat_map(words).any(names_one)
}

/// What is wrong with a file, given its path under `host/src`.
fn faults(path: &str, source: &str) -> Vec<String> {
    let module = words(path).next().unwrap();
    let row = |name: &str| LAYERS.iter().position(|row| row.contains(&name));
    let Some(own) = row(module) else { return vec![format!("{module} is not in LAYERS")] };
    let depth = path.trim_end_matches("/mod.rs").split('/').count();
    let mut used = names_under("crate::", source);
    used.extend(names_under(&"super::".repeat(depth), source));
    used.retain(|used| *used != module && row(used).is_some_and(|theirs| theirs <= own));
    let strays =
        CONFINED.iter().filter(|(text, homes)| source.contains(text) && !homes.contains(&module));
    used.extend(strays.map(|(text, _)| *text));
    used.extend(
        (module != "platform" && depends_on_platform(source)).then_some("a platform's cfg"),
    );
    used.into_iter().map(|used| format!("{path} uses {used}")).collect()
}

#[test]
fn the_hosts_modules_keep_to_their_layers() {
    let (root, mut modules, mut found) = (repository("host/src"), BTreeSet::new(), Vec::new());
    for file in sources(&root) {
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap();
        modules.extend(words(path).next().map(String::from));
        found.extend(faults(path, &std::fs::read_to_string(&file).unwrap()));
    }
    assert!(found.is_empty(), "{found:#?}");
    assert_eq!(modules, LAYERS.concat().into_iter().map(String::from).collect::<BTreeSet<_>>());
}

#[test]
fn each_kind_of_fault_is_found() {
    for (path, source, fault) in [
        ("store/a.rs", "use crate::session::Session;", "uses session"),
        ("store/a.rs", "use crate::{chain::{Call, Reply}, plugin};", "uses plugin"),
        ("store/a.rs", "super::super::server::run()", "uses server"),
        ("store/mod.rs", "use super::cli;", "uses cli"),
        ("text.rs", "use super::clock;", "uses clock"),
        ("plugin/a.rs", "use crate::upstream::Launcher;", "uses upstream::"),
        ("cli/a.rs", "use rusqlite::Connection;", "uses rusqlite"),
        ("files.rs", "use std::os::unix::fs;", "uses std::os"),
        ("cli/a.rs", "#[cfg(not(any(test, windows)))]", "uses a platform's cfg"),
        ("cli/a.rs", "if cfg!(target_os = \"macos\") {}", "uses a platform's cfg"),
        ("new.rs", "", "not in LAYERS"),
    ] {
        assert_has(&faults(path, source).concat(), fault);
    }
    let allowed = "use super::Store; use crate::{chain::{Call}, text}; #[cfg(test)] a.windows(2)";
    assert_eq!(faults("store/a.rs", allowed), [""; 0]);
}

/// Every dependency that is a folder, in whichever table it stands.
fn local_dependencies<'a>(item: &'a Item, shared: &'a Item) -> Vec<&'a str> {
    let entries = item.as_table_like().into_iter().flat_map(|table| table.iter());
    let paths = |(name, entry): (&str, &'a Item)| {
        let declared =
            if entry.get("workspace").is_some() { shared.get(name) } else { Some(entry) };
        match declared.and_then(|declared| declared.get("path")?.as_str()) {
            Some(path) if !path.ends_with(".rs") => vec![path.trim_start_matches("../")],
            _ => local_dependencies(entry, shared),
        }
    };
    entries.flat_map(paths).collect()
}

#[test]
fn built_in_plugins_share_only_the_sdk_and_libraries() {
    let manifest = |folder: &str| -> DocumentMut {
        let file = repository("plugins").join(folder).join("Cargo.toml");
        std::fs::read_to_string(file).unwrap().parse().unwrap()
    };
    let workspace = manifest("");
    let members = workspace["workspace"]["members"].as_array().unwrap();
    let is_plugin = |name: &str| repository("plugins").join(name).join("plugin.toml").exists();
    let members: BTreeMap<_, _> = members
        .iter()
        .map(|name| name.as_str().unwrap())
        .map(|name| (name, is_plugin(name)))
        .collect();
    for (name, is_plugin) in &members {
        let manifest = manifest(name);
        let used = local_dependencies(manifest.as_item(), &workspace["workspace"]["dependencies"]);
        assert!(!is_plugin || used.contains(&"sdk"), "{name} does not use the SDK");
        assert!(*name != "sdk" || used.is_empty(), "the SDK must stand alone, and uses {used:?}");
        for used in used {
            assert_eq!(members.get(used), Some(&false), "{name} uses {used}, which is no library");
        }
    }
}
