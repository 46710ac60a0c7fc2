//! A socket that only this user can reach.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tokio::net::{UnixListener, UnixStream};

const SPARE_FOLDER_PREFIX: &str = "pwproxy-socket-";

pub type LocalStream = UnixStream;

pub struct LocalListener {
    listener: UnixListener,
    pub address: PathBuf,
}

impl LocalListener {
    /// Listens at `wanted`, which is in a private folder. A socket's path can have only about 100
    /// bytes, and some file systems have no sockets, so a temporary folder may have to stand in.
    pub fn bind(wanted: &Path) -> io::Result<Self> {
        let in_spare_folder = |parent: &Path| {
            let folder = tempfile::Builder::new()
                .prefix(SPARE_FOLDER_PREFIX)
                .permissions(Permissions::from_mode(0o700))
                .tempdir_in(parent)?;
            Self::bind_at(&folder.path().join("socket")).inspect(|_| drop(folder.keep()))
        };
        Self::bind_at(wanted)
            .or_else(|_| in_spare_folder(&std::env::temp_dir()))
            .or_else(|_| in_spare_folder(Path::new("/tmp")))
    }

    fn bind_at(address: &Path) -> io::Result<Self> {
        let listener = UnixListener::bind(address)?;
        std::fs::set_permissions(address, Permissions::from_mode(0o600))?;
        Ok(Self { listener, address: address.into() })
    }

    /// Hangs up on any other user, whatever has become of the permissions.
    pub async fn accept(&mut self) -> io::Result<LocalStream> {
        loop {
            let (stream, _) = self.listener.accept().await?;
            if is_this_users(&stream) {
                return Ok(stream);
            }
        }
    }
}

pub(super) fn is_this_users(stream: &UnixStream) -> bool {
    stream.peer_cred().is_ok_and(|peer| peer.uid() == rustix::process::geteuid().as_raw())
}

/// Removes what a [`LocalListener`] leaves on the disk.
pub fn remove_local_address(address: &Path) {
    let _ = std::fs::remove_file(address);
    let is_spare = |folder: &&Path| {
        let name = folder.file_name().unwrap_or_default();
        name.to_string_lossy().starts_with(SPARE_FOLDER_PREFIX)
    };
    if let Some(folder) = address.parent().filter(is_spare) {
        let _ = std::fs::remove_dir(folder);
    }
}

/// Whether it is still there. Temporary folders get cleaned.
pub fn has_local_address(address: &Path) -> bool {
    address.exists()
}
