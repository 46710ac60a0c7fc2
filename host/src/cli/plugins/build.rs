//! `pwproxy plugins build`

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cli::output::{say, warn};
use crate::plugin::{self, Manifest};
use crate::{files, pipeline, text};

const TARGET: &str = "wasm32-unknown-unknown";
const NO_RUST: &str = "Rust is not installed, or is not on PATH. Get it from https://rustup.rs";

/// How often `--watch` looks at the sources.
const POLL: Duration = Duration::from_millis(150);

/// Build a plugin that is written in Rust
#[derive(clap::Args)]
pub struct Arguments {
    /// The folder with its Cargo.toml and plugin.toml
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,

    /// Build again whenever a source file changes
    #[arg(long)]
    watch: bool,

    /// The default is NAME.wasm in its folder
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(Arguments { folder, watch, output }: Arguments) -> Result<()> {
    for file in ["Cargo.toml", "plugin.toml"].map(|name| folder.join(name)) {
        ensure!(
            file.is_file(),
            "there is no {}. `pwproxy plugins new NAME` starts a plugin in Rust, and \
             `pwproxy plugins pack` takes what another language's tools built.",
            file.display()
        );
    }
    require_target(&folder)?;
    if !watch {
        return build(&folder, output.as_deref());
    }
    loop {
        // Taken first, so that a save during the build is not missed.
        let built_from = sources(&folder, false);
        if let Err(error) = build(&folder, output.as_deref()) {
            warn(error);
        }
        say("Waiting for a change. Ctrl-C ends it.");
        while sources(&folder, false) == built_from {
            std::thread::sleep(POLL);
        }
    }
}

fn require_target(folder: &Path) -> Result<()> {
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

fn build(folder: &Path, output: Option<&Path>) -> Result<()> {
    // A mistake in it is found before the wait for the compiler.
    let manifest = Manifest::parse(&text::read_file(&folder.join("plugin.toml"))?)?;
    let built = compile(folder)?;
    let packed = plugin::pack(&pipeline::read_component(&built)?, None).with_context(|| {
        format!("{} is not a plugin (does it use `pwproxy_sdk::export!`?)", built.display())
    })?;
    let output = output.map_or_else(|| folder.join(format!("{}.wasm", manifest.name)), Into::into);
    // Writing the same bytes would still make a running proxy reload.
    if std::fs::read(&output).is_ok_and(|existing| existing == packed) {
        say(format!("{} is up to date.", output.display()));
        return Ok(());
    }
    files::replace_shared(&output, &packed)?;
    say(format!("Built {} ({} KiB).", output.display(), packed.len().div_ceil(1024)));
    Ok(())
}

/// Returns the core module. Cargo says where that is, since many settings can move it.
fn compile(folder: &Path) -> Result<PathBuf> {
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
fn sources(folder: &Path, in_src: bool) -> Vec<(PathBuf, u64, Option<SystemTime>)> {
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
