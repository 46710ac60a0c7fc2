//! A named pipe that only this user can write to, and no other machine can reach.

use std::io;
use std::path::{Path, PathBuf};

use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};

pub type LocalStream = NamedPipeServer;

pub struct LocalListener {
    next: NamedPipeServer,
    pub address: PathBuf,
}

impl LocalListener {
    /// Pipes are not among the files, so it takes a random name in place of `wanted`.
    pub fn bind(wanted: &Path) -> io::Result<Self> {
        let address = super::local_address(wanted);
        Ok(Self { next: ServerOptions::new().first_pipe_instance(true).create(&address)?, address })
    }

    pub async fn accept(&mut self) -> io::Result<LocalStream> {
        let connected = self.next.connect().await;
        let stream = std::mem::replace(&mut self.next, ServerOptions::new().create(&self.address)?);
        connected.map(|()| stream)
    }
}

/// A pipe goes with its last handle.
pub fn remove_local_address(_address: &Path) {}

pub fn has_local_address(_address: &Path) -> bool {
    true
}
