//! A process that serves MCP, with all that it starts and a folder that goes when it does.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::framing::LineWriter;
use crate::platform::{self, ProcessTree};
use crate::secrets::Secrets;

const STDERR_KEPT_BYTES: usize = 1_500;

/// Time for a process that has failed to say how it did.
pub const EXIT_REPORT_WAIT: Duration = Duration::from_millis(200);

pub struct Process {
    pub input: LineWriter,
    child: tokio::process::Child,
    tree: ProcessTree,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_reader: JoinHandle<()>,
    scratch: TempDir,
}

/// How a process ended.
#[derive(Clone)]
pub struct Ending {
    pub status: String,
    /// The last that it wrote there, masked.
    pub stderr: String,
}

pub fn scratch_folder() -> Result<TempDir> {
    // The name is short because sockets are put there, whose paths are limited.
    Ok(platform::private_temporary_folder("pwp")?)
}

impl Process {
    pub fn spawn(mut command: Command, scratch: TempDir) -> Result<(Self, ChildStdout)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let program = command.as_std().get_program().display().to_string();
        let (mut child, tree) = ProcessTree::spawn(&mut command, Some(scratch.path()))
            .with_context(|| {
                format!("`{program}` cannot be started; check the command and PATH")
            })?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), stderr_pipe) = pipes.context("the child has no pipes")?;
        let (input, _) = LineWriter::spawn(stdin);
        let stderr = Arc::<Mutex<_>>::default();
        let stderr_reader = tokio::spawn(keep_tail(stderr_pipe, stderr.clone()));
        Ok((Self { input, child, tree, stderr, stderr_reader, scratch }, stdout))
    }

    pub async fn exited(&mut self) {
        let _ = self.child.wait().await;
    }

    /// Gives it `grace` to end by itself, then ends it and all its descendants.
    pub async fn stop(mut self, grace: Duration, secrets: &Secrets) -> Ending {
        self.input.close();
        if timeout(grace / 4, self.child.wait()).await.is_err() {
            self.tree.ask_to_end();
            let _ = timeout(grace * 3 / 4, self.child.wait()).await;
        }
        let status = self.child.try_wait().ok().flatten();
        drop(self.tree);
        let _ = self.child.kill().await;
        let _ = timeout(Duration::from_millis(100), &mut self.stderr_reader).await;
        self.stderr_reader.abort();
        remove_scratch(self.scratch.keep(), status.is_some_and(|status| status.success())).await;
        let stderr =
            String::from_utf8_lossy(self.stderr.lock().make_contiguous()).trim().to_owned();
        Ending {
            status: status.map_or("it was stopped".into(), |status| status.to_string()),
            stderr: secrets.scrub(&stderr).into(),
        }
    }
}

/// The first try is waited for, since the proxy may be about to end and the folder holds cookies.
async fn remove_scratch(folder: PathBuf, ended_cleanly: bool) {
    if tokio::fs::remove_dir_all(&folder).await.is_ok() && ended_cleanly {
        return;
    }
    // A browser that has just lost its parent may still be writing its profile.
    tokio::spawn(async move {
        for _ in 0..20 {
            tokio::time::sleep(Duration::from_millis(100)).await;
            let _ = tokio::fs::remove_dir_all(&folder).await;
        }
    });
}

async fn keep_tail(mut pipe: ChildStderr, tail: Arc<Mutex<VecDeque<u8>>>) {
    let mut buffer = vec![0; 16 << 10];
    while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
        let mut tail = tail.lock();
        tail.extend(&buffer[..count]);
        if let Some(excess @ 1..) = tail.len().checked_sub(STDERR_KEPT_BYTES) {
            // Cut between words, since half a secret would not be masked.
            let word_ends = tail.iter().skip(excess).position(u8::is_ascii_whitespace);
            tail.drain(..excess + word_ends.unwrap_or_default());
        }
    }
}
