//! The end of a call: history gets what the client gets.

use super::Worker;
use crate::chain::{Reply, Report};
use crate::session::Outcome;
use crate::session::progress::CallProgress;
use crate::store::TurnRecord;

impl Worker {
    pub(super) async fn conclude(
        &self,
        progress: &CallProgress,
        mut reply: Reply,
        mut steps: Report,
        notice: &str,
    ) -> Outcome {
        let (journal, id) = (&self.end.journal, progress.call.id.to_string());
        let ref_id = match (progress.claim(), journal.held_request(&id)) {
            (Ok(()), Some((stored, _))) => Some(stored.ref_id),
            (Ok(()), None) => self.store_aside(progress, &reply).await,
            (Err(given_up), _) => {
                journal.overrule(&id, &given_up.reply, &reply.text());
                reply = given_up.reply;
                // It is written first, so that this turn's fuller record takes its place.
                given_up.storing.finished().await
            }
        };
        let (raw_bytes, console) = (self.end.take_raw_bytes(), journal.held_console());
        // A plugin may have failed before a password in its words was known to be one.
        for failure in steps.iter_mut().filter_map(|step| step.failure.as_mut()) {
            journal.secrets.scrub_in_place(&mut failure.reason);
        }
        let record = TurnRecord {
            raw_bytes: raw_bytes.try_into().unwrap_or(u32::MAX),
            steps,
            ..TurnRecord::new(&progress.call, &reply, &journal.secrets)
        };
        self.services.metrics.record(&record);
        self.commit_turn(record, &mut reply, notice).await;
        Outcome { reply, session_id: Some(self.session.id.clone()), ref_id, raw_bytes, console }
    }

    async fn store_aside(&self, progress: &CallProgress, reply: &Reply) -> Option<String> {
        let journal = &self.end.journal;
        // A connection that only reads old history does not make a session of it.
        let is_a_session = reply.is_error || journal.is_stored().await;
        let journal = if is_a_session { journal.beside() } else { journal.without_session() };
        self.services.store_aside(journal, progress.call.clone(), reply).finished().await
    }

    /// A `ref_id` is committed before the client sees it, or else the reply says that it was not.
    async fn commit_turn(&self, record: TurnRecord, reply: &mut Reply, notice: &str) {
        let committed = self.end.journal.commit(Some((record, reply.text()))).await;
        let off = self.services.history_notice();
        if self.end.journal.take_save() && (committed.is_err() || off.is_some()) {
            reply.is_error = true;
            reply.prepend_notice("What this call saved did not reach the disk. Save it again.");
        }
        let warning = match (committed, off) {
            (Err(error), _) => {
                tracing::error!("a turn was not stored: {error:#}");
                format!("History is off for this call, so its ref_id cannot be used: {error}.")
            }
            (Ok(()), Some(off)) if !notice.contains(&off) => off,
            (Ok(()), _) => return,
        };
        reply.prepend_notice(&warning);
    }
}
