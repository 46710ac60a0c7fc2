//! The end of a turn: what is held is masked, and written in one transaction.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};
use rusqlite::{Transaction, TransactionBehavior};
use tokio::sync::oneshot;
use tracing::Level;

use super::{Journal, Write};
use crate::secrets::{Secrets, without_url_passwords};
use crate::store::{Checkpoint, Database, PANICKED, SessionRecord, TurnRecord};
use crate::store::{checkpoints, console, decisions, history, plugin_state, sessions, stats};

/// What one session has to write, on its way to the database's thread.
pub struct Commit {
    secrets: Arc<Secrets>,
    session: SessionRecord,
    writes: Vec<Write>,
    turn: Option<(TurnRecord, String)>,
    /// A failure gives the writes back.
    done: oneshot::Sender<Result<(), (Error, Vec<Write>)>>,
}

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
        let writes = self.take_writes();
        if writes.is_empty() && turn.is_none() {
            return Ok(());
        }
        let (secrets, session) = (self.secrets.clone(), self.session());
        let (done, outcome) = oneshot::channel();
        let waiting = self.store.commits.clone();
        waiting.lock().push(Commit { secrets, session, writes, turn, done });
        let job = self.store.run(move |database| {
            let commits = std::mem::take(&mut *waiting.lock());
            commit_all(database, commits);
            Ok(())
        });
        // The list outlives the thread, so only the job can tell that nobody will take the commit.
        let outcome = tokio::select! {
            biased;
            outcome = outcome => outcome.map_err(|_| anyhow!(PANICKED))?,
            Err(error) = job => return Err(error),
        };
        outcome.map_err(|(error, writes)| {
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
                let arguments = without_url_passwords(&request.arguments);
                request.arguments = secrets.scrub_data(&arguments).into();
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
            Self::Checkpoint(Checkpoint { url, .. }) => {
                *url = secrets.scrub(&without_url_passwords(url)).into();
            }
            Self::Decision(decision) => decision.scrub(secrets),
            Self::Cursor { name: text, .. } | Self::Count(text, _) => secrets.scrub_in_place(text),
            Self::Aside(_) | Self::Log(..) | Self::Session => {}
        }
    }
}

/// Sessions whose turns end together share a transaction, which costs little more than one of their
/// own. If it fails, each is tried alone, so that one session's fault is not the others'.
fn commit_all(database: &mut Database, mut commits: Vec<Commit>) {
    for Commit { writes, secrets, .. } in &mut commits {
        writes.iter_mut().for_each(|write| write.scrub(secrets));
    }
    let is_done = commits.len() > 1 && transact(database, &commits).is_ok();
    for commit in commits {
        let outcome = if is_done { Ok(()) } else { commit_alone(database, &commit) };
        let _ = commit.done.send(outcome.map_err(|error| (error, commit.writes)));
    }
}

fn commit_alone(database: &mut Database, commit: &Commit) -> Result<()> {
    let commits = std::slice::from_ref(commit);
    transact(database, commits).or_else(|error| {
        if database.degrade_after(&error) { transact(database, commits) } else { Err(error) }
    })
}

fn transact(database: &Database, commits: &[Commit]) -> Result<()> {
    let transaction =
        Transaction::new_unchecked(&database.connection, TransactionBehavior::Immediate)?;
    commits.iter().try_for_each(|commit| write(database, commit))?;
    Ok(transaction.commit()?)
}

fn write(database: &Database, Commit { session, writes, turn, .. }: &Commit) -> Result<()> {
    let connection = &database.connection;
    if writes.iter().any(Write::stores_session) {
        sessions::write(connection, session)?;
    }
    let mut counters = BTreeMap::new();
    for write in writes {
        match write {
            Write::Request(request, reply) => history::write_request(database, request, reply)?,
            Write::Aside(id) => history::write_aside(connection, id)?,
            Write::Cursor { plugin, name, at } => {
                history::write_cursor(connection, plugin, name, &at.id)?
            }
            Write::Console(entries) => console::write(connection, &session.id, entries)?,
            Write::Value(slot, value) => plugin_state::write(connection, slot, value.as_deref())?,
            Write::Checkpoint(checkpoint) => checkpoints::write(database, &session.id, checkpoint)?,
            Write::Decision(decision) => decisions::write(connection, &session.id, decision)?,
            Write::Count(name, amount) => {
                *counters.entry(name.clone()).or_default() += u64::from(*amount)
            }
            Write::Log(..) | Write::Session => {}
        }
    }
    if let Some((turn, delivered)) = turn {
        history::write_delivered(connection, &turn.id, delivered, turn.is_error)?;
        stats::write(connection, &session.id, turn, &counters)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Retention;
    use crate::store::{cipher::Cipher, open};

    /// Commits the sessions together. Returns which were told of success, and which are stored.
    fn commit_sessions(ids: [&str; 3]) -> ([bool; 3], String) {
        let mut database = Database {
            connection: open::in_memory(),
            path: Default::default(),
            cipher: Cipher::new(Default::default()),
            retention: Retention {
                max_age: Default::default(),
                max_bytes: 0,
                checkpoints_per_session: 1,
            },
            health: Arc::default(),
            bases: Default::default(),
        };
        let fault = "CREATE TRIGGER fault BEFORE INSERT ON sessions WHEN new.id = 'faulty'
                     BEGIN SELECT raise(ABORT, 'refused'); END";
        database.connection.execute_batch(fault).unwrap();
        let mut commits = Vec::new();
        let outcomes = ids.map(|id| {
            let (done, outcome) = oneshot::channel();
            commits.push(Commit {
                secrets: Arc::new(Secrets::new(BTreeMap::new())),
                session: SessionRecord::new(id.into(), String::new()),
                writes: vec![Write::Session],
                turn: None,
                done,
            });
            outcome
        });
        commit_all(&mut database, commits);
        let select = "SELECT group_concat(id ORDER BY id) FROM sessions";
        let stored = database.connection.query_row(select, [], |row| row.get(0)).unwrap();
        (outcomes.map(|mut outcome| outcome.try_recv().unwrap().is_ok()), stored)
    }

    #[test]
    fn sessions_that_commit_together_are_all_stored() {
        assert_eq!(commit_sessions(["a", "b", "c"]), ([true; 3], "a,b,c".into()));
    }

    #[test]
    fn a_write_that_fails_costs_only_its_own_session() {
        assert_eq!(commit_sessions(["a", "faulty", "c"]), ([true, false, true], "a,c".into()));
    }
}
