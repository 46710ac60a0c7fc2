//! The sessions that this process owns: making, resuming and ending them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::handle::Job;
use super::ownership::Ownership;
use super::{
    Confinement, Services, Session, SessionInfo, SessionState, housekeeping, short, worker,
};
use crate::chain::Activation;
use crate::refusal::Refusal;
use crate::store::SessionRecord;
use crate::upstream::{Attachment, Profile};

/// Asks the proxy that has a session to let go of it. Only a background one will.
type AskOwner = Box<dyn Fn(String) -> BoxFuture<'static, Result<()>> + Send + Sync>;

pub struct Sessions {
    pub services: Arc<Services>,
    pub ask_owner: OnceLock<AskOwner>,
    pub(super) owned: Mutex<HashMap<String, Arc<Session>>>,
    /// One for each upstream that may run at a time.
    pub(super) seats: Arc<Semaphore>,
    pub(super) stopping: CancellationToken,
    /// A session has come or gone.
    changes: watch::Sender<()>,
}

impl Sessions {
    pub fn start(services: Services) -> Arc<Self> {
        let (services, stopping) = (Arc::new(services), CancellationToken::new());
        let pruning = housekeeping::prune_regularly(services.clone());
        tokio::spawn(stopping.clone().run_until_cancelled_owned(pruning));
        let launcher = services.launcher.clone();
        tokio::spawn(async move { launcher.end_orphans().await });
        let seats = Arc::new(Semaphore::new(services.settings.sessions.max_live));
        Arc::new(Self {
            services,
            ask_owner: OnceLock::new(),
            owned: Mutex::default(),
            seats,
            stopping,
            changes: Default::default(),
        })
    }

