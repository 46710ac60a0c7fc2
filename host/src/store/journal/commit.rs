//! The end of a turn: what is held is masked, and written in one transaction.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::TransactionBehavior;
use tracing::Level;

use super::{Journal, Write};
use crate::secrets::Secrets;
use crate::store::{Checkpoint, Database, SessionRecord, TurnRecord};
use crate::store::{checkpoints, console, history, plugin_state, sessions, stats};

impl Journal {
    fn take_writes(&self) -> Vec<Write> {
        let mut writes = std::mem::take(&mut *self.held.lock());
        writes.retain(|write| {
            match write {
                Write::Log(Level::ERROR, line) => tracing::error!("{line}"),
                Write::Log(Level::WARN, line) => tracing::warn!("{line}"),
                Write::Log(Level::INFO, line) => tracing::info!("{line}"),
                Write::Log(_, line) => tracing::debug!("{line}"),
                _ => return true,
            }
            false
        });
        writes
    }

    /// Commits what is held, with the turn that made it and the text that the client is about to get.
    pub async fn commit(&self, turn: Option<(TurnRecord, String)>) -> Result<()> {
        let mut writes = self.take_writes();
        if writes.is_empty() && turn.is_none() {
            return Ok(());
        }
        let (secrets, session) = (self.secrets.clone(), self.session.lock().clone());
        let attempt = self.store.run(move |database| {
            writes.iter_mut().for_each(|write| write.scrub(&secrets));
            let commit =
                |database: &mut Database| commit(database, &session, &writes, turn.as_ref());
            let done = commit(database).or_else(|error| {
                if database.degrade_after(&error) { commit(database) } else { Err(error) }
            });
            Ok(done.map_err(|error| (error, writes)))
        });
        attempt.await?.map_err(|(error, writes)| {
            // Plugins take these for saved and will not write them again, so the next commit does.
            let is_state = |write: &Write| matches!(write, Write::Checkpoint(_) | Write::Value(..));
            self.held.lock().splice(..0, writes.into_iter().filter(is_state));
            error
        })
    }
}

impl Write {
    fn scrub(&mut self, secrets: &Secrets) {
        match self {
            Self::Request(request, reply) => {
                request.arguments = secrets.scrub_data(&request.arguments).into();
                reply.scrub(secrets);
            }
            Self::Console(entries) => {
                let texts = entries
                    .iter_mut()
                    .flat_map(|entry| [&mut entry.text, &mut entry.location, &mut entry.stack]);
                texts.for_each(|text| secrets.scrub_in_place(text));
            }
            Self::Value(slot, value) => {
                secrets.scrub_in_place(&mut slot.key);
                *value = value.as_deref().map(|value| secrets.scrub_data(value).into_owned());
            }
            Self::Checkpoint(Checkpoint { url: text, .. })
            | Self::Cursor { name: text, .. }
            | Self::Count(text, _) => {
                secrets.scrub_in_place(text);
            }
            Self::Log(..) | Self::Session => {}
        }
    }
}

fn commit(
    database: &mut Database,
    session: &SessionRecord,
    writes: &[Write],
    turn: Option<&(TurnRecord, String)>,
) -> Result<()> {
    let transaction =
        database.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // A connection that only reads old history does not make a session of it.
    if writes.iter().any(|write| !matches!(write, Write::Cursor { .. } | Write::Count(..))) {
        sessions::write(&transaction, session)?;
    }
    let mut counters = BTreeMap::new();
    for write in writes {
        match write {
            Write::Request(request, reply) => history::write_request(&transaction, request, reply)?,
            Write::Cursor { plugin, name, at } => {
                history::write_cursor(&transaction, plugin, name, &at.id)?
            }
            Write::Console(entries) => console::write(&transaction, &session.id, entries)?,
            Write::Value(slot, value) => plugin_state::write(&transaction, slot, value.as_deref())?,
            Write::Checkpoint(checkpoint) => {
                let keep = database.retention.checkpoints_per_session;
                checkpoints::write(&transaction, &database.cipher, &session.id, checkpoint, keep)?;
            }
            Write::Count(name, amount) => {
                *counters.entry(name.clone()).or_default() += u64::from(*amount)
            }
            Write::Log(..) | Write::Session => {}
        }
    }
    if let Some((turn, delivered)) = turn {
        history::write_delivered(&transaction, &turn.id, delivered)?;
        stats::write(&transaction, &session.id, turn, &counters)?;
    }
    Ok(transaction.commit()?)
}
