//! The history of the fake host.

use super::types::{Call, Reply};
use super::{session, with};

#[derive(Clone)]
pub struct Entry {
    id: String,
    session: String,
    parent: Option<String>,
    tool: String,
    arguments: String,
    time: u64,
    reply: std::rc::Rc<Reply>,
}

impl Entry {
    pub fn id(&self) -> String {
        self.id.clone()
    }

    pub fn ref_id(&self) -> String {
        self.id[..8].into()
    }

    pub fn session(&self) -> String {
        self.session.clone()
    }

    pub fn parent(&self) -> Option<String> {
        self.parent.clone()
    }

    pub fn tool(&self) -> String {
        self.tool.clone()
    }

    pub fn arguments(&self) -> String {
        self.arguments.clone()
    }

    pub fn is_error(&self) -> bool {
        self.reply.is_error()
    }

    pub fn time(&self) -> u64 {
        self.time
    }

    pub fn reply(&self) -> Result<Reply, String> {
        Ok(self.reply.duplicate())
    }

    pub fn part(&self, name: &str) -> Result<Option<String>, String> {
        Ok(self.reply.part(name))
    }
}

#[derive(Clone, Debug)]
pub struct ConsoleEntry {
    pub call: String,
    pub document: String,
    pub level: String,
    pub text: String,
    pub location: String,
    pub stack: String,
    pub time: u64,
}

pub fn store(call: &Call, arguments: &str, reply: &Reply) -> Result<String, String> {
    let entry = Entry {
        id: call.id(),
        session: session::id(),
        parent: call.parent(),
        tool: call.tool(),
        arguments: arguments.into(),
        time: session::now(),
        reply: reply.duplicate().into(),
    };
    let ref_id = entry.ref_id();
    with(|host| host.history.push(entry));
    Ok(ref_id)
}

pub fn get(id: &str) -> Result<Entry, String> {
    with(|host| host.history.iter().find(|entry| entry.id.starts_with(id)).cloned())
        .ok_or_else(|| format!("No stored call has the ref_id {id:?}."))
}

pub fn recent(part: Option<&str>, limit: u32) -> Result<Vec<Entry>, String> {
    let session = session::id();
    let wanted = |entry: &&Entry| {
        entry.session == session && part.is_none_or(|name| entry.reply.part(name).is_some())
    };
    Ok(with(|host| {
        host.history.iter().rev().filter(wanted).take(limit as usize).cloned().collect()
    }))
}

pub fn cursor(name: &str) -> Result<Option<Entry>, String> {
    Ok(with(|host| host.cursors.get(name).cloned()))
}

pub fn set_cursor(name: &str, at: &Entry) -> Result<(), String> {
    with(|host| host.cursors.insert(name.into(), at.clone()));
    Ok(())
}

pub fn add_console(entries: &[ConsoleEntry]) -> Result<(), String> {
    let session = session::id();
    with(|host| host.console.extend(entries.iter().map(|entry| (session.clone(), entry.clone()))));
    Ok(())
}

pub fn console(session: &str, document: Option<&str>) -> Result<Vec<ConsoleEntry>, String> {
    let wanted = |(of, entry): &&(String, ConsoleEntry)| {
        of == session && document.is_none_or(|document| entry.document == document)
    };
    Ok(with(|host| host.console.iter().filter(wanted).map(|(_, entry)| entry.clone()).collect()))
}
