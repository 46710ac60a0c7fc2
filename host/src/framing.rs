//! JSON messages, one to a line, as both the client and upstream send them.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

pub const MAX_MESSAGE_BYTES: usize = 64 << 20;

/// How much is kept of each end of a line that is too long, to find its id.
const EDGE_BYTES: usize = 256;

#[derive(Debug, PartialEq)]
pub enum Frame {
    Line(Vec<u8>),
    /// The line has passed the limit this many times over, and goes on. It is being discarded.
    Overflowing(usize),
    /// A line that was too long has ended.
    TooLong {
        id: Option<Value>,
    },
}

pub struct LineReader<R> {
    input: BufReader<R>,
    limit: usize,
    /// The line so far; once it is too long, only its two ends.
    line: Vec<u8>,
    length: usize,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub fn new(input: R, limit: usize) -> Self {
        Self {
            input: BufReader::with_capacity(64 << 10, input),
            limit,
            line: Vec::new(),
            length: 0,
        }
    }

    /// The next frame, or nothing at the end of the input. Dropping the future loses no data.
    pub async fn next(&mut self) -> Option<Frame> {
        loop {
            let available = self.input.fill_buf().await.unwrap_or_default();
            if available.is_empty() {
                return (self.length > 0).then(|| self.finish());
            }
            let scanned = std::io::BufRead::skip_until(&mut &*available, b'\n').unwrap_or_default();
            let ends = available[..scanned].ends_with(b"\n");
            let taken = scanned - usize::from(ends);
            let overflows_before = self.length.saturating_sub(1) / self.limit;
            self.line.extend_from_slice(&available[..taken]);
            self.length += taken;
            if self.length > self.limit && self.line.len() > 2 * EDGE_BYTES {
                self.line =
                    [&self.line[..EDGE_BYTES], &self.line[self.line.len() - EDGE_BYTES..]].concat();
            }
            let overflows = self.length.saturating_sub(1) / self.limit;
            if overflows > overflows_before {
                self.input.consume(taken);
                return Some(Frame::Overflowing(overflows));
            }
            self.input.consume(scanned);
            if ends {
                return Some(self.finish());
            }
        }
    }

    /// Whether the line that is being read could be a message at all.
    pub fn is_in_message(&self) -> bool {
        self.line.trim_ascii_start().starts_with(b"{")
    }

    fn finish(&mut self) -> Frame {
        let line = std::mem::take(&mut self.line);
        match std::mem::take(&mut self.length) > self.limit {
            true => Frame::TooLong { id: id_at_either_end(&String::from_utf8_lossy(&line)) },
            false => Frame::Line(line),
        }
    }
}

/// Writers put a message's id before its params or after them; an id inside them is not it.
fn id_at_either_end(ends: &str) -> Option<Value> {
    let parse = |text: &str| serde_json::from_str(text.trim_start().strip_prefix(':')?).ok();
    let before = ends.trim_start().get(1..)?.split('{').next()?;
    let after = ends.trim_end().strip_suffix('}')?.rsplit('}').next()?;
    [before, after]
        .into_iter()
        .find_map(|text| parse(text.split_once("\"id\"")?.1.split(',').next()?))
}

/// Parses a line. Bytes that are not UTF-8 and halves of surrogate pairs become U+FFFD.
pub fn parse<T: DeserializeOwned>(line: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(line).or_else(|_| serde_json::from_str(&repair(line)))
}

pub fn repair(line: &[u8]) -> String {
    let text: Cow<str> = String::from_utf8_lossy(line);
    let mut rest = text.trim_start_matches('\u{feff}');
    let mut repaired = String::with_capacity(rest.len());
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    while let Some(at) = rest.find('\\') {
        repaired.push_str(&rest[..at]);
        rest = &rest[at..];
        let (kept, skipped) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (&rest[..12], 12),
            (Some(0xd800..0xe000), _) => ("\u{fffd}", 6),
            _ if rest.starts_with("\\\\") => (&rest[..2], 2),
            _ => (&rest[..1], 1),
        };
        repaired.push_str(kept);
        rest = &rest[skipped..];
    }
    repaired + rest
}

/// Writes whole lines in the order that they were queued, from any task.
#[derive(Clone)]
pub struct LineWriter(mpsc::UnboundedSender<Option<Vec<u8>>>);

impl LineWriter {
    /// The task ends, and closes `output`, once [`Self::close`] has its turn.
    pub fn spawn(mut output: impl AsyncWrite + Send + Unpin + 'static) -> (Self, JoinHandle<()>) {
        let (queue, mut lines) = mpsc::unbounded_channel::<Option<Vec<u8>>>();
        let task = tokio::spawn(async move {
            while let Some(Some(line)) = lines.recv().await {
                if output.write_all(&line).await.is_err() || output.flush().await.is_err() {
                    break;
                }
            }
        });
        (Self(queue), task)
    }

    pub fn send(&self, message: &impl Serialize) -> std::io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.0.send(Some(line)).map_err(|_| std::io::ErrorKind::BrokenPipe.into())
    }

    pub fn close(&self) {
        let _ = self.0.send(None);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[tokio::test]
    async fn a_long_line_is_discarded_and_its_id_kept() {
        let long = "x".repeat(1000);
        let input = format!("{{\"params\":{{\"id\":1,\"a\":\"{long}\"}},\"id\":\"b\"}}\nnext");
        let mut reader = LineReader::new(input.as_bytes(), 600);
        assert_eq!(reader.next().await, Some(Frame::Overflowing(1)));
        assert_eq!(reader.next().await, Some(Frame::TooLong { id: Some(json!("b")) }));
        assert_eq!(reader.next().await, Some(Frame::Line(b"next".into())));
        assert_eq!(reader.next().await, None);
    }

    #[test]
    fn an_id_is_found_only_at_the_top_level() {
        assert_eq!(id_at_either_end(r#"{"id": 7, "params":{"id":1}}"#), Some(json!(7)));
        assert_eq!(id_at_either_end(r#"{"params":{"id":1}}"#), None);
    }

    #[test]
    fn half_a_surrogate_pair_is_replaced() {
        let parsed: String = parse(br#""\ud83d \ud83d\ude00 \\ud83d \ude00""#).unwrap();
        assert_eq!(parsed, "\u{fffd} 😀 \\ud83d \u{fffd}");
    }
}
