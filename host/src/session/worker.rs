//! The task that runs one session: its turns, and the events between them.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Once};
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::endpoint::{SessionBrowser, SessionEnd};
use super::ownership::Ownership;
use super::{CallJob, Job, Outcome, Services, Session, short, tools};
use crate::chain::{Activation, Call, Catalog, Chain, Event, Replacement, Reply, Turn};
use crate::clock;
use crate::pipeline::Pipeline;
use crate::platform::memory;
use crate::plugin::Surroundings;
use crate::store::TurnRecord;
use crate::upstream::Profile;

/// How long a call that has timed out may go on, at most, before upstream is restarted to end it.
const LONGEST_OVERTIME: Duration = Duration::from_secs(10);

/// After a turn that handled this much, memory is worth giving back.
const LARGE_TURN_BYTES: usize = 200_000;

pub struct Worker {
    pub services: Arc<Services>,
    pub session: Arc<Session>,
    pub end: Arc<SessionEnd>,
    /// What the next chain's plugins are told.
    pub activation: Activation,
    /// None while hibernating, and before the first call.
    pub serving: Option<Serving>,
    pub ownership: Option<Ownership>,
}

pub struct Serving {
    pipeline: Arc<Pipeline>,
    chain: Chain,
    /// Upstream's tools, and the catalog that was made from them.
    catalog: Option<(Arc<str>, Arc<Catalog>)>,
}

impl Worker {
    pub async fn run(mut self, mut jobs: mpsc::UnboundedReceiver<Job>) {
        let settings = self.services.settings.sessions;
        let mut next_timer = Instant::now() + settings.snapshot_interval;
        loop {
            let idle_at = *self.session.last_used.lock() + settings.idle_timeout;
            let may_hibernate = match &self.serving {
                Some(serving) => self.services.may_hibernate(&serving.pipeline),
                None => self.services.is_shared && self.end.is_seated(),
            };
            let job = tokio::select! {
                biased;
                () = sleep_until(next_timer), if self.serving.is_some() => {
                    self.announce(&Event::Timer {}).await;
                    next_timer = Instant::now() + settings.snapshot_interval;
                    continue;
                }
                job = jobs.recv() => job,
                () = sleep_until(idle_at), if may_hibernate => Some(Job::Hibernate),
            };
            match job {
                Some(Job::Call(job)) => {
                    self.take_turn(*job).await;
                    *self.session.last_used.lock() = Instant::now();
                    self.session.calls.fetch_sub(1, Ordering::SeqCst);
                }
                Some(Job::Checkpoint(done)) => {
                    self.end.journal.touch_session();
                    self.announce(&Event::Timer {}).await;
                    let _ = done.send(());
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
                    self.ownership = None;
                    let _ = done.send(());
                    return;
                }
                None => return,
            }
        }
    }

    async fn take_turn(&mut self, job: CallJob) {
        let CallJob {
            mut call,
            mut notice,
            client,
            progress_token,
            cancelled,
            expired,
            sent,
            answer,
        } = job;
        if [&cancelled, &expired, &self.session.stopping].iter().any(|token| token.is_cancelled()) {
            return;
        }
        if client.is_some() {
            self.session.supervisor.set_client(client);
        }
        let (id, tool) = (call.id, call.tool.clone());
        let (mut reply, steps) = match self.prepare(&mut notice).await {
            Ok((chain, catalog)) => {
                let mut turn = Turn::new(self.end.clone(), catalog);
                (turn.cancelled, turn.expired, turn.progress_token, turn.sent) =
                    (cancelled, expired, progress_token, sent);
                if !notice.is_empty() {
                    call.hints.insert("notice".into(), notice.as_str().into());
                }
                let turn = Arc::new(turn);
                (self.run_to_end(&chain, call, &turn).await, turn.take_report())
            }
            Err(reason) => (Reply::error(reason), Vec::new()),
        };
        if !notice.is_empty() {
            reply.prepend_notice(&notice);
        }
        reply.scrub_content(&self.services.secrets);
        let raw_bytes = self.end.take_raw_bytes();
        let record = TurnRecord {
            id: id.to_string(),
            tool: self.services.secrets.scrub(&crate::text::clip(&tool, 100)).into(),
            is_error: reply.is_error,
            at: clock::now(),
            raw_bytes: raw_bytes.try_into().unwrap_or(u32::MAX),
            delivered_bytes: reply.text_size().try_into().unwrap_or(u32::MAX),
            steps,
        };
        self.services.metrics.record(&record);
        let (journal, session_id) = (&self.end.journal, Some(self.session.id.clone()));
        let (ref_id, console) = (
            journal.held_request(&record.id).map(|(stored, _)| stored.ref_id),
            journal.held_console(),
        );
        self.commit_turn(record, &mut reply, &notice).await;
        let _ = answer.send(Outcome { reply, session_id, ref_id, raw_bytes, console });
        // Lets the reply be written before the plugins get to work.
        tokio::task::yield_now().await;
        self.announce(&Event::ReplySent {}).await;
        if raw_bytes > LARGE_TURN_BYTES {
            memory::release_freed();
        }
        static AFTER_FIRST_TURN: Once = Once::new();
        AFTER_FIRST_TURN.call_once(memory::release_start_up_code);
        self.session.supervisor.end_spent_lease().await;
    }

