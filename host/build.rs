//! Lists the files that the binary embeds, so that adding one needs no change to the source.

use std::fmt::Write;
use std::path::{Path, PathBuf};

fn main() {
    let host = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    let mut code = String::new();
    let libraries =
        ["Cargo.toml", "element-identity", "page-tree", "reply-budget", "tool-arguments"];
    for (constant, folder, within, extensions) in [
        ("BUILTIN", "builtin", &[""][..], &["wasm"][..]),
        ("SIDE_CHANNEL", "side-channel", &[""], &["js"]),
        ("INSPECTOR", "inspector", &[""], &["html", "css", "js"]),
        ("WIT", "../wit", &[""], &["wit"]),
        ("SDK", "../plugins/sdk", &[""], &["rs", "toml"]),
        ("PAGE_LIBRARIES", "../plugins", &libraries, &["rs", "toml"]),
    ] {
        let folder = host.join(folder);
        let roots = Vec::from_iter(within.iter().map(|name| folder.join(name)));
        roots.iter().for_each(|root| println!("cargo::rerun-if-changed={}", root.display()));
        writeln!(code, "pub static {constant}: Files = &[").unwrap();
        for path in roots.iter().flat_map(|root| files_under(root)) {
            if extensions
                .iter()
                .any(|wanted| path.extension().is_some_and(|found| found == *wanted))
            {
                let name = path.strip_prefix(&folder).unwrap().to_string_lossy().replace('\\', "/");
                writeln!(code, "    ({name:?}, include_bytes!({path:?})),").unwrap();
            }
        }
        code.push_str("];\n");
    }
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(out.join("embedded.rs"), code).unwrap();
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    if !folder.is_dir() {
        return vec![folder.into()];
    }
    let mut entries: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.retain(|path| !path.ends_with("target") && !path.ends_with("inspector/src"));
    entries.iter().flat_map(|path| files_under(path)).collect()
}
