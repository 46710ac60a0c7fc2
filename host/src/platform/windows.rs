//! Windows. Files under the user's profile are private to that user by inheritance.

use std::fs::OpenOptions;
use std::io;
use std::os::windows::io::{BorrowedHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::process::{Child, Command};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

use super::{Input, Output};

/// Ctrl-C then reaches only the proxy, which still needs the browser for a last checkpoint.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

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

pub fn browser_locations() -> Vec<(&'static str, PathBuf)> {
    let browsers = [
        ("chrome", r"Google\Chrome\Application\chrome.exe"),
        ("chromium", r"Chromium\Application\chrome.exe"),
        ("msedge", r"Microsoft\Edge\Application\msedge.exe"),
    ];
    let roots = ["LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"];
    let under_roots = |(name, path): (&'static str, &'static str)| {
        let set = roots.into_iter().filter_map(std::env::var_os);
        set.map(move |root| (name, PathBuf::from(root).join(path)))
    };
    browsers.into_iter().flat_map(under_roots).collect()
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

/// A child and its descendants. If the proxy is killed, the child ends because its input closes.
pub struct ProcessTree {
    id: u32,
    /// While it is open, no other process can be given the id, and so be ended in the child's place.
    _process: OwnedHandle,
}

impl ProcessTree {
    pub fn spawn(command: &mut Command, _scratch: Option<&Path>) -> io::Result<(Child, Self)> {
        let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).kill_on_drop(true).spawn()?;
        let (id, handle) = child.id().zip(child.raw_handle()).ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: `child` keeps the handle open until it is waited for or dropped.
        let process = unsafe { BorrowedHandle::borrow_raw(handle) }.try_clone_to_owned()?;
        Ok((child, Self { id, _process: process }))
    }

    pub fn ask_to_end(&self) {}
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        let _ = std::process::Command::new("taskkill")
            .args(["/T", "/F", "/PID", &self.id.to_string()])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
    }
}
