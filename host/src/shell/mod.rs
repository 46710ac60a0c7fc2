//! Taking a shell command's call to the proxy that has its session, or should have it.

pub mod background;
pub mod names;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use crate::config::Settings;
use crate::pipeline::Origin;
use crate::platform;
use crate::server::local::shell::{Request, Response, Step};
use crate::server::local::{Peer, Setup};
use crate::session::short;
use crate::upstream::Flags;

/// How often a call may find its proxy ending, and look for the next.
const ATTEMPTS: usize = 3;

/// What a command wants of a proxy.
pub struct Wanted {
    pub settings: Settings,
    pub flags: Flags,
    pub setup: Setup,
}

impl Wanted {
    pub fn new(settings: Settings, flags: Flags) -> Self {
        Self { setup: Setup::of(&settings, &flags), settings, flags }
    }

    /// The same command, had it been run in `folder` with these flags.
    pub fn moved_to(
        &self,
        folder: &Path,
        pipeline: Option<&PathBuf>,
        flags: Flags,
    ) -> Result<Self> {
        let given = self.settings.sources.text("LOG_LEVEL").map(String::from);
        let ours = [
            ("PIPELINE", pipeline.map(|path| path.display().to_string())),
            ("LOG_LEVEL", given.filter(|_| self.settings.sources.is_flag("LOG_LEVEL"))),
        ];
        Ok(Self::new(Settings::resolve_in(Some(folder.into()), &ours)?, flags))
    }

    /// Never answers [`Response::Ending`].
    pub async fn call(
        &self,
        step: Step,
        session_id: Option<&str>,
        is_named: bool,
    ) -> Result<Response> {
        let settings = &self.settings;
        let mut request = Request {
            step,
            session_id: session_id.map(String::from),
            is_named,
            folder: std::env::current_dir().unwrap_or_else(|_| settings.workspace.clone()),
            timeout: settings.sources.text("MCP_TIMEOUT_SECONDS").map(|_| settings.call_timeout),
            approves: false,
        };
        for _ in 0..ATTEMPTS {
            let peer = match self.owner(session_id).await? {
                Some(owner) => owner,
                None => background::find_or_start(self).await?,
            };
            request.approves = peer.note.background.is_some()
                && Origin::locate(settings).is_users_choice()
                && peer.note.setup.other_flags(&self.setup).is_empty();
            match peer.post("/shell/calls", &request).await {
                Ok(Response::Ending) => peer.ended(settings).await?,
                Ok(response) => return Ok(response),
                // It could not even be sent.
                Err(error) if error.is::<std::io::Error>() => peer.ended(settings).await?,
                Err(error) if error.is::<hyper::Error>() => bail!(
                    "pwproxy (process {}) ended during the call, which may or may not have run. \
                     The next command restores the session from its checkpoint.",
                    peer.note.pid
                ),
                Err(error) => return Err(error),
            }
        }
        Err(self.keeps_ending())
    }

    /// Makes a session that is to have a name, and gives its id.
    pub async fn open(&self) -> Result<String> {
        for _ in 0..ATTEMPTS {
            let peer = background::find_or_start(self).await?;
            match peer.post("/shell/open", &()).await? {
                Some(id) => return Ok(id),
                None => peer.ended(&self.settings).await?,
            }
        }
        Err(self.keeps_ending())
    }

    /// The proxy that has the session, unless it is a background one that has to hand it on.
    async fn owner(&self, session_id: Option<&str>) -> Result<Option<Peer>> {
        let Some(id) = session_id else { return Ok(None) };
        let Some(owner) = Peer::owner_of(&self.settings, id).await else { return Ok(None) };
        match &owner.note.background {
            None => {
                let flags = self.setup.other_flags(&owner.note.setup);
                ensure!(
                    flags.is_empty(),
                    "the session {} belongs to a running pwproxy (process {}) that was not started \
                     with this {flags}. Leave it out to use the session as it is.",
                    short(id),
                    owner.note.pid
                );
                return Ok(Some(owner));
            }
            Some(it) if it.program != background::program() => owner.stop(&self.settings).await?,
            Some(_) if self.setup.differences(&owner.note.setup).is_empty() => {
                return Ok(Some(owner));
            }
            Some(_) => owner.release(Some(id)).await?,
        }
        Ok(None)
    }

    fn keeps_ending(&self) -> anyhow::Error {
        let log = self.settings.paths.log_file();
        anyhow!("the background proxy keeps ending. {} may say why.", log.display())
    }
}

/// Runs a command that only talks to a proxy. It starts no threads, since it is run at every step.
pub fn run<T>(command: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let interrupted = platform::shutdown_signal()?;
        tokio::select! {
            outcome = command => outcome,
            () = interrupted => Err(anyhow!("interrupted")),
        }
    });
    runtime.shutdown_background();
    outcome
}

/// Waits for a lock in a way that an interrupt can end.
pub async fn lock(path: PathBuf) -> Result<std::fs::File> {
    Ok(tokio::task::spawn_blocking(move || crate::files::lock(&path)).await??)
}
