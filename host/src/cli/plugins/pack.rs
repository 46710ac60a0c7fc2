//! `pwproxy plugins pack`

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{files, pipeline, plugin, text};

/// Make a plugin of a compiler's output: wrap it as a component, and add its manifest
#[derive(clap::Args)]
pub struct Arguments {
    /// A core module or a component that was built against pwproxy's WIT
    built: PathBuf,

    /// Its plugin.toml. The Rust SDK has embedded it already
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,

    /// The component to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(Arguments { built, manifest, output }: Arguments) -> Result<()> {
    let manifest = manifest.as_deref().map(text::read_file).transpose()?;
    let packed = plugin::pack(&pipeline::read_component(&built)?, manifest.as_deref());
    files::replace_shared(
        &output,
        &packed.with_context(|| format!("{} cannot be packed", built.display()))?,
    )
}
