//! Building a plugin's Rust project, and telling when its sources have changed.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const TARGET: &str = "wasm32-unknown-unknown";
const NO_RUST: &str = "Rust is not installed, or is not on PATH. Get it from https://rustup.rs";

pub fn require_target(folder: &Path) -> Result<()> {
    // In the project's folder, where a rust-toolchain.toml may choose the compiler.
    let asked = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--print", "target-libdir", "--target", TARGET])
        .current_dir(folder)
        .stderr(Stdio::inherit())
        .output()
        .context(NO_RUST)?;
    ensure!(asked.status.success(), "rustc does not work ({})", asked.status);
    ensure!(
        Path::new(String::from_utf8_lossy(&asked.stdout).trim()).is_dir(),
        "Rust's {TARGET} target is not installed. Run `rustup target add {TARGET}`, or install it \
         with the package manager that your Rust came from."
    );
    Ok(())
}

/// Returns the core module. Cargo says where that is, since many settings can move it.
pub fn compile(folder: &Path) -> Result<PathBuf> {
    let cargo = Command::new("cargo")
        .args(["build", "--lib", "--release", "--target", TARGET])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(folder)
        .stderr(Stdio::inherit())
        .output()
        .context(NO_RUST)?;
    ensure!(cargo.status.success(), "the build failed, so nothing was written.");
    let ours = folder.join("Cargo.toml").canonicalize()?;
    let is_ours = |message: &Value| {
        let manifest = message["manifest_path"].as_str().map(Path::new);
        manifest.is_some_and(|path| path.canonicalize().is_ok_and(|path| path == ours))
    };
    String::from_utf8_lossy(&cargo.stdout)
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok().filter(is_ours))
        .flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default())
        .find_map(|file| file.as_str().filter(|name| name.ends_with(".wasm")).map(PathBuf::from))
        .context(
            "cargo made no WebAssembly. Put crate-type = [\"cdylib\"] under [lib] in Cargo.toml.",
        )
}

/// All that is under a `src`, and the Rust, TOML and WIT elsewhere, each with its size and time.
pub fn sources(folder: &Path, in_src: bool) -> Vec<(PathBuf, u64, Option<SystemTime>)> {
    let mut found = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if name.starts_with('.') || !in_src && ["target", "node_modules"].contains(&&*name) {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            found.extend(sources(&path, in_src || name == "src"));
        } else if (in_src || [".rs", ".toml", ".wit"].iter().any(|end| name.ends_with(end)))
            && let Ok(file) = path.metadata()
        {
            found.push((path, file.len(), file.modified().ok()));
        }
    }
    found.sort();
    found
}
