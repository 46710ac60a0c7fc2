//! The host's modules depend on each other in one direction, and each big library stays in its own.

use std::path::{Path, PathBuf};

use crate::support::*;

/// A module may use only those after it.
const LAYERS: [&str; 9] =
    ["cli", "app", "server", "session", "pipeline", "plugin", "store", "upstream", "chain"];

const CONFINED: [(&str, &[&str]); 4] = [
    ("wasmtime", &["plugin"]),
    ("rusqlite", &["store"]),
    ("rmcp::", &["server", "upstream"]),
    ("std::os::", &["platform"]),
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// The first name of each `crate::a…` and `crate::{a, b…}`.
fn modules_used(source: &str) -> Vec<&str> {
    let paths = source.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths
        .filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next())
        .collect()
}

#[test]
fn dependencies_point_one_way() {
    let root = repository("host/src");
    for path in sources(&root) {
        let top = path.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap();
        let (module, source) =
            (top.trim_end_matches(".rs"), std::fs::read_to_string(&path).unwrap());
        let above = LAYERS.into_iter().take_while(|layer| *layer != module).collect::<Vec<_>>();
        for used in modules_used(&source) {
            assert!(!above.contains(&used), "{} uses {used}", path.display());
        }
        for (library, homes) in CONFINED {
            assert!(
                homes.contains(&module) || !source.contains(library),
                "{} uses {library}",
                path.display()
            );
        }
    }
}
