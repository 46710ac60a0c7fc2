//! Which entry each session is in.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::anyhow;
use parking_lot::Mutex;

use super::NoStart;
use super::group::{Address, Group, Phase, without_process};
use crate::upstream::Launcher;
use crate::upstream::process::{EXIT_REPORT_WAIT, Ending};
use crate::upstream::side_channel::TabIds;

#[derive(Default)]
pub struct Pool {
    groups: Mutex<Vec<Arc<Group>>>,
    /// The session that sees those tabs of a shared profile which no other has opened.
    first_session: Mutex<Option<String>>,
    claims: Mutex<HashMap<String, TabIds>>,
}

impl Pool {
    /// Succeeds if no other session has it. A session keeps it until it ends.
    pub fn take_first_place(&self, session_id: &str) -> bool {
        self.first_session.lock().get_or_insert_with(|| session_id.into()) == session_id
    }

    /// From now on, the tabs that this session has in a person's browser are kept for it.
    pub fn keep_tabs(&self, session_id: &str, tabs: TabIds) {
        self.claims.lock().insert(session_id.into(), tabs);
    }

    /// The session that opened each such tab, for an entry that finds them there.
    pub fn claims(&self) -> HashMap<String, String> {
        let mut sessions = HashMap::new();
        for (session, tabs) in &*self.claims.lock() {
            sessions.extend(tabs.lock().iter().map(|tab| (tab.clone(), session.clone())));
        }
        sessions
    }

    pub fn session_ended(&self, session_id: &str) {
        self.claims.lock().remove(session_id);
        self.first_session.lock().take_if(|first| first == session_id);
    }

    /// Stops every entry, and waits until they have gone.
    pub async fn shut_down(&self) {
        let groups = std::mem::take(&mut *self.groups.lock());
        groups.iter().for_each(|group| group.stop.cancel());
        futures::future::join_all(groups.iter().map(|group| group.ending())).await;
    }
}

/// A session's place in an entry.
pub struct Member {
    launcher: Arc<Launcher>,
    group: Arc<Group>,
}

impl Member {
    /// Fills the oldest entry first, so that later ones empty and end.
    pub fn join(launcher: &Arc<Launcher>, is_attached: bool) -> Self {
        let size = if is_attached { 1 } else { launcher.group_size() };
        let mut groups = launcher.pool.groups.lock();
        groups.retain(|group| !group.has_ended());
        let joined = groups.iter().find(|group| size > 1 && group.size > 1 && group.admit());
        let group = joined.cloned().unwrap_or_else(|| {
            groups.push_mut(Group::start(launcher.clone(), size, is_attached)).clone()
        });
        Self { launcher: launcher.clone(), group }
    }

    /// Whether no other session ever uses this entry, not even later.
    pub fn is_alone_for_good(&self) -> bool {
        self.group.size == 1
    }

    pub async fn address(&self) -> Result<Arc<Address>, NoStart> {
        let mut phase = self.group.phase.subscribe();
        loop {
            match &*phase.borrow_and_update() {
                Phase::Starting => {}
                Phase::Ready(address) => return Ok(address.clone()),
                Phase::Refused(reason) => return Err(anyhow!("{reason}").into()),
                Phase::Ended(ending) => return Err(NoStart::Died(ending.clone())),
            }
            let _ = phase.changed().await;
        }
    }

    pub async fn ending(&self) -> Ending {
        self.group.ending().await
    }

    /// If the entry ends with it, that is waited for.
    pub async fn leave(self) {
        let group = self.group.clone();
        drop(self);
        if group.size == 1 {
            group.ending().await;
        }
    }

    /// Leaves after its connection has failed, and tells how the entry ended, if it did.
    pub async fn leave_failed(self, is_stuck: bool) -> Ending {
        if is_stuck || self.is_alone_for_good() {
            self.group.members.send_replace(None);
            self.group.kill.cancel();
            return self.ending().await;
        }
        let ending = tokio::time::timeout(EXIT_REPORT_WAIT * 5, self.ending()).await;
        ending.unwrap_or_else(|_| without_process("its connection closed"))
    }
}

impl Drop for Member {
    /// One entry with room is kept for the next session. More would only hold memory.
    fn drop(&mut self) {
        let groups = self.launcher.pool.groups.lock();
        self.group.members.send_modify(|members| members.iter_mut().for_each(|count| *count -= 1));
        let takes_newcomers = |other: &Arc<Group>| {
            !Arc::ptr_eq(other, &self.group) && other.size > 1 && other.has_room()
        };
        if self.is_alone_for_good() || groups.iter().any(takes_newcomers) {
            self.group.stop_if_empty();
        }
    }
}
