//! Windows. Files under the user's profile are private to that user by inheritance.

use std::fs::OpenOptions;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

use super::{Input, Output, windows_places};

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs_err::create_dir_all(path)
}

pub fn private_temporary_folder(prefix: &str) -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix(prefix).tempdir()
}

pub fn private_file() -> OpenOptions {
    OpenOptions::new()
}

/// Whether the file watcher hears that a writer has closed a file.
pub const HEARS_FILES_CLOSE: bool = false;

/// The time that has passed stands in for the processor time that this process has used.
pub fn cpu_time() -> std::time::Duration {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Where a child can listen for this process alone. By default, only a pipe's owner can write to it.
pub fn local_address(_folder: &Path) -> PathBuf {
    format!(r"\\.\pipe\pwproxy-{}", uuid::Uuid::new_v4()).into()
}

pub async fn connect_locally(address: &Path) -> io::Result<(Input, Output)> {
    const ERROR_PIPE_BUSY: i32 = 231;
    loop {
        match tokio::net::windows::named_pipe::ClientOptions::new().open(address) {
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY) => {
                tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            }
            pipe => {
                let (input, output) = tokio::io::split(pipe?);
                return Ok((Box::new(input), Box::new(output)));
            }
        }
    }
}

pub fn is_root() -> bool {
    false
}

pub fn has_display() -> bool {
    true
}

pub fn is_network_folder(folder: &Path) -> bool {
    let text = folder.to_string_lossy();
    text.starts_with(r"\\?\UNC\") || (text.starts_with(r"\\") && !text.starts_with(r"\\?\"))
}

/// Gives this process, and so its children, the variables that its client did not pass on.
pub fn complete_environment() {
    for (name, value) in windows_places::missing_variables(|name| std::env::var_os(name)) {
        // SAFETY: on Windows, any thread may change the environment at any time.
        unsafe { std::env::set_var(name, value) };
    }
}

pub fn browser_locations() -> Vec<(&'static str, PathBuf)> {
    windows_places::browsers(|name| std::env::var_os(name))
}

pub const NODE_LOCATIONS: &[&str] = &[
    "~/AppData/Roaming/nvm/*/node.exe",
    "~/AppData/Local/nvm/*/node.exe",
    "~/AppData/Roaming/fnm/node-versions/*/installation/node.exe",
    "~/AppData/Local/Volta/tools/image/node/*/node.exe",
    "C:/Program Files/nodejs/node.exe",
];

pub fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut broken, mut closed) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = broken.recv() => {}
            _ = closed.recv() => {}
        }
    })
}

pub fn stdio() -> (Input, Output) {
    (Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()))
}

/// For a child that is to outlive this process, with neither its console nor its pipes.
pub fn detach(command: &mut tokio::process::Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    let standard =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for handle in standard {
        // SAFETY: it only changes a flag, and fails for a handle that is not valid.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// [`detach`] has done all of it.
pub fn leave_starter() {}
