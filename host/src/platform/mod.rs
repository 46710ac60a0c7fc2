//! Everything that differs between operating systems.

pub mod memory;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
mod unix_socket;
#[cfg(unix)]
pub use {unix::*, unix_socket::*};

#[cfg(windows)]
mod windows;
#[cfg(windows)]
mod windows_job;
#[cfg(windows)]
mod windows_pipe;
#[cfg(any(windows, test))]
mod windows_places;
#[cfg(windows)]
pub use {windows::*, windows_job::*, windows_pipe::*};

pub type Input = Box<dyn tokio::io::AsyncRead + Send + Unpin>;
pub type Output = Box<dyn tokio::io::AsyncWrite + Send + Unpin>;
