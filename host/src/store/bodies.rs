//! The pieces of a stored reply. Large ones are compressed, and kept once for each content.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};
use sha2::{Digest, Sha256};

/// The MCP result, as JSON. A part's name cannot start with a colon.
pub const RESULT: &str = ":result";
/// The text that the client got.
pub const DELIVERED: &str = ":delivered";
/// An empty mark on a call that was answered without passing the chain.
pub const ASIDE: &str = ":aside";

const LARGEST_INLINE: usize = 900;

pub fn write(connection: &Connection, request: i64, name: &str, text: &str) -> Result<()> {
    let blob = (text.len() > LARGEST_INLINE).then(|| write_blob(connection, text)).transpose()?;
    connection
        .prepare_cached(
            "INSERT OR REPLACE INTO responses (request, name, text, blob) VALUES (?1, ?2, ?3, ?4)",
        )?
        .execute(params![request, name, blob.is_none().then_some(text), blob])?;
    Ok(())
}

fn write_blob(connection: &Connection, text: &str) -> Result<i64> {
    let digest = Sha256::digest(text).to_vec();
    let mut find = connection.prepare_cached("SELECT id FROM blobs WHERE sha256 = ?1")?;
    if let Some(id) = find.query_row([&digest], |row| row.get(0)).optional()? {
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
        "SELECT name, text, data FROM requests
         JOIN responses ON request = seq LEFT JOIN blobs ON blobs.id = blob
         WHERE requests.id = ?1 AND (?2 IS NULL OR name = ?2)",
    )?;
    let rows = select.query_map(params![request_id, only], |row| row.try_into())?;
    rows.map(|row| {
        let (name, text, data): (String, Option<String>, Option<Vec<u8>>) = row?;
        let unpack = |data: Vec<u8>| anyhow::Ok(String::from_utf8(zstd::decode_all(&data[..])?)?);
        Ok((name, data.map(unpack).transpose()?.or(text).unwrap_or_default()))
    })
    .collect()
}
