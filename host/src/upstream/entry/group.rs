//! The task that owns one entry's process, from its start until it dies or nobody needs it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use tokio::process::ChildStdout;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::answer_from;
use crate::framing::LineReader;
use crate::platform;
use crate::upstream::Launcher;
use crate::upstream::process::{EXIT_REPORT_WAIT, Ending, Process, scratch_folder};
use crate::upstream::provider::Lease;

/// An entry prints one line. The rest is what the user's own scripts log.
const LONGEST_LINE: usize = 1 << 20;

pub struct Group {
    /// The most sessions that it takes.
    pub size: usize,
    /// How many it has. None once it takes no more.
    pub members: watch::Sender<Option<usize>>,
    pub phase: watch::Sender<Phase>,
    pub stop: CancellationToken,
    /// As `stop`, for a process that would not hear.
    pub kill: CancellationToken,
}

#[derive(Clone)]
pub enum Phase {
    Starting,
    Ready(Arc<Address>),
    Refused(String),
    Ended(Ending),
}

pub struct Address {
    pub socket: PathBuf,
    /// A folder that goes when the process does.
    pub scratch: PathBuf,
    /// What a provider adds under `browser` in upstream's config.
    pub browser: Value,
}

impl Group {
    /// It starts with one member. An `attached` one uses a browser that the session brings.
    pub fn start(launcher: Arc<Launcher>, size: usize, is_attached: bool) -> Arc<Self> {
        let kill = CancellationToken::new();
        let group = Arc::new(Self {
            size,
            members: watch::Sender::new(Some(1)),
            phase: watch::Sender::new(Phase::Starting),
            stop: kill.child_token(),
            kill,
        });
        let running = group.clone();
        tokio::spawn(async move {
            let last = running.run(&launcher, is_attached).await;
            running.members.send_replace(None);
            running.phase.send_replace(last);
        });
        group
    }

    /// Takes one more member, if there is room.
    pub fn admit(&self) -> bool {
        self.members.send_if_modified(|members| {
            let room = members.as_mut().filter(|count| **count < self.size);
            room.map(|count| *count += 1).is_some()
        })
    }

    pub fn has_room(&self) -> bool {
        self.members.borrow().is_some_and(|count| count < self.size)
    }

    /// Stops it, unless it has members.
    pub fn stop_if_empty(&self) {
        if self.members.send_if_modified(|members| members.take_if(|count| *count == 0).is_some()) {
            self.stop.cancel();
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(*self.phase.borrow(), Phase::Refused(_) | Phase::Ended(_))
    }

    pub async fn ending(&self) -> Ending {
        let mut phase = self.phase.subscribe();
        loop {
            match &*phase.borrow_and_update() {
                Phase::Ended(ending) => return ending.clone(),
                Phase::Refused(reason) => return without_process(reason),
                _ => {}
            }
            let _ = phase.changed().await;
        }
    }

    async fn run(&self, launcher: &Launcher, is_attached: bool) -> Phase {
        let mut lease = None;
        let spawning = spawn(launcher, is_attached, &mut lease);
        let last = match self.stop.run_until_cancelled(spawning).await {
            Some(Ok((process, output, address))) => {
                self.watch(launcher, process, output, address).await
            }
            Some(Err(error)) => {
                Phase::Refused(launcher.secrets.scrub(&format!("{error:#}")).into())
            }
            None => Phase::Ended(without_process("it was stopped")),
        };
        // Last, since what the process said is masked only while the lease's credentials are known.
        if let Some(lease) = &mut lease {
            lease.release().await;
        }
        last
    }

    async fn watch(
        &self,
        launcher: &Launcher,
        mut process: Process,
        output: ChildStdout,
        address: Address,
    ) -> Phase {
        let mut lines = LineReader::new(output, LONGEST_LINE);
        let serving = async {
            match answer_from(&mut lines).await? {
                Ok(hooks) => tracing::debug!("an entry has started: {hooks}"),
                Err(refusal) => return Some(refusal),
            }
            self.phase.send_replace(Phase::Ready(address.into()));
            tokio::select! {
                () = process.exited() => {}
                () = async { while lines.next().await.is_some() {} } => {}
            }
            None
        };
        let refusal = tokio::select! {
            refusal = serving => refusal,
            () = self.stop_when_unused(launcher.settings.unused_browser_timeout) => None,
            () = self.stop.cancelled() => None,
        };
        self.members.send_replace(None);
        let is_orderly = self.stop.is_cancelled() && !self.kill.is_cancelled();
        let grace = if is_orderly { launcher.settings.shutdown_timeout } else { EXIT_REPORT_WAIT };
        let ending = process.stop(grace, &launcher.secrets).await;
        refusal.map_or(Phase::Ended(ending), |refusal| Phase::Refused(refusal.to_string()))
    }

    async fn stop_when_unused(&self, patience: Duration) {
        let mut members = self.members.subscribe();
        while !self.stop.is_cancelled() {
            let _ = members.wait_for(|count| *count == Some(0)).await;
            if tokio::time::timeout(patience, members.changed()).await.is_err() {
                self.stop_if_empty();
            }
        }
    }
}

async fn spawn(
    launcher: &Launcher,
    is_attached: bool,
    lease: &mut Option<Lease>,
) -> Result<(Process, ChildStdout, Address)> {
    let scratch = scratch_folder()?;
    let socket = platform::local_address(scratch.path());
    let command = launcher.entry_command(is_attached, &socket, scratch.path()).await?;
    let browser = match launcher.provider.as_ref().filter(|_| !is_attached) {
        Some(provider) => {
            lease.insert(provider.lease(&launcher.secrets).await?).browser_config.clone()
        }
        None => Value::Null,
    };
    let address = Address { socket, scratch: scratch.path().into(), browser };
    let (process, output) = Process::spawn(command, scratch)?;
    Ok((process, output, address))
}

pub fn without_process(status: &str) -> Ending {
    Ending { status: status.into(), stderr: String::new() }
}
