//! One client's view of the sessions: which is current, and what it has been told.

mod routing;
mod session_tools;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use self::routing::Routed;
use super::pending::Pending;
use super::{Outcome, Session, Sessions, tools};
use crate::chain::{Call, Catalog, JsonObject, Numbers, Reply};
use crate::pipeline::{Origin, Pipeline};
use crate::plugin::ToolPolicy;
use crate::store::{Journal, SessionRecord};
use crate::text::{self, add_line};
use crate::upstream::Client;

#[derive(Clone, Default)]
pub struct CallOptions {
    pub client: Option<Arc<dyn Client>>,
    /// Who calls, for the audit trail.
    pub caller: Option<Arc<str>>,
    pub progress_token: Option<Value>,
    pub cancelled: CancellationToken,
    /// In place of `MCP_TIMEOUT_SECONDS`.
    pub timeout: Option<Duration>,
    /// In place of the current session and of any `session_id`.
    pub session: Option<Arc<Session>>,
    /// The names of hints to set on the call.
    pub hints: &'static [&'static str],
}

pub struct Connection {
    pub sessions: Arc<Sessions>,
    state: Mutex<State>,
    numbers: Arc<Numbers>,
}

#[derive(Default)]
struct State {
    current: Option<Arc<Session>>,
    /// Whether the current session was made ahead of need, and nothing has run in it.
    is_draft: bool,
    told_of_pipeline: Option<Arc<str>>,
    told_of_database: bool,
    has_called: bool,
}

impl Connection {
    pub fn new(sessions: Arc<Sessions>) -> Self {
        Self::with_numbers(sessions, Arc::default())
    }

    /// For a client whose sessions must not use the same numbers as another's.
    pub fn with_numbers(sessions: Arc<Sessions>, numbers: Arc<Numbers>) -> Self {
        Self { sessions, state: Mutex::default(), numbers }
    }

    pub fn current(&self) -> Option<Arc<Session>> {
        self.state.lock().current.clone().filter(|session| !session.stopping.is_cancelled())
    }

    /// The current session, which is made if there is none.
    pub fn session(&self) -> Result<Arc<Session>> {
        let mut state = self.state.lock();
        if let Some(session) =
            state.current.clone().filter(|session| !session.stopping.is_cancelled())
        {
            return Ok(session);
        }
        let session = self.sessions.draft()?;
        state.is_draft = true;
        Ok(state.current.insert(session).clone())
    }

    /// Starts upstream now, so that the first call does not have to wait for it.
    pub fn warm_up(&self, client: Arc<dyn Client>) -> Result<Arc<Session>> {
        let session = self.session()?;
        session.supervisor.set_client(Some(client));
        self.sessions.warm_up(&session);
        Ok(session)
    }

    /// Lets go of a session that was made ahead of need and never used.
    pub async fn drop_draft(&self) {
        let draft = {
            let state = &mut *self.state.lock();
            state.current.take_if(|_| std::mem::take(&mut state.is_draft))
        };
        if let Some(draft) = draft {
            self.sessions.release(&draft).await;
        }
    }

    /// The client's tool list. While the pipeline is broken it is that of an empty chain.
    pub async fn tools(&self) -> Result<Vec<Value>, String> {
        let (mut listed, policy) = (tools::with_session_id(&*self.catalog().await?), self.policy());
        listed.retain(|tool| policy.permits(tool["name"].as_str().unwrap_or_default()));
        Ok(listed)
    }

    /// The user's own, which no pipeline can lift.
    fn policy(&self) -> ToolPolicy {
        let settings = &self.sessions.services.settings;
        ToolPolicy::new(settings.allow_tools.clone(), settings.hide_tools.clone())
    }

    async fn catalog(&self) -> Result<Arc<Catalog>, String> {
        let services = &self.sessions.services;
        let upstream = match (self.current(), services.launcher.known_tools()) {
            (None, Some(known)) => known,
            (Some(session), Some(_)) => session.supervisor.tools().await?,
            (_, None) => {
                self.session().map_err(|error| error.to_string())?.upstream().await?.tools().await?
            }
        };
        let fronts_browser = services.launcher.is_playwright();
        if let Ok(pipeline) = services.pipelines.in_force().await.pipeline {
            match tools::catalog(&pipeline, &upstream, fronts_browser).await {
                Err(_) if pipeline.validate().await.is_err() => {}
                listed => return listed,
            }
        }
        tools::catalog(&Pipeline::new(Origin::Embedded, Vec::new()), &upstream, fronts_browser)
            .await
    }

