//! One session's calls and console, read a page at a time for a person to look through.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::{Store, bodies};
use crate::clock::Millis;
use crate::text;

/// How many calls one job reads. Turns that end meanwhile wait for no more than that.
const CALLS_AT_ONCE: u32 = 250;

/// A call makes at most this many inner calls, and they are stored just before it.
const MOST_INNER_CALLS: u32 = 1_000;

const ARGUMENT_BYTES_IN_ROW: usize = 200;
const CONSOLE_BYTES: usize = 4_000;

#[derive(Default, Serialize)]
pub struct CallPage {
    calls: Vec<CallRow>,
    /// The number of the last call that was looked at.
    last: Option<i64>,
    /// Where to go on, if there may be more.
    next: Option<i64>,
}

/// A call from a client, as a line of a list.
#[derive(Serialize)]
struct CallRow {
    seq: i64,
    id: String,
    tool: String,
    /// Their start. None if the call was not stored, or has been pruned.
    arguments: Option<String>,
    is_error: bool,
    plugin_failed: bool,
    at: Millis,
    micros: u64,
    raw_bytes: u32,
    delivered_bytes: u32,
}

/// What a row needs of a step.
#[derive(Deserialize)]
struct StepSummary {
    micros: u64,
    failure: Option<serde::de::IgnoredAny>,
}

#[derive(Serialize)]
pub struct InnerCall {
    id: String,
    tool: String,
    arguments: String,
    is_error: bool,
}

#[derive(Serialize)]
pub struct ConsolePage {
    /// Errors, then warnings, then the rest; of each the newest first.
    entries: Vec<ConsoleLine>,
    has_more: bool,
    /// For the whole session, by the id of the client's call.
    errors: BTreeMap<String, u32>,
}

/// Entries of one call that are the same are one line.
#[derive(Serialize)]
struct ConsoleLine {
    call: String,
    level: String,
    text: String,
    location: String,
    stack: String,
    at: Millis,
    times: u32,
}

/// A session's entries, each with the client's call during which it was collected.
const CONSOLE_BY_CALL: &str = "
    WITH RECURSIVE outermost (id, call) AS (
        SELECT DISTINCT request_id, request_id FROM console_entries WHERE session_id = ?1
        UNION SELECT outermost.id, parent_id FROM outermost
        JOIN requests ON requests.id = call WHERE parent_id IS NOT NULL
    ), entries AS (
        SELECT console_entries.*, call FROM console_entries JOIN outermost ON outermost.id = request_id
        WHERE session_id = ?1
        AND NOT EXISTS (SELECT 1 FROM requests WHERE id = call AND parent_id IS NOT NULL)
    )";

impl Store {
    /// Looks at up to `most` calls from `from` on, oldest first, and keeps those whose tool,
    /// arguments or delivered reply hold every word of `search`.
    pub async fn calls(
        &self,
        session_id: &str,
        from: i64,
        most: u32,
        search: &str,
    ) -> Result<CallPage> {
        let words: Vec<_> = search.split_whitespace().map(str::to_lowercase).collect();
        let mut page = CallPage { next: Some(from), ..Default::default() };
        for _ in 0..most.div_ceil(CALLS_AT_ONCE) {
            let Some(from) = page.next else { break };
            let (session_id, words) = (session_id.to_owned(), words.clone());
            let more = self
                .run(move |database| read_calls(&database.connection, &session_id, from, &words))
                .await?;
            page.calls.extend(more.calls);
            (page.last, page.next) = (more.last.or(page.last), more.next);
        }
        Ok(page)
    }

    /// Whether a client's call with this id was made in this session.
    pub async fn has_turn(&self, session_id: &str, id: &str) -> Result<bool> {
        let values = [session_id.to_owned(), id.to_owned()];
        self.run(move |database| {
            let sql =
                "SELECT 1 FROM turns INDEXED BY turns_by_id WHERE session_id = ?1 AND id = ?2";
            Ok(database.connection.prepare_cached(sql)?.exists(values)?)
        })
        .await
    }

