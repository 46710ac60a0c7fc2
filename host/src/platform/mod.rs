//! Everything that differs between operating systems.

pub mod memory;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
mod windows_job;
#[cfg(any(windows, test))]
mod windows_places;
#[cfg(windows)]
pub use {windows::*, windows_job::*};

pub type Input = Box<dyn tokio::io::AsyncRead + Send + Unpin>;
pub type Output = Box<dyn tokio::io::AsyncWrite + Send + Unpin>;