    /// Runs one call.
    pub async fn call(&self, tool: &str, arguments: JsonObject, options: CallOptions) -> Outcome {
        self.submit(tool, arguments, options).await.outcome().await
    }

    /// Gives a call its place in its session's queue. Calls run in the order that this returns.
    pub async fn submit(&self, tool: &str, arguments: JsonObject, options: CallOptions) -> Pending {
        let mut notice = self.news().await;
        let services = &self.sessions.services;
        let timeout = options.timeout.unwrap_or(services.settings.call_timeout);
        let as_given =
            Call { caller: options.caller.clone(), ..Call::new(tool, arguments.clone()) };
        let policy = self.policy();
        let lacks_required = services.pipelines.in_force().await.lacks_required;
        let routed = match options.session.clone() {
            _ if lacks_required && let Err(reason) = services.pipelines.ready().await => {
                Err(anyhow::Error::msg(reason))
            }
            _ if policy.restricts() && !policy.permits(tool) => Err(anyhow::anyhow!(
                "The tool {:?} is turned off here, by PWPROXY_ALLOW_TOOLS or PWPROXY_HIDE_TOOLS.",
                text::clip(tool, 100)
            )),
            Some(session) => Ok(Routed::Queue(session, as_given.clone())),
            // A session tool may wait for a busy session, and later calls wait for it.
            None => tokio::time::timeout(timeout, self.route(tool, arguments, &mut notice))
                .await
                .unwrap_or_else(|_| Err(routing::timed_out(tool, timeout))),
        };
        let (mut reply, session) = match routed {
            Ok(Routed::Queue(session, mut call)) => {
                policy.impose(&mut call);
                (call.numbers, call.caller) = (Some(self.numbers.clone()), options.caller.clone());
                *session.numbers.lock() = self.numbers.clone();
                call.hints.extend(options.hints.iter().map(|name| (name.to_string(), "1".into())));
                match session.submit(services.clone(), call, notice.clone(), options, timeout) {
                    Ok(queued) => return Pending::Queued(queued),
                    Err(reason) => (Reply::error(reason), Some(session)),
                }
            }
            Ok(Routed::Answered(text)) => (Reply::new(&text), None),
            Err(error) => (Reply::error(format!("{error:#}")), self.current_if_used()),
        };
        reply.prepend_text(&notice);
        reply.scrub_content(&services.secrets.only_configured());
        if !reply.is_error {
            services.record_only(&as_given, &reply).await;
            return Pending::Answered(reply);
        }
        // It may have been meant for any session, so the secrets of all are masked in it.
        let (store, secrets) = (services.directory.store.clone(), services.secrets.clone());
        let record =
            session.as_ref().map_or_else(SessionRecord::none, |it| it.end.journal.session());
        let storing = services.store_aside(Journal::new(store, secrets, record), as_given, &reply);
        session.inspect(|session| session.end.revise_after(&storing));
        Pending::Refused(reply, storing)
    }

    fn current_if_used(&self) -> Option<Arc<Session>> {
        self.current().filter(|_| !self.state.lock().is_draft)
    }

    /// What the user has to know and has not been told.
    async fn news(&self) -> String {
        let services = &self.sessions.services;
        let (about_pipeline, mut notice) =
            (services.pipelines.in_force().await.notice, String::new());
        let state = &mut *self.state.lock();
        if let Some(news) = about_pipeline.filter(|news| {
            state.told_of_pipeline.as_ref().is_none_or(|told| !Arc::ptr_eq(told, news))
        }) {
            add_line(&mut notice, state.told_of_pipeline.insert(news));
        }
        if let Some(aside) =
            services.directory.store.health().set_aside.filter(|_| !state.told_of_database)
        {
            add_line(
                &mut notice,
                &format!(
                    "pwproxy's database was damaged. It was set aside as {}, and history starts anew.",
                    aside.display()
                ),
            );
            state.told_of_database = true;
        }
        services.history_notice().iter().for_each(|off| add_line(&mut notice, off));
        notice
    }

    fn make_current(&self, session: Arc<Session>) {
        let state = &mut *self.state.lock();
        let previous = state.current.replace(session.clone());
        if let Some(draft) = previous.filter(|previous| state.is_draft && previous.id != session.id)
        {
            self.sessions.release_later(draft);
        }
        state.is_draft = false;
    }
}

impl Drop for Connection {
    /// A session that was used outlives its client.
    fn drop(&mut self) {
        let State { current, is_draft, .. } = std::mem::take(self.state.get_mut());
        if let Some(session) = current {
            session.supervisor.set_client(None);
            if is_draft {
                self.sessions.release_later(session);
            }
        }
    }
}
