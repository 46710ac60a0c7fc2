//! The pieces of a stored reply. Large ones are compressed, and kept once for each content. One that
//! differs little from an earlier one, as a page does after a click, is kept as edits of that.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, params};
use sha2::{Digest, Sha256};

use super::edits::{self, Lines, Piece};

type Blob = Option<Vec<u8>>;

/// The MCP result, as JSON. A part's name cannot start with a colon.
pub const RESULT: &str = ":result";
/// The text that the client got.
pub const DELIVERED: &str = ":delivered";
/// An empty mark on a call that was answered without passing the chain.
pub const ASIDE: &str = ":aside";

const LARGEST_INLINE: usize = 900;

/// A smaller part is stored whole about as quickly.
const SMALLEST_BASE: usize = 16 << 10;
/// Edits grow as a text drifts from its base. Past this share of its size, it becomes the next base.
const EDITS_SHARE: usize = 16;
const MOST_BASE_BYTES: usize = 16 << 20;

/// The last large part of each name that each session stored whole, the latest last.
#[derive(Default)]
pub struct Bases(RefCell<VecDeque<Base>>);

struct Base {
    session_and_name: String,
    text: Arc<str>,
    digest: Vec<u8>,
    lines: OnceCell<Lines>,
}

impl Bases {
    pub fn write(
        &self,
        connection: &Connection,
        session: &str,
        request: i64,
        name: &str,
        text: &Arc<str>,
    ) -> Result<()> {
        if text.len() < SMALLEST_BASE {
            return write(connection, request, name, text);
        }
        let (session_and_name, mut bases) = (format!("{session} {name}"), self.0.borrow_mut());
        let place = bases.iter().position(|base| base.session_and_name == session_and_name);
        // Retention, or a transaction that failed, may have taken the base's blob away.
        if let Some(base) = place.and_then(|place| bases.remove(place))
            && let Some(blob) = find_blob(connection, &base.digest)?
            && let lines = base.lines.get_or_init(|| Lines::of(&base.text))
            && let Some(pieces) = edits::between(&base.text, lines, text, text.len() / EDITS_SHARE)
        {
            bases.push_back(base);
            let packed = zstd::bulk::compress(&serde_json::to_vec(&pieces)?, 1)?;
            return write_row(connection, request, name, Body::Blob(blob, Some(packed)));
        }
        let digest = Sha256::digest(text.as_bytes()).to_vec();
        let blob = write_blob(connection, text, &digest)?;
        bases.push_back(Base {
            session_and_name,
            text: text.clone(),
            digest,
            lines: OnceCell::new(),
        });
        while bases.iter().map(|base| base.text.len()).sum::<usize>() > MOST_BASE_BYTES {
            bases.pop_front();
        }
        write_row(connection, request, name, Body::Blob(blob, None))
    }
}

enum Body<'a> {
    Inline(&'a str),
    /// With the edits to make to it, if any.
    Blob(i64, Option<Vec<u8>>),
}

pub fn write(connection: &Connection, request: i64, name: &str, text: &str) -> Result<()> {
    let body = match text.len() {
        ..=LARGEST_INLINE => Body::Inline(text),
        _ => Body::Blob(write_blob(connection, text, &Sha256::digest(text))?, None),
    };
    write_row(connection, request, name, body)
}

fn write_row(connection: &Connection, request: i64, name: &str, body: Body) -> Result<()> {
    let (text, blob, edits) = match body {
        Body::Inline(text) => (Some(text), None, None),
        Body::Blob(blob, edits) => (None, Some(blob), edits),
    };
    connection
        .prepare_cached(
            "INSERT OR REPLACE INTO responses (request, name, text, blob, edits) VALUES (?1, ?2, ?3, ?4, ?5)",
        )?
        .execute(params![request, name, text, blob, edits])?;
    Ok(())
}

fn find_blob(connection: &Connection, digest: &[u8]) -> Result<Option<i64>> {
    let mut find = connection.prepare_cached("SELECT id FROM blobs WHERE sha256 = ?1")?;
    Ok(find.query_row([digest], |row| row.get(0)).optional()?)
}

fn write_blob(connection: &Connection, text: &str, digest: &[u8]) -> Result<i64> {
    if let Some(id) = find_blob(connection, digest)? {
        return Ok(id);
    }
    let data = zstd::bulk::compress(text.as_bytes(), 1)?;
    let mut insert =
        connection.prepare_cached("INSERT INTO blobs (sha256, data) VALUES (?1, ?2)")?;
    Ok(insert.insert(params![digest, data])?)
}

/// The pieces of a request's reply, by name; with `only`, just that one.
pub fn read(
    connection: &Connection,
    request_id: &str,
    only: Option<&str>,
) -> Result<Vec<(String, String)>> {
    let mut select = connection.prepare_cached(
        "SELECT name, text, data, edits FROM requests
         JOIN responses ON request = seq LEFT JOIN blobs ON blobs.id = blob
         WHERE requests.id = ?1 AND (?2 IS NULL OR name = ?2)",
    )?;
    let rows = select.query_map(params![request_id, only], |row| row.try_into())?;
    rows.map(|row| {
        let (name, text, data, edits): (String, Option<String>, Blob, Blob) = row?;
        let Some(data) = data else { return Ok((name, text.unwrap_or_default())) };
        let whole = String::from_utf8(zstd::decode_all(&data[..])?)?;
        let Some(edits) = edits else { return Ok((name, whole)) };
        let pieces: Vec<Piece> = serde_json::from_slice(&zstd::decode_all(&edits[..])?)?;
        Ok((name, edits::apply(&pieces, &whole, usize::MAX).context("a stored part is damaged")?))
    })
    .collect()
}
