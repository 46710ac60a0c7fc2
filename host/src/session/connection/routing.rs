//! Where a call goes: to one of the host's own tools, or into a session's queue.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result, anyhow};

use super::Connection;
use crate::chain::{Call, JsonObject};
use crate::session::progress::Cause;
use crate::session::tools::{self, SESSION_ID, text_argument};
use crate::session::{Session, short};
use crate::text::add_line;

pub(super) enum Routed {
    Queue(Arc<Session>, Call),
    Answered(String),
}

pub(super) fn timed_out(tool: &str, timeout: Duration) -> Error {
    let how_far = match tool {
        tools::CREATE | tools::RESUME => {
            "it waited for a session to end a call or to start. It may be partly done, so call \
             list_sessions before repeating it"
        }
        _ => "pwproxy looked up its sessions, so it did not run",
    };
    anyhow!("{} while {how_far}.", Cause::Timeout(timeout).describe())
}

impl Connection {
    pub(super) async fn route(
        &self,
        tool: &str,
        mut arguments: JsonObject,
        notice: &mut String,
    ) -> Result<Routed> {
        let is_first =
            tool != tools::LIST && !std::mem::replace(&mut self.state.lock().has_called, true);
        // One that a plugin has hidden goes down the chain, to be refused there.
        if tools::NAMES.contains(&tool)
            && self
                .catalog()
                .await
                .ok()
                .is_none_or(|listed| tools::find(listed.at(0), tool).is_some())
        {
            tools::check_arguments(tool, &arguments)?;
            return match tool {
                tools::CREATE => self.create(&arguments).await,
                tools::RESUME => self.resume(&arguments, notice).await,
                _ => self.list(&arguments).await,
            };
        }
        let launcher = &self.sessions.services.launcher;
        let is_upstreams = arguments.contains_key(SESSION_ID)
            && !launcher.is_playwright()
            && launcher.known_tools().is_some_and(|known| tools::has_own_session_id(&known, tool));
        let named = if is_upstreams { None } else { text_argument(&arguments, SESSION_ID)? };
        if !is_upstreams {
            arguments.shift_remove(SESSION_ID);
        }
        if named.is_none() && is_first && self.sessions.services.settings.sessions.auto_rehydrate {
            self.rehydrate(notice).await?;
        }
        let current = self.state.lock().current.clone();
        if let Some(ended) =
            current.filter(|session| named.is_none() && session.stopping.is_cancelled())
        {
            let id = short(&ended.id);
            add_line(
                notice,
                &format!(
                    "The session {id} has ended, so this is a new, blank one. resume_session may bring it back."
                ),
            );
        }
        let session = match named {
            Some(id) => self.sessions.get(&id).await?,
            None => self.session()?,
        };
        let state = &mut *self.state.lock();
        state.is_draft &= state.current.as_ref().is_none_or(|current| current.id != session.id);
        Ok(Routed::Queue(session, Call::new(tool, arguments)))
    }
}