    /// The stored calls that a call made, such as a batch's steps, oldest first.
    pub async fn inner_calls(&self, id: &str) -> Result<Vec<InnerCall>> {
        let id = id.to_owned();
        self.run(move |database| {
            let mut select = database.connection.prepare_cached(
                "SELECT id, tool, arguments, is_error FROM (
                     SELECT earlier.* FROM requests AS own JOIN requests AS earlier USING (session_id)
                     WHERE own.id = ?1 AND earlier.seq < own.seq ORDER BY earlier.seq DESC LIMIT ?2
                 ) WHERE parent_id = ?1 ORDER BY seq",
            )?;
            let calls = select.query_map(params![id, MOST_INNER_CALLS], |row| {
                let (id, tool, arguments, is_error): (_, _, String, _) = row.try_into()?;
                let arguments = text::clip(&arguments, ARGUMENT_BYTES_IN_ROW).into();
                Ok(InnerCall { id, tool, arguments, is_error })
            })?;
            Ok(calls.collect::<Result<_, _>>()?)
        })
        .await
    }

    /// Of the calls from one to another, the first and the last that went down the chain.
    pub async fn stretch(
        &self,
        session_id: &str,
        from: &str,
        to: &str,
    ) -> Result<Option<(String, String)>> {
        let values = [session_id, from, to, bodies::ASIDE].map(String::from);
        self.run(move |database| {
            let end = |order: &str| {
                let sql = format!(
                    "SELECT turns.id FROM turns JOIN requests USING (id) WHERE turns.session_id = ?1
                     AND turns.seq BETWEEN (SELECT seq FROM turns WHERE id = ?2) AND (SELECT seq FROM turns WHERE id = ?3)
                     AND NOT EXISTS (SELECT 1 FROM responses WHERE request = requests.seq AND name = ?4)
                     ORDER BY turns.seq {order} LIMIT 1"
                );
                database.connection.query_row(&sql, values.clone(), |row| row.get(0)).optional()
            };
            Ok(end("ASC")?.zip(end("DESC")?))
        })
        .await
    }

    /// The first `limit` lines of a session's console, or of one call's.
    pub async fn console_page(
        &self,
        session_id: String,
        call: Option<String>,
        limit: u32,
    ) -> Result<ConsolePage> {
        self.run(move |database| {
            let prepare = |sql| database.connection.prepare_cached(&format!("{CONSOLE_BY_CALL} {sql}"));
            let mut lines = prepare(
                "SELECT call, level, text, location, stack, max(at), count(*) FROM entries
                 WHERE ?2 IS NULL OR call = ?2 GROUP BY call, level, text, location, stack
                 ORDER BY level = 'error' DESC, level LIKE 'warn%' DESC, max(seq) DESC LIMIT ?3 + 1",
            )?;
            let lines = lines.query_map(params![session_id, call, limit], |row| {
                let (call, level, text, location, stack, at, times) = row.try_into()?;
                let [text, location, stack] = [text, location, stack]
                    .map(|whole: String| text::clip(&whole, CONSOLE_BYTES).into());
                Ok(ConsoleLine { call, level, text, location, stack, at, times })
            })?;
            let mut entries: Vec<_> = lines.collect::<Result<_, _>>()?;
            let has_more = entries.len() > limit as usize;
            entries.truncate(limit as usize);
            let mut errors =
                prepare("SELECT call, count(*) FROM entries WHERE level = 'error' GROUP BY call")?;
            let errors = errors.query_map([&session_id], |row| row.try_into())?;
            Ok(ConsolePage { entries, has_more, errors: errors.collect::<Result<_, _>>()? })
        })
        .await
    }
}

fn read_calls(
    connection: &Connection,
    session_id: &str,
    from: i64,
    words: &[String],
) -> Result<CallPage> {
    // The arguments are those of the stored tool, which the client may have called through another.
    let mut select = connection.prepare_cached(
        "SELECT turns.seq, turns.id, coalesce(requests.tool, turns.tool), arguments, turns.is_error, turns.at,
             raw_bytes, delivered_bytes, steps
         FROM turns LEFT JOIN requests USING (id)
         WHERE turns.session_id = ?1 AND turns.seq >= ?2 ORDER BY turns.seq LIMIT ?3",
    )?;
    let (mut found, mut seen, mut last) = (Vec::new(), 0, None);
    for row in select.query_map(params![session_id, from, CALLS_AT_ONCE], |row| row.try_into())? {
        let (seq, id, tool, arguments, is_error, at, raw_bytes, delivered_bytes, steps) = row?;
        let (id, tool, arguments, steps): (String, String, Option<String>, String) =
            (id, tool, arguments, steps);
        (seen, last) = (seen + 1, Some(seq));
        if !mentions(connection, &id, &[&tool, arguments.as_deref().unwrap_or_default()], words)? {
            continue;
        }
        let steps: Vec<StepSummary> = serde_json::from_str(&steps)?;
        found.push(CallRow {
            arguments: arguments.map(|whole| text::clip(&whole, ARGUMENT_BYTES_IN_ROW).into()),
            plugin_failed: steps.iter().any(|step| step.failure.is_some()),
            micros: steps.iter().map(|step| step.micros).sum(),
            seq,
            id,
            tool,
            is_error,
            at,
            raw_bytes,
            delivered_bytes,
        });
    }
    let next = last.filter(|_| seen == CALLS_AT_ONCE).map(|last| last + 1);
    Ok(CallPage { calls: found, last, next })
}

/// The reply is unpacked only for words that the call itself lacks.
fn mentions(connection: &Connection, id: &str, call: &[&str], words: &[String]) -> Result<bool> {
    if words.is_empty() {
        return Ok(true);
    }
    let call = call.join(" ").to_lowercase();
    let missing: Vec<_> = words.iter().filter(|word| !call.contains(*word)).collect();
    if missing.is_empty() {
        return Ok(true);
    }
    let reply = bodies::read(connection, id, Some(bodies::DELIVERED))?.pop();
    let reply = reply.map(|(_, text)| text.to_lowercase()).unwrap_or_default();
    Ok(missing.into_iter().all(|word| reply.contains(word)))
}
