//! The task that runs one session: its jobs, and the events between them.

mod after_person;
mod conclusion;
mod turn;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use tracing::Instrument;

use super::activity::Running;
use super::endpoint::SessionEnd;
use super::handle::Job;
use super::holder::Holder;
use super::ownership::Ownership;
use super::{Services, Session, Sessions, ask_person, short};
use crate::chain::{Activation, Catalog, Chain, Event, Replacement};
use crate::clock;
use crate::pipeline::Pipeline;
use crate::store::{Journal, SessionRecord};
use crate::upstream::{Profile, Supervisor};

/// A session that has asked for a person keeps its page for at least this long.
const PATIENCE_FOR_PERSON: Duration = Duration::from_secs(30 * 60);

struct Worker {
    services: Arc<Services>,
    session: Arc<Session>,
    end: Arc<SessionEnd>,
    /// What the next chain's plugins are told.
    activation: Activation,
    /// None while hibernating, and before the first call.
    serving: Option<Serving>,
    ownership: Option<Ownership>,
}

struct Serving {
    pipeline: Arc<Pipeline>,
    chain: Chain,
    /// Upstream's tools, and the catalog that was made from them.
    catalog: Option<(Arc<str>, Arc<Catalog>)>,
}

/// Makes a session and starts its worker. Upstream is started only when it is needed.
pub fn spawn(
    sessions: &Arc<Sessions>,
    record: SessionRecord,
    activation: Activation,
    ownership: Option<Ownership>,
) -> Arc<Session> {
    let (services, id) = (sessions.services.clone(), record.id.clone());
    let profile = serde_json::from_str(&record.profile).unwrap_or_default();
    let supervisor = Supervisor::new(services.launcher.clone(), &id, profile);
    let secrets = Arc::new(services.secrets.of_session(&id));
    let journal = Journal::new(services.directory.store.clone(), secrets, record);
    let end = Arc::new(SessionEnd::new(
        supervisor.clone(),
        journal.into(),
        &services,
        Arc::downgrade(sessions),
    ));
    if activation == Activation::Resumed {
        end.live.revise();
    }
    let (jobs, queue) = mpsc::unbounded_channel();
    let session = Arc::new(Session {
        id,
        supervisor,
        numbers: Mutex::default(),
        end: end.clone(),
        jobs,
        calls: 0.into(),
        last_used: Mutex::new(Instant::now()),
        stopping: sessions.stopping.child_token(),
    });
    let worker =
        Worker { services, session: session.clone(), end, activation, serving: None, ownership };
    tokio::spawn(worker.run(queue));
    session
}

