//! The sessions that this process owns: making, resuming and ending them.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, anyhow, bail, ensure};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::endpoint::SessionEnd;
use super::metrics::Metrics;
use super::ownership::Ownership;
use super::worker::Worker;
use super::{Confinement, Directory, Job, Session, SessionInfo, SessionState, housekeeping, short};
use crate::chain::Activation;
use crate::clock;
use crate::config::Settings;
use crate::pipeline::{Pipeline, Pipelines};
use crate::refusal::Refusal;
use crate::secrets::Secrets;
use crate::store::{Journal, SessionRecord};
use crate::upstream::{Attachment, Launcher, Profile, Supervisor};

/// What all sessions share.
pub struct Services {
    pub settings: Arc<Settings>,
    pub secrets: Arc<Secrets>,
    pub directory: Directory,
    pub pipelines: Pipelines,
    pub launcher: Arc<Launcher>,
    pub metrics: Metrics,
    /// Whether clients come and go, and so may leave sessions that nobody will return to.
    pub is_shared: bool,
}

impl Services {
    /// Whether a session can hibernate and lose nothing.
    pub(super) fn can_restore(&self, pipeline: &Pipeline) -> bool {
        self.launcher.is_playwright() && pipeline.keeps_browser_state()
    }

    /// A shared proxy stops an idle upstream even if its state goes, or it would fill up for good.
    pub(super) fn may_hibernate(&self, pipeline: &Pipeline) -> bool {
        self.is_shared || self.can_restore(pipeline)
    }

    pub(super) fn history_notice(&self) -> Option<String> {
        let reason = self.directory.store.health().off?;
        Some(format!("History is off, so a ref_id lasts only until pwproxy ends: {reason}"))
    }
}

pub struct Sessions {
    pub services: Arc<Services>,
    pub(super) owned: Mutex<HashMap<String, Arc<Session>>>,
    /// One for each upstream that may run at a time.
    pub(super) seats: Arc<Semaphore>,
    stopping: CancellationToken,
}

impl Sessions {
    pub fn start(services: Services) -> Arc<Self> {
        let (services, stopping) = (Arc::new(services), CancellationToken::new());
        let (for_pruning, until) = (services.clone(), stopping.clone());
        tokio::spawn(until.run_until_cancelled_owned(async move {
            housekeeping::prune_regularly(&for_pruning.settings, &for_pruning.directory).await
        }));
        let launcher = services.launcher.clone();
        tokio::spawn(async move { launcher.end_orphans().await });
        let seats = Arc::new(Semaphore::new(services.settings.sessions.max_live));
        Arc::new(Self { services, owned: Mutex::default(), seats, stopping })
    }

    pub fn owned(&self) -> Vec<Arc<Session>> {
        self.owned.lock().values().cloned().collect()
    }

    /// A blank session. It is stored, and so listed, once it has been used or announced.
    pub fn draft(self: &Arc<Self>) -> Result<Arc<Session>> {
        let record = self.new_record(&Profile::default());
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
        let record = self.new_record(&Profile::default());
        let ownership = self.services.directory.acquire(&record.id).ok();
        let session = self.spawn(record, Activation::New, ownership)?;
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
        let record = SessionRecord {
            profile: source.record.profile,
            ..self.new_record(&Profile::default())
        };
        let ownership = directory.acquire(&record.id).ok();
        let session = self.spawn(record, Activation::Resumed, ownership)?;
        session.end.journal.add_checkpoint(checkpoint);
        Ok(session)
    }

    /// Takes over a session that has no owner, or returns one that is already ours.
    pub async fn resume(self: &Arc<Self>, given: &str) -> Result<(Arc<Session>, SessionInfo)> {
        let info = self.services.directory.find(given).await?;
        if let Some(session) = self.owned_by_prefix(&info.session_id) {
            return Ok((session, info));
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
        self.owned.lock().remove(&session.id);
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
        let _ownership = directory.acquire(&id)?;
        directory.store.close_session(&id).await.map(|()| id)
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
        self.services.directory.store.flush().await;
    }

    fn owned_by_prefix(&self, given: &str) -> Option<Arc<Session>> {
        let (prefix, owned) = (given.trim().to_lowercase(), self.owned.lock());
        let mut matching = owned.values().filter(|session| session.id.starts_with(&prefix));
        matching.next().filter(|_| matching.next().is_none()).cloned()
    }

    fn new_record(&self, profile: &Profile) -> SessionRecord {
        SessionRecord {
            id: Uuid::new_v4().to_string(),
            workspace: self.services.settings.workspace.display().to_string(),
            profile: serde_json::json!(profile).to_string(),
            created_at: clock::now(),
            last_active: clock::now(),
            closed: false,
            checkpoint: None,
        }
    }

    fn spawn(
        self: &Arc<Self>,
        record: SessionRecord,
        activation: Activation,
        ownership: Option<Ownership>,
    ) -> Result<Arc<Session>> {
        let (services, mut owned) = (&self.services, self.owned.lock());
        ensure!(!self.stopping.is_cancelled(), "pwproxy is shutting down.");
        if owned.len() >= services.settings.sessions.max_open {
            // Those that have long been asleep make room, and can be resumed.
            owned.retain(|_, session| {
                let is_asleep =
                    !session.end.is_seated() && session.calls.load(Ordering::SeqCst) == 0;
                let lets_go = is_asleep
                    && session.last_used.lock().elapsed()
                        > 2 * services.settings.sessions.idle_timeout;
                if lets_go {
                    session.stopping.cancel();
                    let _ = session.jobs.send(Job::Stop(tokio::sync::oneshot::channel().0));
                }
                !lets_go
            });
        }
        if owned.len() >= services.settings.sessions.max_open {
            return Err(Refusal::TooMany(format!(
                "{} sessions are open, which is the limit (PWPROXY_MAX_SESSIONS). Use or close one of them.",
                owned.len()
            ))
            .into());
        }
        if let Some(flag) = services.launcher.shared_profile().filter(|_| !owned.is_empty()) {
            return Err(Refusal::TooMany(format!(
                "With --{flag} there is one browser profile, and so only one session. Go on in that one."
            ))
            .into());
        }
        let profile = serde_json::from_str(&record.profile).unwrap_or_default();
        let supervisor = Supervisor::new(services.launcher.clone(), &record.id, profile);
        let (jobs, queue) = mpsc::unbounded_channel();
        let journal = Arc::new(Journal::new(
            services.directory.store.clone(),
            services.secrets.clone(),
            record.clone(),
        ));
        let end = Arc::new(SessionEnd::new(supervisor.clone(), journal, Arc::downgrade(self)));
        let session = Arc::new(Session {
            id: end.journal.session_id.clone(),
            supervisor,
            end: end.clone(),
            jobs,
            calls: 0.into(),
            last_used: Mutex::new(Instant::now()),
            stopping: self.stopping.child_token(),
        });
        let worker = Worker {
            services: services.clone(),
            session: session.clone(),
            end: end.clone(),
            activation,
            serving: None,
            ownership,
        };
        tokio::spawn(worker.run(queue));
        owned.insert(session.id.clone(), session.clone());
        Ok(session)
    }
}

fn closed(info: &SessionInfo) -> String {
    format!(
        "The session {} is closed: it has no checkpoint to go on from. Call create_new_session.",
        short(&info.session_id)
    )
}