    pub fn owned(&self) -> Vec<Arc<Session>> {
        self.owned.lock().values().cloned().collect()
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Resolves when the process begins to end.
    pub async fn stopping(&self) {
        self.stopping.cancelled().await;
    }

    /// A blank session. It is stored, and so listed, once it has been used or announced.
    pub fn draft(self: &Arc<Self>) -> Result<Arc<Session>> {
        let record = self.new_record();
        // Where no lock can be made no database can be either, so nobody else can know of it.
        let ownership = self.services.directory.acquire(&record.id).ok();
        self.spawn(record, Activation::New, ownership)
    }

    /// A blank session for someone who is not the user, on a browser that is already running.
    pub fn confined(
        self: &Arc<Self>,
        confinement: Arc<dyn Confinement>,
        browser: Attachment,
    ) -> Result<Arc<Session>> {
        let session = self.draft()?;
        session.end.confinement.get_or_init(|| confinement);
        session.supervisor.attachment.get_or_init(|| browser);
        session.end.journal.hide_other_sessions();
        session.end.journal.touch_session();
        Ok(session)
    }

    /// A new session that starts from another's latest checkpoint.
    pub async fn fork(self: &Arc<Self>, source: &str) -> Result<Arc<Session>> {
        if let Some(live) = self.owned_by_prefix(source) {
            live.ask(Job::Checkpoint).await.map_err(|reason| anyhow!(reason))?;
        }
        let directory = &self.services.directory;
        let source = directory.find(source).await?;
        let checkpoint =
            directory.store.latest_checkpoint(&source.session_id).await?.with_context(|| {
                Refusal::Conflict(format!(
                    "The session {} has no checkpoint to copy. Open a page in it first.",
                    short(&source.session_id)
                ))
            })?;
        let record = SessionRecord { profile: source.record.profile, ..self.new_record() };
        let ownership = directory.acquire(&record.id).ok();
        let session = self.spawn(record, Activation::Resumed, ownership)?;
        session.secrets().inherit(&source.session_id);
        session.end.journal.add_checkpoint(checkpoint);
        Ok(session)
    }

    /// Takes over a session that has no owner, or returns one that is already ours.
    pub async fn resume(self: &Arc<Self>, given: &str) -> Result<(Arc<Session>, SessionInfo)> {
        let mut info = self.services.directory.find(given).await?;
        if let Some(session) = self.owned_by_prefix(&info.session_id) {
            return Ok((session, info));
        }
        if let (SessionState::Active, Some(ask_owner)) = (info.state, self.ask_owner.get()) {
            ask_owner(info.session_id.clone()).await?;
            info = self.services.directory.find(&info.session_id).await?;
        }
        if info.state == SessionState::Closed {
            bail!(Refusal::Conflict(closed(&info)));
        }
        let ownership = self.services.directory.acquire(&info.session_id)?;
        let session = self.spawn(info.record.clone(), Activation::Resumed, Some(ownership))?;
        session.end.journal.touch_session();
        Ok((session, info))
    }

    /// A session of this process, or an error that says what to do about the one that was meant.
    pub async fn get(&self, given: &str) -> Result<Arc<Session>> {
        // Only a whole id or the short form can skip the check that no other id starts the same.
        if let Some(session) =
            self.owned_by_prefix(given).filter(|session| given.len() >= short(&session.id).len())
        {
            return Ok(session);
        }
        let info = self.services.directory.find(given).await?;
        let id = short(&info.session_id);
        self.owned_by_prefix(&info.session_id).with_context(|| Refusal::Conflict(match info.state {
            SessionState::Active => format!(
                "The session {id} belongs to another running pwproxy. To copy its login, call create_new_session(from=\"{id}\")."
            ),
            SessionState::Closed => closed(&info),
            _ => format!("The session {id} is not running. Call resume_session(session_id=\"{id}\") first."),
        }))
    }

    /// Has a session take its first checkpoint and be stored, so that it is listed.
    pub async fn announce(&self, session: &Session, profile: Option<Profile>) -> Result<()> {
        let announced = async {
            if let Some(profile) =
                profile.filter(|profile| *profile != *session.supervisor.profile.lock())
            {
                session.ask(|done| Job::SetProfile(profile, done)).await??;
            }
            session.ask(Job::Checkpoint).await
        };
        announced.await.map_err(|reason| anyhow!(reason))
    }

    /// Stops a session's browser and lets go of it. It can be resumed.
    pub async fn release(&self, session: &Session) {
        session.stopping.cancel();
        let _ = session.ask(Job::Stop).await;
        // It may have been resumed meanwhile, and then another has its id.
        self.owned.lock().retain(|_, owned| !std::ptr::eq(&**owned, session));
        self.changes.send_replace(());
    }

    pub fn release_later(self: &Arc<Self>, session: Arc<Session>) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let sessions = self.clone();
            runtime.spawn(async move { sessions.release(&session).await });
        }
    }

    /// Ends a session for good, whether or not it is running here. Returns its whole id.
    pub async fn close(&self, given: &str) -> Result<String> {
        let directory = &self.services.directory;
        let id = directory.find(given).await?.session_id;
        if let Some(session) = self.owned_by_prefix(&id) {
            self.release(&session).await;
        }
        directory.close(&id).await.map(|()| id)
    }

    /// Lets calls in flight finish, takes a last checkpoint of each session, and stops every child.
    pub async fn shut_down(&self) {
        self.stopping.cancel();
        let sessions = self.owned();
        let released =
            futures::future::join_all(sessions.iter().map(|session| self.release(session)));
        let patience = 2 * self.services.settings.upstream.shutdown_timeout;
        if tokio::time::timeout(patience, released).await.is_err() {
            tracing::warn!("not every session ended in time");
        }
        self.services.launcher.shut_down().await;
        self.services.directory.store.flush().await;
    }

    fn owned_by_prefix(&self, given: &str) -> Option<Arc<Session>> {
        let (prefix, owned) = (given.trim().to_lowercase(), self.owned.lock());
        let mut matching = owned.values().filter(|session| session.id.starts_with(&prefix));
        matching.next().filter(|_| matching.next().is_none()).cloned()
    }

    fn new_record(&self) -> SessionRecord {
        let workspace = self.services.settings.workspace.display().to_string();
        SessionRecord::new(Uuid::new_v4().to_string(), workspace)
    }

    fn spawn(
        self: &Arc<Self>,
        record: SessionRecord,
        activation: Activation,
        ownership: Option<Ownership>,
    ) -> Result<Arc<Session>> {
        let mut owned = self.owned.lock();
        ensure!(!self.stopping.is_cancelled(), "pwproxy is shutting down.");
        self.make_room(&mut owned)?;
        let session = worker::spawn(self, record, activation, ownership);
        owned.insert(session.id.clone(), session.clone());
        self.changes.send_replace(());
        Ok(session)
    }

    fn make_room(&self, owned: &mut HashMap<String, Arc<Session>>) -> Result<(), Refusal> {
        let settings = self.services.settings.sessions;
        if owned.len() >= settings.max_open {
            // Those that have long been asleep make room, and can be resumed.
            let is_long_asleep = |session: &Session| {
                !session.end.is_seated()
                    && session.is_idle()
                    && session.last_used.lock().elapsed() > 2 * settings.idle_timeout
            };
            for (_, session) in owned.extract_if(|_, session| is_long_asleep(session)) {
                session.stopping.cancel();
                let _ = session.jobs.send(Job::Stop(tokio::sync::oneshot::channel().0));
            }
        }
        if owned.len() >= settings.max_open {
            return Err(Refusal::TooMany(format!(
                "{} sessions are open, which is the limit (PWPROXY_MAX_SESSIONS). Use or close one of them.",
                owned.len()
            )));
        }
        if let Some(flag) = self.services.launcher.unshared_profile().filter(|_| !owned.is_empty())
        {
            return Err(Refusal::TooMany(format!(
                "With --{flag} there is one browser, and sessions may not share it (PWPROXY_SESSIONS_PER_BROWSER is 1, or --caps has devtools). Go on in the session that has it."
            )));
        }
        Ok(())
    }
}

fn closed(info: &SessionInfo) -> String {
    format!(
        "The session {} is closed: it has no checkpoint to go on from. Call create_new_session.",
        short(&info.session_id)
    )
}