impl Worker {
    async fn run(mut self, mut jobs: mpsc::UnboundedReceiver<Job>) {
        let settings = self.services.settings.sessions;
        let mut next_timer = Instant::now() + settings.snapshot_interval;
        let mut pipelines = self.services.pipelines.clone();
        loop {
            let end = self.end.clone();
            let holding = &end.holding;
            holding.end_work();
            let patience = || match holding.wish() {
                Some(_) => settings.idle_timeout.max(PATIENCE_FOR_PERSON),
                None => settings.idle_timeout,
            };
            let idle_at = *self.session.last_used.lock() + patience();
            let may_hibernate = match &self.serving {
                Some(serving) => self.services.may_hibernate(&serving.pipeline),
                None => self.services.is_shared && self.end.is_seated(),
            };
            let job = tokio::select! {
                biased;
                () = sleep_until(next_timer), if self.serving.is_some() => {
                    holding.begin_work();
                    self.announce(&Event::Timer {}).await;
                    next_timer = Instant::now() + settings.snapshot_interval;
                    continue;
                }
                job = jobs.recv() => job,
                () = pipelines.changed(), if self.serving.is_some() => {
                    holding.begin_work();
                    self.follow_network_rules().await;
                    continue;
                }
                () = holding.next_stay_ended(), if may_hibernate => continue,
                () = sleep_until(idle_at), if may_hibernate && holding.holder() == Holder::Agent => {
                    Some(Job::Hibernate)
                }
            };
            if let Some(Job::Stop(_)) = job {
                self.session.take_back().await;
            }
            let has_browser = holding.begin_work();
            match job {
                Some(Job::Call(job)) => {
                    self.show_running(Some(Running {
                        progress: job.progress.clone(),
                        since: clock::now(),
                        deadline: job.deadline,
                        stopping: self.session.stopping.clone(),
                    }));
                    let (session, call) = (short(&self.session.id), job.progress.call.id);
                    let span = tracing::debug_span!("turn", %session, %call);
                    self.take_turn(*job).instrument(span).await;
                    self.show_running(None);
                    *self.session.last_used.lock() = Instant::now();
                    self.session.calls.fetch_sub(1, Ordering::SeqCst);
                }
                Some(Job::Checkpoint(done)) => {
                    self.end.journal.touch_session();
                    self.announce(&Event::Timer {}).await;
                    self.end.live.revise();
                    let _ = done.send(());
                }
                Some(Job::Hibernate) if !has_browser => {}
                Some(Job::SetProfile(_, done)) if !has_browser => {
                    drop(done.send(Err(ask_person::TAKEN.into())))
                }
                Some(Job::Hibernate) => {
                    tracing::debug!("session {} hibernates", short(&self.session.id));
                    self.stop_browser(Replacement::Idle, "the session was idle, so it was stopped")
                        .await;
                    self.serving = None;
                }
                Some(Job::SetProfile(profile, done)) => {
                    drop(done.send(self.set_profile(profile).await))
                }
                Some(Job::Stop(done)) => {
                    self.stop_browser(Replacement::Closed, "the session ended").await;
                    holding.end_work();
                    self.services.questions.withdraw(&self.session.id);
                    self.ownership = None;
                    let _ = done.send(());
                    return;
                }
                None => return,
            }
        }
    }

    fn show_running(&self, running: Option<Running>) {
        *self.end.activity.call.lock() = running;
        self.end.live.touch();
    }

    /// The plugins hear nothing while a person has the browser.
    async fn announce(&self, event: &Event) {
        if let Some(serving) = self.serving.as_ref().filter(|_| self.end.holding.is_working()) {
            self.end.activity.announce(&serving.chain, event).await;
        }
        let has_console = self.end.journal.held_console().entries > 0;
        if let Err(error) = self.end.journal.commit(None).await {
            tracing::error!(
                "what the plugins wrote on `{}` was not stored: {error:#}",
                event.name()
            );
        }
        if has_console {
            self.end.live.revise();
        }
    }

    async fn stop_browser(&self, reason: Replacement, cause: &str) {
        self.announce(&Event::Ending {}).await;
        self.session.supervisor.stop(reason, cause).await;
        self.end.leave_seat();
    }

    /// Restarts upstream with another profile. If it will not start with that one, the old one stays.
    async fn set_profile(&mut self, profile: Profile) -> Result<(), String> {
        let (supervisor, cause) = (&self.session.supervisor, "the session took another profile");
        self.stop_browser(Replacement::Profile, cause).await;
        self.end.take_seat().await?;
        let previous = std::mem::replace(&mut *supervisor.profile.lock(), profile.clone());
        if let Err(reason) = supervisor.try_start().await {
            supervisor.stop(Replacement::Profile, cause).await;
            *supervisor.profile.lock() = previous;
            return Err(format!("The profile was not applied. {reason}"));
        }
        // However the last browser went, its checkpoint has the old viewport.
        if self.activation != Activation::New {
            supervisor.side_channel().record_loss(Replacement::Profile, cause);
        }
        self.end.journal.set_profile(serde_json::json!(profile).to_string());
        self.end.journal.commit(None).await.map_err(|error| format!("{error:#}"))
    }
}
