//! Bundles the reader. Native builds are for unit tests, which have no browser to run it in.

use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=reader");
    println!("cargo::rerun-if-changed=bundle.mjs");
    let file = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it")).join("reader.js");
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family != "wasm") {
        return std::fs::write(file, "").expect("a writable build folder");
    }
    let bundled = Command::new("node").arg("bundle.mjs").arg(file).status();
    assert!(
        bundled.is_ok_and(|status| status.success()),
        "the reader could not be bundled. Install Node.js, and run `npm ci` in the repository's root"
    );
}
