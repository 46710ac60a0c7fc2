//! The limited places for a running upstream, and who gives one up.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OwnedSemaphorePermit;

use super::handle::Job;
use super::holder::Holder;
use super::{Session, Sessions};
use crate::upstream::Supervisor;

impl Session {
    /// Its upstream, once there is a place for that to run.
    pub async fn upstream(&self) -> Result<&Arc<Supervisor>, String> {
        self.end.take_seat().await.map(|()| &self.supervisor)
    }
}

impl Sessions {
    /// How many have an upstream running.
    pub fn live_count(&self) -> usize {
        self.services.settings.sessions.max_live - self.seats.available_permits()
    }

    /// Starts a session's upstream ahead of its first call, if there is room.
    pub fn warm_up(&self, session: &Session) {
        if !self.services.launcher.has_remote_sessions()
            && session.end.take_seat_if_free(&self.seats)
        {
            session.supervisor.start();
            let (pipelines, supervisor) =
                (self.services.pipelines.clone(), session.supervisor.clone());
            tokio::spawn(async move {
                if pipelines.in_force().await.pipeline.is_ok_and(|it| it.may_set_network_rules()) {
                    supervisor.side_channel().network.expect_rules();
                }
            });
        }
    }

    /// Waits for a place to run an upstream, and has the longest idle session give up its own.
    pub(super) async fn free_seat(&self) -> Result<OwnedSemaphorePermit, String> {
        let mut asked: Option<Arc<Session>> = None;
        loop {
            if let Ok(seat) = self.seats.clone().try_acquire_owned() {
                return Ok(seat);
            }
            if !self.services.may_hibernate(&*self.services.pipelines.ready().await?) {
                let most = self.services.settings.sessions.max_live;
                return Err(format!(
                    "{most} sessions are running, which is the limit (PWPROXY_MAX_LIVE_SESSIONS). Use one of them."
                ));
            }
            let will_leave = |session: &Arc<Session>| {
                session.end.is_seated() && session.end.holding.holder() == Holder::Agent
            };
            if !asked.as_ref().is_some_and(will_leave) {
                let owned = self.owned.lock();
                let idle =
                    owned.values().filter(|session| session.end.is_seated() && session.is_idle());
                let longest_idle = idle.min_by_key(|session| *session.last_used.lock());
                asked = longest_idle
                    .filter(|session| session.jobs.send(Job::Hibernate).is_ok())
                    .cloned();
            }
            if let Ok(Ok(seat)) =
                tokio::time::timeout(Duration::from_millis(250), self.seats.clone().acquire_owned())
                    .await
            {
                return Ok(seat);
            }
        }
    }
}