    /// Brings the chain up to date with the pipeline, the browser and upstream's tools.
    async fn prepare(&mut self, notice: &mut String) -> Result<(Chain, Arc<Catalog>), String> {
        let pipeline = self.services.pipelines.ready().await?;
        if self.serving.as_ref().is_none_or(|serving| !Arc::ptr_eq(&serving.pipeline, &pipeline)) {
            self.activate(pipeline.clone()).await;
        }
        self.session.supervisor.end_spent_lease().await;
        if let Some((Replacement::Crash | Replacement::Idle, cause)) = self.report_loss().await
            && !self.services.can_restore(&pipeline)
        {
            super::connection::add_line(
                notice,
                &format!(
                    "Since the last call {cause}. It was started afresh, so its state is gone."
                ),
            );
        }
        if self.services.launcher.known_tools().is_none() {
            self.end.take_seat().await?;
        }
        let upstream_tools = self.session.supervisor.tools().await?;
        let serving = self.serving.as_mut().expect("it was activated above");
        let catalog =
            match serving.catalog.take().filter(|(known, _)| Arc::ptr_eq(known, &upstream_tools)) {
                Some((_, catalog)) => catalog,
                None => match self.end.confinement.get() {
                    Some(confinement) => confinement.catalog(&pipeline, &upstream_tools).await?,
                    None => tools::catalog(&pipeline, &upstream_tools).await?,
                },
            };
        serving.catalog = Some((upstream_tools, catalog.clone()));
        Ok((serving.chain.clone(), catalog))
    }

    async fn activate(&mut self, pipeline: Arc<Pipeline>) {
        let browser = SessionBrowser {
            end: self.end.clone(),
            fronts_browser: self.services.launcher.is_playwright(),
        };
        let surroundings =
            Surroundings { journal: self.end.journal.clone(), browser: Arc::new(browser) };
        let reason = std::mem::replace(&mut self.activation, Activation::Reloaded);
        let is_in_chain =
            |reader: &str| pipeline.plugins.iter().any(|plugin| *plugin.namespace() == *reader);
        self.session.supervisor.side_channel().keep_readers(is_in_chain);
        let chain = pipeline.chain(&surroundings, reason);
        chain.announce(&Event::Activated { reason }).await;
        self.serving = Some(Serving { pipeline, chain, catalog: None });
    }

    /// Tells the plugins if the browser's state is gone, so that none takes a blank browser for it.
    async fn report_loss(&self) -> Option<(Replacement, String)> {
        let chain = &self.serving.as_ref()?.chain;
        let (reason, cause) = self.session.supervisor.side_channel().take_loss()?;
        if reason == Replacement::Crash {
            tracing::warn!("session {}: {cause}", short(&self.session.id));
        }
        chain.announce(&Event::BrowserReplaced { reason, cause: cause.clone() }).await;
        Some((reason, cause))
    }

    /// A call that has timed out keeps the session until it ends, or until upstream is restarted.
    async fn run_to_end(&self, chain: &Chain, call: Call, turn: &Arc<Turn>) -> Reply {
        let settings = &self.services.settings;
        let after = async |token: &CancellationToken, grace: Duration| {
            token.cancelled().await;
            sleep(grace).await;
        };
        let mut running = std::pin::pin!(chain.run(call, turn.clone()));
        tokio::select! {
            biased;
            reply = &mut running => return reply,
            () = after(&turn.expired, settings.call_timeout.min(LONGEST_OVERTIME)) => {}
            () = after(&self.session.stopping, settings.upstream.shutdown_timeout / 2) => turn.expired.cancel(),
        }
        let cause = "a call never finished, so upstream was stopped";
        tokio::join!(running, self.session.supervisor.stop(Replacement::Crash, cause)).0
    }

    /// A `ref_id` is committed before the client sees it, or else the reply says that it was not.
    async fn commit_turn(&self, record: TurnRecord, reply: &mut Reply, notice: &str) {
        let committed = self.end.journal.commit(Some((record, reply.text()))).await;
        let warning = match (committed, self.services.history_notice()) {
            (Err(error), _) => {
                tracing::error!("a turn was not stored: {error:#}");
                format!("History is off for this call, so its ref_id cannot be used: {error}.")
            }
            (Ok(()), Some(off)) if !notice.contains(&off) => off,
            (Ok(()), _) => return,
        };
        reply.prepend_notice(&warning);
    }

    async fn announce(&self, event: &Event) {
        if let Some(serving) = &self.serving {
            serving.chain.announce(event).await;
        }
        if let Err(error) = self.end.journal.commit(None).await {
            tracing::error!(
                "what the plugins wrote on `{}` was not stored: {error:#}",
                event.name()
            );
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
