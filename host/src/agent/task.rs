//! One task's life. Each thing that it takes is given back in the function that took it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures::FutureExt;
use serde_json::Value;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use url::Url;

use super::Agent;
use super::browser_cli::BrowserCli;
use super::conversation::Conversation;
use super::hosting::HostedBrowser;
use super::policy::Policy;
use super::responses::{CDP_LABEL, Ending, LIVE_VIEW_LABEL, Message, Request, Writer};
use crate::session::short;
use crate::upstream::Attachment;

/// How long a browser's start or a write to storage may go on once the agent is shutting down.
const LAST_WAIT: Duration = Duration::from_secs(5);

struct Task {
    agent: Arc<Agent>,
    request: Request,
    /// How the requester reaches this server. It ends in a slash.
    base: String,
    client: UnboundedSender<Value>,
}

/// The task runs apart from its request, so that no client can cut its cleanup short.
pub fn start(agent: &Arc<Agent>, request: Request, base: Url) -> UnboundedReceiver<Value> {
    let (client, events) = mpsc::unbounded_channel();
    let base = format!("{}/", base.as_str().trim_end_matches('/'));
    agent.tasks.spawn(Task { agent: agent.clone(), request, base, client }.run());
    events
}

impl Task {
    async fn run(self) {
        let mut writer = Writer::begin(self.client.clone(), &self.request, &self.agent.model.name);
        let secrets = &self.agent.sessions.services.secrets;
        let ending = match self.with_browser(&mut writer).await {
            Ok(()) => Ending::Completed,
            Err(Ending::Failed(reason)) => {
                tracing::warn!("a task failed: {reason}");
                Ending::Failed(secrets.scrub(&reason).into())
            }
            Err(ending) => ending,
        };
        writer.conclude(ending);
        if self.request.conversation.is_some() {
            let kept = self.agent.memory.keep(&self.request, writer.response());
            // The task has been done, and to call it failed would have it done again.
            if let Err(error) = self.unless_shut_down(kept).await.context("shutting down").flatten()
            {
                let warning = format!("This turn was not added to the conversation: {error:#}");
                tracing::warn!("{warning}");
                writer.say(&format!("\n\n{}", secrets.scrub(&warning)));
            }
        }
        writer.end();
    }

    async fn with_browser(&self, writer: &mut Writer<'_>) -> Result<(), Ending> {
        if let Some(ending) = self.interrupted().now_or_never() {
            return Err(ending);
        }
        let _place = self.agent.places.try_acquire().map_err(|_| Ending::Incomplete {
            reason: "max_requests",
            message: format!(
                "Not started: the limit of {} at once is reached (PWPROXY_MAX_REQUESTS). Try again later.",
                self.agent.limits.requests
            ),
        })?;
        let earlier = tokio::select! {
            ending = self.interrupted() => return Err(ending),
            earlier = self.agent.memory.recall(&self.request) => {
                earlier.context("The conversation cannot be read")?
            }
        };
        // A client that goes does not cut this short: a provider's session has to be had to be ended.
        let Some(browser) = self.unless_shut_down(self.agent.hosting.start()).await else {
            return Err(self.interrupted().await);
        };
        let browser = Arc::new(browser?);
        let outcome = self.with_session(&browser, earlier, writer).await;
        browser.end().await;
        outcome
    }

    async fn with_session(
        &self,
        browser: &Arc<HostedBrowser>,
        earlier: Vec<Message>,
        writer: &mut Writer<'_>,
    ) -> Result<(), Ending> {
        let Self { agent, base, .. } = self;
        let sessions = &agent.sessions;
        let opening = agent.relay.open(browser.clone())?;
        let public_url = browser.own_url().await.unwrap_or_else(|| opening.url(base));
        let cdp_url = opening.url(&format!("http://{}/", agent.inner_address));
        let cli = agent.cli.as_ref().map(|program| BrowserCli::new(program, &cdp_url));
        let policy = Arc::new(Policy::new(cli.transpose()?));
        // A CLI works in a browser's first context, so upstream has to as well.
        let is_isolated = agent.hosting.is_shared() && policy.cli.is_none();
        let session = sessions.confined(policy.clone(), Attachment { cdp_url, is_isolated })?;

        let live_view = agent.keys.link(base, &session.id);
        writer.say(&format!("{CDP_LABEL}{public_url}\n{LIVE_VIEW_LABEL}{live_view}\n\n"));
        // The links are sent before any more work is started.
        tokio::task::yield_now().await;
        let conversation = Conversation::new(agent, &session, &policy, writer);
        let outcome = tokio::select! {
            biased;
            ending = self.interrupted() => Err(ending),
            outcome = AssertUnwindSafe(conversation.run(earlier, &self.request)).catch_unwind() => {
                outcome.unwrap_or_else(|_| Err(Ending::Failed("The agent crashed.".into())))
            }
        };

        sessions.release(&session).await;
        if let Some(cli) = &policy.cli {
            cli.end().await;
        }
        // Its checkpoints hold the requester's logins, and nobody will resume it.
        if let Err(error) = sessions.close(&session.id).await {
            tracing::debug!("session {} was not closed: {error:#}", short(&session.id));
        }
        outcome
    }

    async fn unless_shut_down<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let too_late = self.agent.stopping.cancelled().then(|()| tokio::time::sleep(LAST_WAIT));
        tokio::select! {
            done = work => Some(done),
            () = too_late => None,
        }
    }

    async fn interrupted(&self) -> Ending {
        let (reason, message) = tokio::select! {
            () = self.agent.stopping.cancelled() => ("shutdown", "Stopped: the agent is shutting down."),
            () = self.client.closed() => ("client_gone", "Stopped: the client has gone."),
        };
        Ending::Incomplete { reason, message: message.into() }
    }
}
