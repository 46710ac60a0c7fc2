//! One session's writes, held until its turn ends and then committed together.
//!
//! They wait because a plugin further out sees a typed password before `redact` knows that it is
//! one. By the end of the turn it is known, and is masked in all of them. Reads see what is held.

mod commit;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use parking_lot::Mutex;
use tracing::Level;

pub(super) use self::commit::Commit;
use super::{
    Checkpoint, ConsoleEntry, Decision, HistoryFilter, Request, SessionRecord, Slot, Store,
};
use crate::chain::{Call, Reply};
use crate::secrets::Secrets;
use crate::{clock, text};

/// The part that holds what the chain answered after the client had been given an error.
pub const LATE_REPLY: &str = "late-reply@1";

enum Write {
    Request(Request, Reply),
    /// The call with this id never passed the chain.
    Aside(String),
    Cursor {
        plugin: Arc<str>,
        name: String,
        at: Request,
    },
    Console(Vec<ConsoleEntry>),
    Value(Slot, Option<String>),
    Checkpoint(Checkpoint),
    Decision(Decision),
    Count(String, u32),
    Log(Level, String),
    /// Nothing but the session itself.
    Session,
}

impl Write {
    /// A connection that only reads old history does not make a session of it.
    fn stores_session(&self) -> bool {
        !matches!(self, Self::Cursor { .. } | Self::Decision(_) | Self::Count(..) | Self::Log(..))
    }
}

/// A point in the turn's writes.
#[derive(Clone, Copy)]
pub struct Mark(usize);

#[derive(Clone, Copy, Default)]
pub struct ConsoleCount {
    pub entries: usize,
    pub errors: usize,
}

pub struct Journal {
    pub store: Store,
    pub session_id: String,
    pub secrets: Arc<Secrets>,
    session: Mutex<SessionRecord>,
    held: Mutex<Vec<Write>>,
    hides_others: AtomicBool,
    is_saving: AtomicBool,
}

impl Journal {
    pub fn new(store: Store, secrets: Arc<Secrets>, session: SessionRecord) -> Self {
        Self {
            store,
            secrets,
            hides_others: false.into(),
            is_saving: false.into(),
            session_id: session.id.clone(),
            session: Mutex::new(session),
            held: Mutex::default(),
        }
    }

    pub fn session(&self) -> SessionRecord {
        self.session.lock().clone()
    }

    /// Another for the same session, whose commits do not wait for this one's turn.
    pub fn beside(&self) -> Self {
        Self::new(self.store.clone(), self.secrets.clone(), self.session())
    }

    pub fn without_session(&self) -> Self {
        Self::new(self.store.clone(), self.secrets.clone(), SessionRecord::none())
    }

    /// Whether the session is in the database, or will be with the next commit.
    pub async fn is_stored(&self) -> bool {
        let is_due = self.held.lock().iter().any(Write::stores_session);
        is_due || self.store.sessions(&self.session_id).await.is_ok_and(|found| !found.is_empty())
    }

    /// Makes sure that the session is stored, even if nothing else is.
    pub fn touch_session(&self) {
        self.held.lock().push(Write::Session);
    }

    /// From now on [`Self::request`] finds only this session's calls.
    pub fn hide_other_sessions(&self) {
        self.hides_others.store(true, Ordering::Relaxed);
    }

    /// A stored call, by the start of its id.
    pub async fn request(&self, given: &str) -> Result<Request> {
        let found = self.store.request(given).await;
        if !self.hides_others.load(Ordering::Relaxed) {
            return found;
        }
        let own = found.ok().filter(|request| request.session_id == self.session_id);
        own.ok_or_else(|| anyhow::anyhow!("No call of this session has that ref_id."))
    }

    pub fn set_profile(&self, profile: String) {
        self.session.lock().profile = profile;
        self.touch_session();
    }

    pub fn log(&self, level: Level, line: String) {
        self.held.lock().push(Write::Log(level, line));
    }

    pub fn count(&self, name: String, amount: u32) {
        self.held.lock().push(Write::Count(name, amount));
    }

    pub fn decide(&self, decision: Decision) {
        self.held.lock().push(Write::Decision(decision));
    }

