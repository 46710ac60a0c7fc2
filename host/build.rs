//! Lists the files that the binary embeds, so that adding one needs no change to the source.

use std::fmt::Write;
use std::path::{Path, PathBuf};

fn main() {
    let host = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    let mut code = String::new();
    for (constant, folder, extensions) in [
        ("BUILTIN", "builtin", &["wasm"][..]),
        ("SIDE_CHANNEL", "side-channel", &["js"]),
        ("INSPECTOR", "inspector", &["html", "css", "js"]),
        ("WIT", "../wit", &["wit"]),
        ("SDK", "../plugins/sdk", &["rs", "toml"]),
    ] {
        let folder = host.join(folder);
        println!("cargo::rerun-if-changed={}", folder.display());
        writeln!(code, "pub static {constant}: Files = &[").unwrap();
        for path in files_under(&folder) {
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
    let mut entries: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.retain(|path| !path.ends_with("target") && !path.ends_with("inspector/src"));
    entries
        .into_iter()
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect()
}
