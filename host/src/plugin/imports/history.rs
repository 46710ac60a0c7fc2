//! Stored calls, cursors and console entries.

use wasmtime::Result;
use wasmtime::component::Resource;

use super::{Answer, or_refuse, reason};
use crate::chain::{Call, JsonObject, Reply};
use crate::plugin::bindings::history::{ConsoleEntry, Host, HostEntry};
use crate::plugin::state::State;
use crate::store::{self, Request};

const READ: &str = "history:read";
const WRITE: &str = "history:write";
const MOST_RECENT: u32 = 10_000;

impl State {
    fn give_entry(&mut self, request: Request) -> Result<Resource<Request>> {
        let bytes = request.arguments.len();
        self.give(request, bytes)
    }
}

impl Host for State {
    async fn store(
        &mut self,
        call: Resource<Call>,
        arguments: String,
        reply: Resource<Reply>,
    ) -> Answer<String> {
        let journal = or_refuse!(self.journal_for(WRITE));
        or_refuse!(serde_json::from_str::<JsonObject>(&arguments).map_err(reason));
        self.memory.charge_host(1_000 + arguments.len())?;
        let (call, reply) = (self.table.get(&call)?.clone(), self.table.get(&reply)?.clone());
        Ok(journal.add_request(&call, arguments.into(), reply).await.map_err(reason))
    }

    async fn get(&mut self, id: String) -> Answer<Resource<Request>> {
        let journal = or_refuse!(self.journal_for(READ));
        let request = match journal.held_request(&id) {
            Some((request, _)) => request,
            None => or_refuse!(journal.request(&id).await.map_err(reason)),
        };
        self.give_entry(request).map(Ok)
    }

    async fn recent(&mut self, part: Option<String>, limit: u32) -> Answer<Vec<Resource<Request>>> {
        let journal = or_refuse!(self.journal_for(READ));
        let requests =
            or_refuse!(journal.recent(part, limit.min(MOST_RECENT)).await.map_err(reason));
        requests.into_iter().map(|request| self.give_entry(request)).collect::<Result<_>>().map(Ok)
    }

    async fn cursor(&mut self, name: String) -> Answer<Option<Resource<Request>>> {
        let journal = or_refuse!(self.journal_for(READ));
        let at = or_refuse!(journal.cursor(&self.namespace, name).await.map_err(reason));
        at.map(|request| self.give_entry(request)).transpose().map(Ok)
    }

    async fn set_cursor(&mut self, name: String, at: Resource<Request>) -> Answer<()> {
        let journal = or_refuse!(self.journal_for(READ));
        wasmtime::ensure!(name.len() <= 1_024, "a cursor's name is at most 1024 bytes");
        self.memory.charge_host(64 << 10)?;
        journal.set_cursor(self.namespace.clone(), name, self.table.get(&at)?.clone());
        Ok(Ok(()))
    }

    async fn add_console(&mut self, entries: Vec<ConsoleEntry>) -> Answer<()> {
        let journal = or_refuse!(self.journal_for(WRITE));
        let size = |entry: &ConsoleEntry| {
            let ConsoleEntry { call, document, level, text, location, stack, .. } = entry;
            200 + [call, document, level, text, location, stack]
                .map(String::len)
                .iter()
                .sum::<usize>()
        };
        self.memory.charge_host(entries.iter().map(size).sum())?;
        let stored = |ConsoleEntry { call, document, level, text, location, stack, time }| {
            store::ConsoleEntry {
                request_id: call,
                document,
                level,
                text,
                location,
                stack,
                at: time.cast_signed(),
            }
        };
        journal.add_console(entries.into_iter().map(stored).collect());
        Ok(Ok(()))
    }

    async fn console(
        &mut self,
        session: String,
        document: Option<String>,
    ) -> Answer<Vec<ConsoleEntry>> {
        let journal = or_refuse!(self.journal_for(READ));
        let given =
            |store::ConsoleEntry { request_id, document, level, text, location, stack, at }| {
                ConsoleEntry {
                    call: request_id,
                    document,
                    level,
                    text,
                    location,
                    stack,
                    time: at.cast_unsigned(),
                }
            };
        Ok(journal
            .console(session, document)
            .await
            .map(|all| all.into_iter().map(given).collect())
            .map_err(reason))
    }
}

impl HostEntry for State {
    async fn id(&mut self, entry: Resource<Request>) -> Result<String> {
        Ok(self.table.get(&entry)?.id.clone())
    }

    async fn ref_id(&mut self, entry: Resource<Request>) -> Result<String> {
        Ok(self.table.get(&entry)?.ref_id.clone())
    }

    async fn session(&mut self, entry: Resource<Request>) -> Result<String> {
        Ok(self.table.get(&entry)?.session_id.clone())
    }

    async fn parent(&mut self, entry: Resource<Request>) -> Result<Option<String>> {
        Ok(self.table.get(&entry)?.parent_id.clone())
    }

    async fn tool(&mut self, entry: Resource<Request>) -> Result<String> {
        Ok(self.table.get(&entry)?.tool.clone())
    }

    async fn arguments(&mut self, entry: Resource<Request>) -> Result<String> {
        Ok(self.table.get(&entry)?.arguments.to_string())
    }

    async fn is_error(&mut self, entry: Resource<Request>) -> Result<bool> {
        Ok(self.table.get(&entry)?.is_error)
    }

    async fn time(&mut self, entry: Resource<Request>) -> Result<u64> {
        Ok(self.table.get(&entry)?.at.unsigned_abs())
    }

    async fn reply(&mut self, entry: Resource<Request>) -> Answer<Resource<Reply>> {
        let (journal, id) =
            (or_refuse!(self.journal_for(READ)), self.table.get(&entry)?.id.clone());
        let reply = match journal.held_request(&id) {
            Some((_, reply)) => reply,
            None => or_refuse!(journal.store.reply(&id).await.map_err(reason)),
        };
        let bytes = reply.text_size() + reply.parts.values().map(|part| part.len()).sum::<usize>();
        self.give(reply, bytes).map(Ok)
    }

    async fn part(&mut self, entry: Resource<Request>, name: String) -> Answer<Option<String>> {
        let (journal, id) =
            (or_refuse!(self.journal_for(READ)), self.table.get(&entry)?.id.clone());
        Ok(match journal.held_request(&id) {
            Some((_, reply)) => Ok(reply.parts.get(&name).map(|part| part.to_string())),
            None => journal.store.part(&id, &name).await.map_err(reason),
        })
    }

    async fn drop(&mut self, entry: Resource<Request>) -> Result<()> {
        self.table.delete(entry)?;
        Ok(())
    }
}
