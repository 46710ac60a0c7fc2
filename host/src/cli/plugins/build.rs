//! `pwproxy plugins build`

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::cli::output::{say, warn};
use crate::plugin::{self, Manifest};
use crate::{cargo, files, pipeline, text};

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
    cargo::require_target(&folder)?;
    if !watch {
        return build(&folder, output.as_deref());
    }
    loop {
        // Taken first, so that a save during the build is not missed.
        let built_from = cargo::sources(&folder, false);
        if let Err(error) = build(&folder, output.as_deref()) {
            warn(error);
        }
        say("Waiting for a change. Ctrl-C ends it.");
        while cargo::sources(&folder, false) == built_from {
            std::thread::sleep(POLL);
        }
    }
}

fn build(folder: &Path, output: Option<&Path>) -> Result<()> {
    // A mistake in it is found before the wait for the compiler.
    let manifest = Manifest::parse(&text::read_file(&folder.join("plugin.toml"))?)?;
    let built = cargo::compile(folder)?;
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
