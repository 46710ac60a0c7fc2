//! pwproxy's own Node processes, each of which runs one browser and Playwright MCP for a group of
//! sessions. Their source is `host/side-channel/entry`.

mod group;
mod pool;

use anyhow::{Error, Result, anyhow};
use serde_json::Value;
use tokio::io::AsyncRead;

pub use self::pool::{Member, Pool};
use super::process::Ending;
use super::side_channel::PREFIX;
use crate::framing::{self, Frame, LineReader};

/// Why a session got no upstream.
pub enum NoStart {
    /// Trying again at once would change nothing.
    Refused(Error),
    Died(Ending),
}

impl From<Error> for NoStart {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

/// What an entry says first, on its output and on each connection: `ready`, or `refused`.
/// None if it ends, or stays silent, instead.
pub async fn answer_from(lines: &mut LineReader<impl AsyncRead + Unpin>) -> Option<Result<Value>> {
    let read = async {
        loop {
            match lines.next().await? {
                Frame::Line(line) if line.starts_with(PREFIX) => return framing::parse(&line).ok(),
                _ => {}
            }
        }
    };
    let answer: Value = tokio::time::timeout(super::START_TIMEOUT, read).await.ok()??;
    Some(match answer["reason"].as_str() {
        Some(reason) => Err(anyhow!("{reason}")),
        None => Ok(answer),
    })
}