    pub fn mark(&self) -> Mark {
        Mark(self.held.lock().len())
    }

    /// Drops the values that a plugin set since `mark`, for it has failed and they may be half done.
    pub fn drop_values(&self, plugin: &str, mark: Mark) {
        let mut held = self.held.lock();
        let from = mark.0.min(held.len());
        let theirs =
            |write: &mut Write| matches!(write, Write::Value(slot, _) if *slot.plugin == *plugin);
        held.extract_if(from.., theirs).for_each(drop);
    }

    /// The newest held write that `pick` wants.
    fn find<T>(&self, pick: impl FnMut(&Write) -> Option<T>) -> Option<T> {
        self.held.lock().iter().rev().find_map(pick)
    }

    pub fn set_value(&self, slot: Slot, value: Option<String>) {
        self.held.lock().push(Write::Value(slot, value));
    }

    /// Notes that the client has asked for something to be kept, and will be told that it was.
    pub fn begin_save(&self) -> Result<(), String> {
        if let Some(reason) = self.store.health().off {
            return Err(format!("history is off: {reason}"));
        }
        self.is_saving.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Whether [`Self::begin_save`] was called since this last was.
    pub fn take_save(&self) -> bool {
        self.is_saving.swap(false, Ordering::Relaxed)
    }

    fn held_value(&self, slot: &Slot) -> Option<Option<String>> {
        self.find(|write| match write {
            Write::Value(written, value) if written == slot => Some(value.clone()),
            _ => None,
        })
    }

    pub async fn value(&self, slot: Slot) -> Result<Option<String>> {
        match self.held_value(&slot) {
            Some(value) => Ok(value),
            None => self.store.value(slot).await,
        }
    }

    /// Writes at once, since another session must not find the old value while this turn goes on.
    pub async fn compare_and_set(
        &self,
        mut slot: Slot,
        expected: Option<String>,
        value: Option<String>,
    ) -> Result<bool> {
        let held = self.held_value(&slot);
        if held.as_ref().is_some_and(|held| *held != expected) {
            return Ok(false);
        }
        // Blanked and not removed, so that the marks of the turn keep their places.
        let is_replaced = |write: &&mut Write| matches!(write, Write::Value(it, _) if *it == slot);
        self.held.lock().iter_mut().filter(is_replaced).for_each(|write| *write = Write::Session);
        self.secrets.scrub_in_place(&mut slot.key);
        let masked =
            |text: Option<String>| text.map(|it| self.secrets.scrub_data(&it).into_owned());
        let is_set = self
            .store
            .set_value_if(slot, held.is_none().then(|| masked(expected)), masked(value))
            .await?;
        self.touch_session();
        Ok(is_set)
    }

    /// The keys that start with the slot's key, each with the bytes that it takes.
    pub async fn sizes(&self, prefix: Slot) -> Result<BTreeMap<String, usize>> {
        let stored = self.store.sizes(prefix.clone()).await?;
        let mut sizes: BTreeMap<_, _> =
            stored.into_iter().map(|(key, size)| (key, size as usize)).collect();
        for write in self.held.lock().iter() {
            if let Write::Value(slot, value) = write
                && (&slot.plugin, &slot.session_id) == (&prefix.plugin, &prefix.session_id)
                && slot.key.starts_with(&prefix.key)
            {
                match value {
                    Some(value) => sizes.insert(slot.key.clone(), slot.key.len() + value.len()),
                    None => sizes.remove(&slot.key),
                };
            }
        }
        Ok(sizes)
    }

    /// Returns the `ref_id`.
    pub async fn add_request(
        &self,
        call: &Call,
        arguments: Arc<str>,
        reply: Reply,
    ) -> Result<String> {
        let ref_id = self.store.short_id(call.id.to_string()).await?;
        let request = Request {
            id: call.id.to_string(),
            ref_id: ref_id.clone(),
            session_id: self.session_id.clone(),
            parent_id: call.parent.map(|parent| parent.to_string()),
            tool: text::clip(&self.secrets.scrub(&call.tool), 200).into(),
            arguments,
            is_error: reply.is_error,
            at: clock::now(),
        };
        self.held.lock().push(Write::Request(request, reply));
        Ok(ref_id)
    }

    /// A call that was stored in this turn, by its id or `ref_id`.
    pub fn held_request(&self, id: &str) -> Option<(Request, Reply)> {
        self.find(|write| match write {
            Write::Request(request, reply) if request.id == id || request.ref_id == id => {
                Some((request.clone(), reply.clone()))
            }
            _ => None,
        })
    }

    /// Keeps a held call out of [`Self::recent`], since the plugins never saw it. Gives its `ref_id`.
    pub fn set_aside(&self, id: &str) -> Option<String> {
        let (request, _) = self.held_request(id)?;
        self.held.lock().push(Write::Aside(request.id));
        Some(request.ref_id)
    }

    /// Has a held call stored with the error that the client got. Its parts stay, as what came later.
    pub fn overrule(&self, id: &str, error: &Reply, late_text: &str) {
        for write in self.held.lock().iter_mut() {
            if let Write::Request(request, reply) = write
                && request.id == id
            {
                request.is_error = true;
                *reply = Reply { parts: std::mem::take(&mut reply.parts), ..error.clone() };
                reply.parts.insert(LATE_REPLY.into(), late_text.into());
            }
        }
    }

    /// This session's calls, newest first.
    pub async fn recent(&self, part: Option<String>, limit: u32) -> Result<Vec<Request>> {
        let wanted = |write: &Write| match write {
            Write::Request(request, reply)
                if part.as_ref().is_none_or(|part| reply.parts.contains_key(part)) =>
            {
                Some(request.clone())
            }
            _ => None,
        };
        let mut requests: Vec<_> =
            self.held.lock().iter().rev().filter_map(wanted).take(limit as usize).collect();
        if let limit @ 1.. = limit - requests.len() as u32 {
            let session_id = Some(self.session_id.clone());
            requests.extend(
                self.store
                    .requests(HistoryFilter {
                        session_id,
                        part,
                        only_through_chain: true,
                        limit,
                        ..Default::default()
                    })
                    .await?,
            );
        }
        Ok(requests)
    }

    pub fn set_cursor(&self, plugin: Arc<str>, name: String, at: Request) {
        self.held.lock().push(Write::Cursor { plugin, name, at });
    }

    pub async fn cursor(&self, of: &str, wanted: String) -> Result<Option<Request>> {
        let held = self.find(|write| match write {
            Write::Cursor { plugin, name, at } if **plugin == *of && *name == wanted => {
                Some(at.clone())
            }
            _ => None,
        });
        match held {
            Some(at) => Ok(Some(at)),
            None => self.store.cursor(of.into(), wanted).await,
        }
    }

    pub fn add_console(&self, entries: Vec<ConsoleEntry>) {
        self.held.lock().push(Write::Console(entries));
    }

    /// The console entries that were added in this turn.
    pub fn held_console(&self) -> ConsoleCount {
        let mut count = ConsoleCount::default();
        for write in self.held.lock().iter() {
            if let Write::Console(entries) = write {
                count.entries += entries.len();
                count.errors += entries.iter().filter(|entry| entry.level == "error").count();
            }
        }
        count
    }

    pub async fn console(
        &self,
        session_id: String,
        document: Option<String>,
    ) -> Result<Vec<ConsoleEntry>> {
        let ours = session_id == self.session_id;
        let mut entries = self.store.console(session_id, document.clone()).await?;
        let wanted = |entry: &&ConsoleEntry| {
            ours && document.as_ref().is_none_or(|of| entry.document == *of)
        };
        for write in self.held.lock().iter() {
            if let Write::Console(held) = write {
                entries.extend(held.iter().filter(wanted).cloned());
            }
        }
        Ok(entries)
    }

    pub fn add_checkpoint(&self, checkpoint: Checkpoint) {
        self.held.lock().push(Write::Checkpoint(checkpoint));
    }

    pub async fn latest_checkpoint(&self) -> Result<Option<Checkpoint>> {
        let held = self.find(|write| match write {
            Write::Checkpoint(checkpoint) if !checkpoint.is_patch() => Some(checkpoint.clone()),
            _ => None,
        });
        match held {
            Some(checkpoint) => Ok(Some(checkpoint)),
            None => self.store.latest_checkpoint(&self.session_id).await,
        }
    }
}
