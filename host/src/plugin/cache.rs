//! Compiled components on disk. A cache that is damaged or read-only only costs time.

use std::hash::{Hash, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wasmtime::Engine;
use wasmtime::component::Component;
use xxhash_rust::xxh3::Xxh3;

use super::compiler;
use crate::{files, unused};

pub struct Cache {
    folder: PathBuf,
    /// Machine code is good only for the engine and processor that it was made for.
    engine_key: u64,
}

impl Cache {
    pub fn new(folder: PathBuf, engine: &Engine) -> Self {
        let mut hasher = Xxh3::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Self { folder, engine_key: hasher.finish() }
    }

    pub fn load_or_compile(
        &self,
        engine: &Engine,
        digest: &str,
        bytes: &[u8],
    ) -> Result<Component> {
        let path = self.folder.join(format!("{digest}-{:016x}.cwasm", self.engine_key));
        if let Ok(component) = load(engine, &path) {
            return Ok(component);
        }
        // Proxies that start together compile each component once between them.
        let lock = files::lock(&path.with_extension("lock"));
        let cached = lock.map_err(Into::into).and_then(|_lock| {
            load(engine, &path).or_else(|_| {
                save(&compiler::compile_aside(bytes)?, &path)?;
                load(engine, &path)
            })
        });
        // This also gives the reason, if it is the component that is at fault.
        cached.or_else(|error| {
            tracing::debug!("compiling without the cache: {error:#}");
            Ok(Component::new(engine, bytes)?)
        })
    }
}

fn save(machine_code: &[u8], path: &Path) -> Result<()> {
    files::replace(path, machine_code)?;
    files::replace(&path.with_extension("sum"), checksum(machine_code)?.as_bytes())
}

fn load(engine: &Engine, path: &Path) -> Result<Component> {
    let sum = path.with_extension("sum");
    unused::mark_used(&sum);
    let expected = std::fs::read_to_string(sum)?;
    ensure!(checksum(std::fs::File::open(path)?)? == expected, "{} is damaged", path.display());
    // SAFETY: the file is in the user's own cache, is unchanged since `save` wrote it, and is only
    // ever replaced by renaming, which leaves a mapping of it as it is.
    Ok(unsafe { Component::deserialize_file(engine, path) }?)
}

fn checksum(mut input: impl Read) -> Result<String> {
    let (mut hasher, mut buffer) = (Xxh3::new(), vec![0; 64 << 10]);
    while let count @ 1.. = input.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
    }
    Ok(format!("{:032x}", hasher.digest128()))
}
