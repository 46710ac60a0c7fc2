//! One task's life. Each thing that it takes is given back in the function that took it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use serde_json::Value;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use url::Url;

use super::Agent;
use super::browser_cli::BrowserCli;
use super::conversation::Conversation;
use super::policy::Policy;
use super::responses::{CDP_LABEL, Ending, LIVE_VIEW_LABEL, Request, Writer};
use crate::session::short;
use crate::upstream::{Attachment, HostedBrowser};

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
        let ending = match self.with_browser(&mut writer).await {
            Ok(()) => Ending::Completed,
            Err(Ending::Failed(reason)) => {
                tracing::warn!("a task failed: {reason}");
                Ending::Failed(self.agent.sessions.services.secrets.scrub(&reason).into())
            }
            Err(ending) => ending,
        };
        writer.end(ending);
    }

    async fn with_browser(&self, writer: &mut Writer) -> Result<(), Ending> {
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
        let browser = Arc::new(self.agent.hosting.start().await?);
        let outcome = self.with_session(&browser, writer).await;
        browser.end().await;
        outcome
    }

    async fn with_session(
        &self,
        browser: &Arc<HostedBrowser>,
        writer: &mut Writer,
    ) -> Result<(), Ending> {
        let Self { agent, base, .. } = self;
        let sessions = &agent.sessions;
        let opening = agent.relay.open(browser.clone())?;
        let public_url = browser.own_url().await.unwrap_or_else(|| opening.url(base));
        let cdp_url = opening.url(&format!("http://{}/", agent.inner_address));
        let cli = agent.cli.as_ref().map(|program| BrowserCli::new(program, &cdp_url));
        let policy = Arc::new(Policy { cli: cli.transpose()? });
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
            outcome = AssertUnwindSafe(conversation.run(&self.request)).catch_unwind() => {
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

    async fn interrupted(&self) -> Ending {
        let (reason, message) = tokio::select! {
            () = self.agent.stopping.cancelled() => ("shutdown", "Stopped: the agent is shutting down."),
            () = self.client.closed() => ("client_gone", "Stopped: the client has gone."),
        };
        Ending::Incomplete { reason, message: message.into() }
    }
}
