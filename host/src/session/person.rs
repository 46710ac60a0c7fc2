//! A person takes a session's browser over, uses it, and hands it back.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::handle::Job;
use super::holder::Holder;
use super::input::Input;
use super::pending::Pending;
use super::progress::Cause;
use super::{CallOptions, Services, Session};
use crate::chain::{BrowserFailure, Call, JsonObject};
use crate::refusal::Refusal;
use crate::secrets::SHORTEST_MASKED;

/// How long the call in flight may go on before it is cancelled.
const CALL_GRACE: Duration = Duration::from_secs(3);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// How long the browser stays with a person whose page has gone. A reload takes less.
const LONGEST_ABSENCE: Duration = Duration::from_secs(30);
const CHECK: Duration = Duration::from_millis(250);
const CHECKPOINT_PATIENCE: Duration = Duration::from_secs(5);

const HANDED_BACK: &str = "A person used the browser, and has handed it back.";
const LEFT: &str = "A person used the browser, and left without handing it back.";
const LOST: &str = "A person used the browser, until it closed.";

impl Session {
    /// Returns once the person's input will be taken. It goes on even if nobody waits for it.
    pub async fn take_over(self: &Arc<Self>, services: &Arc<Services>) -> Result<()> {
        let (session, services) = (self.clone(), services.clone());
        tokio::spawn(async move { session.switch_to_person(services).await }).await?
    }

    async fn switch_to_person(self: Arc<Self>, services: Arc<Services>) -> Result<()> {
        let holding = &self.end.holding;
        let _switching = holding.switching.lock().await;
        ensure!(
            services.launcher.is_playwright(),
            Refusal::Conflict("This session's server is not a browser.".into())
        );
        if holding.holder() == Holder::Person {
            return Ok(());
        }
        self.wake(&services).await?;
        holding.set_holder(Holder::Neither);
        let taken = async {
            self.outlast_call().await?;
            self.command("take-over", json!({})).await
        };
        if let Err(error) = taken.await {
            holding.set_holder(Holder::Agent);
            return Err(error);
        }
        holding.set_holder(Holder::Person);
        let patience = LONGEST_ABSENCE.min(services.settings.sessions.idle_timeout);
        tokio::spawn(self.clone().end_if_abandoned(patience));
        Ok(())
    }

    /// A look has the chain restore a browser that has hibernated or died.
    async fn wake(&self, services: &Arc<Services>) -> Result<()> {
        if self.supervisor.side_channel().is_usable() {
            return Ok(());
        }
        let (look, limit) =
            (Call::new("browser_snapshot", JsonObject::new()), services.settings.call_timeout);
        let queued = self
            .submit(services.clone(), look, String::new(), CallOptions::default(), limit)
            .map_err(Refusal::Conflict)?;
        let reply = Pending::Queued(queued).outcome().await.reply;
        ensure!(
            self.supervisor.side_channel().is_usable(),
            Refusal::Conflict(format!("The browser did not start. {}", reply.text()))
        );
        Ok(())
    }

    async fn outlast_call(&self) -> Result<()> {
        let holding = &self.end.holding;
        if timeout(CALL_GRACE, holding.work_ended()).await.is_ok() {
            return Ok(());
        }
        if let Some(running) = self.end.activity.running() {
            running.progress.give_up(Cause::TakenOver);
            running.progress.cancelled.cancel();
        }
        let busy = "The session is still busy with its last call. Try again in a moment.";
        Ok(timeout(LONGEST_WAIT, holding.work_ended())
            .await
            .map_err(|_| Refusal::Conflict(busy.into()))?)
    }

    async fn end_if_abandoned(self: Arc<Self>, patience: Duration) {
        let holding = &self.end.holding;
        let (stay, mut seen) = (holding.stays(), Instant::now());
        while holding.holder() == Holder::Person && holding.stays() == stay {
            if holding.is_attended() {
                seen = Instant::now();
            }
            if !self.supervisor.side_channel().is_usable() {
                self.switch_to_agent(LOST).await;
            } else if seen.elapsed() > patience && self.switch_to_agent(LEFT).await {
                self.checkpoint().await;
            }
            sleep(CHECK).await;
        }
    }

    pub async fn input(&self, input: Input) -> Result<()> {
        input.check().map_err(Refusal::Invalid)?;
        if self.end.holding.holder() != Holder::Person {
            bail!(Refusal::Conflict("The agent has the browser. Take over first.".into()));
        }
        self.end.holding.note_input();
        self.command("input", json!(input)).await.map(drop)
    }

    /// Does nothing if the agent has the browser.
    pub async fn hand_back(self: &Arc<Self>) -> Result<()> {
        let session = self.clone();
        let handed_back = tokio::spawn(async move {
            if session.switch_to_agent(HANDED_BACK).await {
                session.checkpoint().await;
            }
        });
        Ok(handed_back.await?)
    }

    /// For a browser that must stop, so that its last checkpoint has what the person did.
    pub(super) async fn take_back(&self) {
        if self.end.holding.holder() == Holder::Person {
            self.switch_to_agent(LOST).await;
        }
    }

    /// Returns whether a person had it. No plugin reads the page before what they typed is concealed.
    async fn switch_to_agent(&self, news: &'static str) -> bool {
        let holding = &self.end.holding;
        let _switching = holding.switching.lock().await;
        if holding.holder() != Holder::Person {
            return false;
        }
        let typed = self.command("hand-back", json!({})).await.unwrap_or_default();
        for text in serde_json::from_str::<Vec<String>>(&typed).unwrap_or_default() {
            // The others are masked in their fields.
            if text.len() >= SHORTEST_MASKED {
                let _ = self.secrets().conceal_found(&text);
            }
        }
        *self.last_used.lock() = Instant::now();
        holding.give_back(news);
        true
    }

    async fn checkpoint(&self) {
        let _ = timeout(CHECKPOINT_PATIENCE, self.ask(Job::Checkpoint)).await;
    }

    async fn command(&self, operation: &str, arguments: Value) -> Result<String> {
        let answer = self.supervisor.side_channel().command(operation, arguments).await;
        answer.map_err(|failure| match failure {
            BrowserFailure::Absent => {
                Refusal::Conflict("The browser has no open tab.".into()).into()
            }
            BrowserFailure::Failed(reason) => anyhow!(reason),
        })
    }
}
