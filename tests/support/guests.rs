//! Components that the tests build from source.

use std::path::{Path, PathBuf};
use std::process::Command;

use sha2::{Digest, Sha256};

use super::{Home, repository};

/// `PATH`, starting with a Rust that can build for WebAssembly.
pub fn wasm_path() -> String {
    let found = Command::new(repository("scripts/wasm-toolchain")).output().unwrap();
    assert!(found.status.success(), "{}", String::from_utf8_lossy(&found.stderr));
    format!("{}:{}", String::from_utf8_lossy(&found.stdout).trim(), std::env::var("PATH").unwrap())
}

/// A cargo target folder that the scripts use too, so that dependencies are built once.
pub fn build_folder(name: &str) -> String {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name(name).to_str().unwrap().into()
}

/// The component that `build` makes, kept for as long as these folders of the repository are the same.
pub fn built_once(name: &str, inputs: &[&str], build: impl FnOnce(&Home) -> PathBuf) -> PathBuf {
    let mut hash = Sha256::new();
    inputs.iter().for_each(|input| add_sources(&repository(input), &mut hash));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("components");
    std::fs::create_dir_all(&folder).unwrap();
    let lock = std::fs::File::create(folder.join(format!("{name}.lock"))).unwrap();
    lock.lock().unwrap();

    let (hash, stamp) = (hex::encode(hash.finalize()), folder.join(format!("{name}.stamp")));
    let kept = folder.join(format!("{name}.wasm"));
    if !kept.exists() || std::fs::read_to_string(&stamp).ok().as_ref() != Some(&hash) {
        let home = Home::new()
            .with("PWPROXY_BIN", env!("CARGO_BIN_EXE_pwproxy"))
            .with("CARGO_TARGET_DIR", &build_folder("wasm"));
        std::fs::copy(build(&home), &kept).unwrap();
        std::fs::write(stamp, hash).unwrap();
    }
    kept
}

fn add_sources(path: &Path, hash: &mut Sha256) {
    let name = path.file_name().unwrap().to_str().unwrap();
    if ["target", "node_modules", "__pycache__", "README.md"].contains(&name) {
        return;
    }
    if path.is_dir() {
        let mut entries: Vec<_> = path.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
        entries.sort();
        entries.iter().for_each(|entry| add_sources(entry, hash));
    } else if !name.ends_with(".wasm") {
        hash.update(name);
        hash.update(std::fs::read(path).unwrap());
    }
}
