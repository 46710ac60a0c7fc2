//! What the host's session tools do.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::{Connection, Routed};
use crate::chain::{Call, JsonObject};
use crate::refusal::Refusal;
use crate::session::tools::{self, SESSION_ID, text_argument};
use crate::session::{Session, SessionState, short};
use crate::text::{self, add_line};

impl Connection {
    pub(super) async fn create(&self, arguments: &JsonObject) -> Result<Routed> {
        let session = self.create_session(arguments).await?;
        Ok(Routed::Answered(format!("{SESSION_ID}: {}", short(&session.id))))
    }

    /// Takes the arguments of `create_new_session`.
    pub async fn create_session(&self, arguments: &JsonObject) -> Result<Arc<Session>> {
        let invalid = |error: anyhow::Error| Refusal::Invalid(error.to_string());
        tools::check_arguments(tools::CREATE, arguments).map_err(invalid)?;
        let profile = self.profile(arguments).map_err(invalid)?;
        let session = match text_argument(arguments, "from").map_err(invalid)? {
            Some(source) => {
                self.drop_draft().await;
                self.sessions.fork(&source).await?
            }
            None if self.state.lock().is_draft => self.session()?,
            None => self.sessions.draft()?,
        };
        if let Err(error) = self.sessions.announce(&session, profile).await {
            self.sessions.release(&session).await;
            return Err(invalid(error).into());
        }
        self.make_current(session.clone());
        Ok(session)
    }

    pub(super) async fn resume(
        &self,
        arguments: &JsonObject,
        notice: &mut String,
    ) -> Result<Routed> {
        let given = text_argument(arguments, SESSION_ID)?
            .context("resume_session needs a session_id; list_sessions has them.")?;
        let profile = self.profile(arguments)?;
        let (session, state, age) = self.take_over(&given).await?;
        if profile.is_some() {
            self.sessions.announce(&session, profile).await?;
        }
        let mut text = format!("{SESSION_ID}: {}", short(&session.id));
        if let (SessionState::Stale, Some(age)) = (state, age) {
            add_line(
                &mut text,
                &format!(
                    "Its checkpoint is {} old, so its logins may have expired.",
                    text::age(age)
                ),
            );
        }
        if age.is_none() || !self.sessions.services.launcher.is_playwright() {
            return Ok(Routed::Answered(text));
        }
        // A look makes the chain restore the browser, and shows the agent where it is.
        add_line(notice, &text);
        Ok(Routed::Queue(session, Call::new("browser_snapshot", JsonObject::new())))
    }

    /// Resumes a session and makes it current. Also gives its state before, and its checkpoint's age.
    pub async fn take_over(
        &self,
        given: &str,
    ) -> Result<(Arc<Session>, SessionState, Option<u64>)> {
        // Stopping the draft's upstream takes a moment, which only a profile for one session has to wait for.
        if self.sessions.services.launcher.unshared_profile().is_some() {
            self.drop_draft().await;
        }
        let (session, info) = self.sessions.resume(given).await?;
        self.make_current(session.clone());
        Ok((session, info.state, info.snapshot_age_seconds))
    }

    pub(super) async fn rehydrate(&self, notice: &mut String) -> Result<()> {
        let services = &self.sessions.services;
        let workspace = services.settings.workspace.display().to_string();
        let recoverable = services.directory.list(Some(SessionState::Recoverable)).await?;
        let latest = recoverable.into_iter().find(|session| session.workspace == workspace);
        // Another proxy that starts at the same time may get it first.
        if let Some(latest) = latest
            && self.take_over(&latest.session_id).await.is_ok()
        {
            add_line(
                notice,
                &format!(
                    "Resumed the latest session here.\n{SESSION_ID}: {}",
                    short(&latest.session_id)
                ),
            );
        }
        Ok(())
    }

    pub(super) async fn list(&self, arguments: &JsonObject) -> Result<Routed> {
        let state = text_argument(arguments, "state")?.map(|state| state.parse()).transpose()?;
        let sessions = self.sessions.services.directory.list(state).await?;
        Ok(Routed::Answered(tools::describe(
            &sessions,
            self.current().as_ref().map(|session| session.id.as_str()),
        )))
    }

    fn profile(&self, arguments: &JsonObject) -> Result<Option<crate::upstream::Profile>> {
        match tools::parse_profile(
            text_argument(arguments, "device")?,
            text_argument(arguments, "viewport")?,
        )? {
            Some(_) if !self.sessions.services.launcher.is_playwright() => {
                Err(anyhow!("Only a browser has a device or viewport."))
            }
            Some(profile) => {
                self.sessions.services.launcher.check(&profile).map(|()| Some(profile))
            }
            None => Ok(None),
        }
    }
}
