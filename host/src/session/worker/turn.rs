//! One call, from the front of the queue to its stored reply.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{Serving, Worker};
use crate::chain::{Activation, Call, Catalog, Chain, Event, Replacement, Reply, Turn};
use crate::pipeline::Pipeline;
use crate::platform::memory;
use crate::plugin::Surroundings;
use crate::session::endpoint::SessionBrowser;
use crate::session::handle::CallJob;
use crate::session::progress::{CallProgress, Cause, Stage};
use crate::session::{ask_person, short, tools};
use crate::store::TurnRecord;
use crate::text;

/// How long a call that has timed out may go on, at most, before upstream is restarted to end it.
const LONGEST_OVERTIME: Duration = Duration::from_secs(10);

/// After a turn that handled this much, memory is worth giving back.
const LARGE_TURN_BYTES: usize = 200_000;

impl Worker {
    pub(super) async fn take_turn(&mut self, job: CallJob) {
        let CallJob { progress, deadline, client, progress_token, answer } = job;
        if self.session.stopping.is_cancelled() {
            progress.give_up(Cause::SessionEnded);
        }
        if let Err(given_up) = progress.begin() {
            let record = TurnRecord::new(&progress.call, &given_up.reply, self.session.secrets());
            self.services.metrics.record(&record);
            given_up.storing.finished().await;
            return;
        }
        if client.is_some() {
            self.session.supervisor.set_client(client);
        }
        let (mut call, mut notice) = (progress.call.clone(), progress.notice.clone());
        let (mut reply, steps) = match self.prepare(&progress, &mut notice).await {
            Ok((chain, catalog)) => {
                self.withdraw_wish(&call);
                if let Some(news) = self.news_of_person(&call) {
                    text::add_line(&mut notice, &news);
                }
                let mut turn = Turn::new(self.end.clone(), catalog);
                (turn.cancelled, turn.expired, turn.progress_token) =
                    (progress.cancelled.clone(), progress.expired.clone(), progress_token);
                (turn.call_id, turn.deadline) = (Some(call.id.to_string()), Some(deadline));
                call.hints.insert("deadline".into(), deadline.to_string().into());
                if !notice.is_empty() {
                    call.hints.insert("notice".into(), notice.as_str().into());
                }
                let turn = Arc::new(turn);
                progress.advance(Stage::InChain(turn.clone()));
                let running = self.run_or_show(&chain, call, &turn);
                (self.end.oversight.during(&turn, running).await, turn.take_report())
            }
            Err(reason) => (Reply::error(reason), Vec::new()),
        };
        let secrets = self.session.secrets();
        reply.scrub_content(secrets);
        if !notice.is_empty() {
            reply.prepend_notice(&secrets.only_configured().scrub(&notice));
        }
        let outcome = self.conclude(&progress, reply, steps, &notice).await;
        let raw_bytes = outcome.raw_bytes;
        self.end.live.revise();
        self.show_running(None);
        let _ = answer.send(outcome);
        // Lets the reply be written before the plugins get to work.
        tokio::task::yield_now().await;
        self.announce(&Event::ReplySent {}).await;
        if raw_bytes > LARGE_TURN_BYTES {
            release_memory();
        }
        self.session.supervisor.end_spent_lease().await;
    }

    /// Brings the chain up to date with the pipeline, the browser and upstream's tools.
    async fn prepare(
        &mut self,
        progress: &CallProgress,
        notice: &mut String,
    ) -> Result<(Chain, Arc<Catalog>), String> {
        let may_run = self.end.holding.is_working()
            || ask_person::is_called_by(&progress.call) && self.end.wait_for_person().await;
        if !may_run {
            return Err(format!("This call did not run. {}", ask_person::TAKEN));
        }
        let pipeline = self.services.pipelines.ready().await?;
        self.move_to(&pipeline).await;
        self.session.supervisor.end_spent_lease().await;
        if let Some((Replacement::Crash | Replacement::Idle | Replacement::Rules, cause)) =
            self.report_loss().await
            && !self.services.can_restore(&pipeline)
        {
            text::add_line(
                notice,
                &format!(
                    "Since the last call {cause}. It was started afresh, so its state is gone."
                ),
            );
        }
        progress.advance(Stage::StartingUpstream);
        if self.services.launcher.known_tools().is_none() {
            self.end.take_seat().await?;
        }
        let upstream_tools = self.session.supervisor.tools().await?;
        progress.advance(Stage::LoadingPlugins);
        let serving = self.serving.as_mut().expect("it was activated above");
        let catalog =
            match serving.catalog.take().filter(|(known, _)| Arc::ptr_eq(known, &upstream_tools)) {
                Some((_, catalog)) => catalog,
                None => match self.end.confinement.get() {
                    Some(confinement) => confinement.catalog(&pipeline, &upstream_tools).await?,
                    None => {
                        let fronts_browser = self.services.launcher.is_playwright();
                        tools::catalog(&pipeline, &upstream_tools, fronts_browser).await?
                    }
                },
            };
        serving.catalog = Some((upstream_tools, catalog.clone()));
        Ok((serving.chain.clone(), catalog))
    }

