//! Linux and macOS.

use std::fs::{DirBuilder, File, OpenOptions, Permissions};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};

use super::{Input, Output};

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot create {}: {error}", path.display()))
    })
}

pub fn private_temporary_folder(prefix: &str) -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix(prefix).permissions(Permissions::from_mode(0o700)).tempdir()
}

/// Options for a file that only its owner can read.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// Whether the file watcher hears that a writer has closed a file.
pub const HEARS_FILES_CLOSE: bool = cfg!(target_os = "linux");

/// The processor time that this process has used.
pub fn cpu_time() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime)
        .try_into()
        .unwrap_or_default()
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub fn has_display() -> bool {
    let set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || set("DISPLAY") || set("WAYLAND_DISPLAY")
}

/// Whether `folder` is on a network file system, where SQLite's WAL is not safe.
#[cfg(target_os = "linux")]
pub fn is_network_folder(folder: &Path) -> bool {
    const NFS_SMB_CIFS_SMB2: [u32; 4] = [0x6969, 0x517b, 0xff53_4d42, 0xfe53_4d42];
    rustix::fs::statfs(folder).is_ok_and(|found| NFS_SMB_CIFS_SMB2.contains(&(found.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
pub fn is_network_folder(_folder: &Path) -> bool {
    false
}

/// No look-up here needs a variable that clients leave out.
pub fn complete_environment() {}

/// Where browsers are installed when they are not on `PATH`, by upstream's name for each.
pub fn browser_locations() -> Vec<(&'static str, PathBuf)> {
    let on_linux = [
        ("chrome", "/opt/google/chrome/chrome"),
        ("chromium", "/usr/bin/chromium"),
        ("chromium", "/snap/bin/chromium"),
        ("msedge", "/opt/microsoft/msedge/msedge"),
    ];
    let apps =
        [("chrome", "Google Chrome"), ("chromium", "Chromium"), ("msedge", "Microsoft Edge")];
    // Someone who is not a Mac's administrator installs apps in their home folder.
    let on_macos = std::env::home_dir().into_iter().chain(["/".into()]).flat_map(|root| {
        apps.map(|(name, app)| {
            (name, root.join(format!("Applications/{app}.app/Contents/MacOS/{app}")))
        })
    });
    on_macos.chain(on_linux.map(|(name, path)| (name, path.into()))).collect()
}

/// Where Node is installed when it is not on `PATH`. A `*` stands for a version's folder.
pub const NODE_LOCATIONS: &[&str] = &[
    "~/.nvm/versions/node/*/bin/node",
    "~/.local/share/fnm/node-versions/*/installation/bin/node",
    "~/Library/Application Support/fnm/node-versions/*/installation/bin/node",
    "~/.fnm/node-versions/*/installation/bin/node",
    "~/.volta/tools/image/node/*/bin/node",
    "~/.volta/bin/node",
    "~/.local/share/mise/installs/node/*/bin/node",
    "~/.asdf/installs/nodejs/*/bin/node",
    "/opt/homebrew/bin/node",
    "/opt/homebrew/opt/*/bin/node",
    "/home/linuxbrew/.linuxbrew/bin/node",
    "/usr/local/bin/node",
    "/usr/local/opt/*/bin/node",
    "/usr/bin/node",
];

/// Resolves when the process is asked to end. It listens from the moment that it is called.
pub fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

/// Standard input and output. Pipes are polled directly, which saves a thread hop per message.
pub fn stdio() -> (Input, Output) {
    let input = nonblocking(io::stdin().as_fd()).and_then(pipe::Receiver::from_file_unchecked);
    let output = nonblocking(io::stdout().as_fd()).and_then(pipe::Sender::from_file_unchecked);
    (
        input.map_or_else(|_| Box::new(tokio::io::stdin()) as Input, |pipe| Box::new(pipe)),
        output.map_or_else(|_| Box::new(tokio::io::stdout()) as Output, |pipe| Box::new(pipe)),
    )
}

fn nonblocking(descriptor: BorrowedFd) -> io::Result<File> {
    let file = File::from(descriptor.try_clone_to_owned()?);
    let kind = file.metadata()?.file_type();
    if !kind.is_fifo() && !kind.is_socket() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    rustix::io::ioctl_fionbio(&file, true)?;
    Ok(file)
}

/// Where a child can listen for this process alone. `folder` must be private.
pub fn local_address(folder: &Path) -> PathBuf {
    folder.join("socket")
}

pub async fn connect_locally(address: &Path) -> io::Result<(Input, Output)> {
    let stream = tokio::net::UnixStream::connect(address).await?;
    if !super::unix_socket::is_this_users(&stream) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is another user's socket"));
    }
    let (input, output) = stream.into_split();
    Ok((Box::new(input), Box::new(output)))
}

/// A child and all its descendants, which end when this is dropped or the proxy is killed.
pub struct ProcessTree {
    group: Option<Pid>,
    _watcher: Child,
}

impl ProcessTree {
    /// Spawns `command`. If the proxy is killed, `scratch` is removed as well.
    pub fn spawn(command: &mut Command, scratch: Option<&Path>) -> io::Result<(Child, Self)> {
        let child = command.process_group(0).kill_on_drop(true).spawn()?;
        let id = child.id().unwrap_or_default();
        // Nothing in this process survives SIGKILL, so a shell waits for our end of a pipe to close.
        let script = include_str!("watcher.sh").replace("\r\n", "\n");
        let watcher = Command::new("/bin/sh")
            .args(["-c", &script, "pwproxy-watcher", &id.to_string()])
            .args(scratch)
            .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        Ok((child, Self { group: Pid::from_raw(id.cast_signed()), _watcher: watcher }))
    }

    pub fn ask_to_end(&self) {
        self.signal(Signal::TERM);
    }

    fn signal(&self, signal: Signal) {
        if let Some(group) = self.group {
            // It fails only when the group has already gone.
            let _ = kill_process_group(group, signal);
        }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}

/// A browser that upstream opens leaves the child's process group by itself.
pub fn spare_descendants() {}

/// For a child that is to outlive this process. It calls [`leave_starter`] itself.
pub fn detach(_command: &mut Command) {}

/// Leaves the starter's terminal and process group, and closes the files that came from it, so that
/// nobody waits for a pipe to end. It must be called before this process opens any of its own.
pub fn leave_starter() {
    let _ = rustix::process::setsid();
    let entries = Path::new("/dev/fd").read_dir().into_iter().flatten().flatten();
    let listed = Vec::from_iter(entries.map(|entry| entry.path()));
    // The listing's own descriptor is among them, and is closed by now.
    for path in listed.iter().filter(|path| path.symlink_metadata().is_ok()) {
        if let Some(descriptor @ 3..) = path.file_name().and_then(|it| it.to_str()?.parse().ok()) {
            // SAFETY: it is open, and nothing in this process owns it.
            unsafe { rustix::io::close(descriptor) };
        }
    }
}
