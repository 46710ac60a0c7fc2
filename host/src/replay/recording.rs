//! The stored calls of a session, with what is known of how each was answered.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use crate::store::{HistoryFilter, Request, Store, TurnRecord};

/// Calls before the chosen ones are replayed too, unreported, so that plugins know what they knew.
const MOST_EARLIER_CALLS: u32 = 200;

pub struct Recording {
    pub session_id: String,
    /// Oldest first. The steps of a batch come before the batch.
    pub calls: Vec<Recorded>,
}

pub struct Recorded {
    pub request: Request,
    /// The client's call that it is, or is a step of.
    pub turn: Arc<TurnRecord>,
    pub is_reported: bool,
}

/// The newest `limit` calls, by session.
pub async fn read(store: &Store, session_id: Option<String>, limit: u32) -> Result<Vec<Recording>> {
    let mut by_session = BTreeMap::<_, Vec<_>>::new();
    let replayable = HistoryFilter { only_through_chain: true, ..Default::default() };
    for request in store.requests(HistoryFilter { session_id, limit, ..replayable.clone() }).await?
    {
        by_session.entry(request.session_id.clone()).or_default().push(request);
    }
    let mut recordings = Vec::new();
    for (session_id, chosen) in by_session {
        let earlier = store.requests(HistoryFilter {
            session_id: Some(session_id.clone()),
            before: chosen.last().map(|oldest| oldest.id.clone()),
            limit: MOST_EARLIER_CALLS,
            ..replayable.clone()
        });
        let (earlier, reported) = (earlier.await?, chosen.len());
        let turns = store.turns(&session_id, u32::MAX).await?.into_iter();
        let turns: BTreeMap<_, _> = turns.map(|turn| (turn.id.clone(), Arc::new(turn))).collect();
        let recorded = |(index, request): (usize, Request)| {
            let turn = turns.get(request.parent_id.as_ref().unwrap_or(&request.id))?.clone();
            Some(Recorded { request, turn, is_reported: index < reported })
        };
        let mut calls: Vec<_> =
            chosen.into_iter().chain(earlier).enumerate().filter_map(recorded).collect();
        calls.reverse();
        if !calls.is_empty() {
            recordings.push(Recording { session_id, calls });
        }
    }
    recordings.sort_by_key(|recording| recording.calls[0].request.at);
    Ok(recordings)
}

impl Recorded {
    /// Whether the stored reply holds this plugin's work already, so that it would be done twice.
    /// `storage` names the plugin that stored it.
    pub fn was_shaped_by(&self, plugin: &str, storage: &str) -> bool {
        let steps = self.turn.steps.iter();
        let inner = steps.skip_while(|step| step.plugin.as_deref() != Some(storage)).skip(1);
        inner
            .filter(|step| step.plugin.as_deref() == Some(plugin))
            .any(|step| step.changed_reply || step.calls.is_some_and(|calls| calls != 1))
    }

    /// Splits what the client got into the host's notice, if there was one, and the chain's reply.
    pub fn split_notice<'a>(&self, delivered: &'a str) -> (Option<&'a str>, &'a str) {
        let split = || {
            let at = delivered.len().checked_sub(self.turn.steps.first()?.bytes)?;
            let (notice, reply) = delivered.split_at_checked(at)?;
            Some((Some(notice.strip_suffix('\n')?), reply))
        };
        split().unwrap_or((None, delivered))
    }
}