    /// A page goes on sending between calls, so new rules do not wait for the next.
    pub(super) async fn follow_network_rules(&mut self) {
        if let Ok(pipeline) = self.services.pipelines.ready().await
            && pipeline.may_set_network_rules()
        {
            self.move_to(&pipeline).await;
        }
    }

    async fn move_to(&mut self, pipeline: &Arc<Pipeline>) {
        if self.serving.as_ref().is_none_or(|serving| !Arc::ptr_eq(&serving.pipeline, pipeline)) {
            self.activate(pipeline.clone()).await;
        }
        if self.session.supervisor.side_channel().is_unguarded() {
            let cause = "the browser was stopped, to start again under network rules";
            self.session.take_back().await;
            self.end.holding.begin_work();
            self.stop_browser(Replacement::Rules, cause).await;
        }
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
        self.end.activity.announce(&chain, &Event::Activated { reason }).await;
        // Only now, so that no moment is without the rules of a plugin that has a new id.
        self.end.network.keep_owners(is_in_chain);
        self.session.secrets().keep_patterns(is_in_chain);
        self.serving = Some(Serving { pipeline, chain, catalog: None });
    }

    /// Tells the plugins if the browser's state is gone, so that none takes a blank browser for it.
    async fn report_loss(&self) -> Option<(Replacement, String)> {
        let chain = &self.serving.as_ref()?.chain;
        let (reason, cause) = self.session.supervisor.side_channel().take_loss()?;
        if reason == Replacement::Crash {
            tracing::warn!("session {}: {cause}", short(&self.session.id));
        }
        self.end
            .activity
            .announce(chain, &Event::BrowserReplaced { reason, cause: cause.clone() })
            .await;
        Some((reason, cause))
    }

    /// A call that has timed out keeps the session until it ends, or until upstream is restarted.
    pub(super) async fn run_to_end(&self, chain: &Chain, call: Call, turn: &Arc<Turn>) -> Reply {
        let settings = &self.services.settings;
        let after = async |token: &CancellationToken, grace: Duration| {
            token.cancelled().await;
            sleep(grace).await;
        };
        let overtime = async {
            turn.expired.cancelled().await;
            // A restore that waits for a cold start has not hung, and gets its time once that is over.
            match self.session.supervisor.outwait_provider().await {
                true => sleep(settings.call_timeout).await,
                false => sleep(settings.call_timeout.min(LONGEST_OVERTIME)).await,
            }
        };
        let mut running = std::pin::pin!(chain.run(call, turn.clone()));
        tokio::select! {
            biased;
            reply = &mut running => return reply,
            () = overtime => {}
            () = after(&self.session.stopping, settings.upstream.shutdown_timeout / 2) => turn.expired.cancel(),
        }
        let cause = "a call never finished, so upstream was stopped";
        tokio::join!(running, self.session.supervisor.stop(Replacement::Crash, cause)).0
    }
}

/// Now, and again in a second. Pages that are given back must be faulted in again, which would slow
/// every plugin if it were done after each of a run of large calls.
fn release_memory() {
    static IS_DUE: AtomicBool = AtomicBool::new(false);
    if !IS_DUE.swap(true, Ordering::SeqCst) {
        memory::release_freed();
        tokio::spawn(async {
            tokio::time::sleep(Duration::from_secs(1)).await;
            IS_DUE.store(false, Ordering::SeqCst);
            memory::release_freed();
        });
    }
}
