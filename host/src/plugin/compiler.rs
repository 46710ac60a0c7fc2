//! Compiling components, in a process of its own: it takes more memory than all else that the
//! proxy does, and an allocator does not give all of that back.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wasmtime::{Config, Engine};

/// The only argument of a pwproxy that is to be the compiler.
pub const ARGUMENT: &str = "--compile-component";

pub(super) fn engine() -> Result<Engine> {
    let mut config = Config::new();
    config.epoch_interruption(true).generate_address_map(false).wasm_backtrace_max_frames(None);
    Ok(Engine::new(&config)?)
}

/// Returns the machine code.
pub(super) fn compile_aside(component: &[u8]) -> Result<Vec<u8>> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut child = command
        .arg(ARGUMENT)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let sent = child.stdin.take().context("the compiler has no input")?.write_all(component);
    let output = child.wait_with_output()?;
    ensure!(sent.is_ok() && output.status.success(), "the compiler failed ({})", output.status);
    Ok(output.stdout)
}

/// The other end of [`compile_aside`].
pub fn run() -> Result<()> {
    let mut component = Vec::new();
    std::io::stdin().read_to_end(&mut component)?;
    let mut output = std::io::stdout();
    output.write_all(&engine()?.precompile_component(&component)?)?;
    Ok(output.flush()?)
}
