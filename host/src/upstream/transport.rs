//! rmcp's transport to a child. It shares the lines with the side channel, passes results on
//! as they are, and survives whatever else the child prints.

use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::model::{
    ClientJsonRpcMessage, CustomResult, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
    ServerResult,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleClient};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::link::Link;
use super::{Unanswered, side_channel};
use crate::framing::{self, Frame, LineReader, LineWriter};
use crate::platform::Input;
use crate::text;

const TOO_LONG: &str =
    "Upstream's reply is over the limit of 64 MiB. The call did run; ask for less.";

/// A line that is this many times too long will never end, and the child is given up on.
const ENDLESS: usize = 4;

pub struct ChildTransport {
    writer: LineWriter,
    messages: mpsc::UnboundedReceiver<ServerJsonRpcMessage>,
    unanswered: Arc<Mutex<Unanswered>>,
}

struct Reader {
    link: Arc<Link>,
    writer: LineWriter,
    messages: mpsc::UnboundedSender<ServerJsonRpcMessage>,
    unanswered: Arc<Mutex<Unanswered>>,
    has_shaken_hands: bool,
}

impl ChildTransport {
    /// The task ends when the child's output does.
    pub fn new(
        writer: LineWriter,
        lines: LineReader<Input>,
        link: Arc<Link>,
    ) -> (Self, JoinHandle<()>) {
        let (sender, messages) = mpsc::unbounded_channel();
        let unanswered = Arc::<Mutex<_>>::default();
        let reader = Reader {
            link,
            writer: writer.clone(),
            messages: sender,
            unanswered: unanswered.clone(),
            has_shaken_hands: false,
        };
        (Self { writer, messages, unanswered }, tokio::spawn(reader.run(lines)))
    }
}

impl Reader {
    async fn run(mut self, mut lines: LineReader<Input>) {
        while let Some(frame) = lines.next().await {
            match frame {
                Frame::Line(line) if line.starts_with(side_channel::PREFIX) => {
                    self.link.side_channel.receive(&line, &self.writer);
                }
                Frame::Line(line) => self.receive(&line).await,
                // Replies would be lost in it, and it does not show that any call has run.
                Frame::Overflowing(_) if !lines.is_in_message() => {
                    return tracing::warn!("upstream printed over 64 MiB that are no message");
                }
                Frame::Overflowing(1) => self.fail_unanswered(),
                Frame::Overflowing(ENDLESS) => return,
                Frame::Overflowing(_) | Frame::TooLong { .. } => {}
            }
        }
    }

    async fn receive(&mut self, line: &[u8]) {
        // A banner with no newline of its own ends up in front of a message.
        let start = line.iter().position(|byte| *byte == b'{').unwrap_or_default();
        let Ok(Value::Object(mut message)) = framing::parse(&line[start..]) else {
            return tracing::debug!(
                "upstream printed: {}",
                text::clip(&String::from_utf8_lossy(line), 200)
            );
        };
        let id =
            message.get("id").and_then(|id| serde_json::from_value::<RequestId>(id.clone()).ok());
        let method = message.get("method").and_then(Value::as_str).map(String::from);
        if let (Some(id), None) = (&id, &method) {
            self.unanswered.lock().0.remove(id);
        }
        let message = match (id, method.as_deref(), message.get_mut("result")) {
            (None, Some(method), _) if method != "notifications/cancelled" => {
                return self.link.relay(method, message.remove("params")).await;
            }
            (Some(id), None, Some(result)) if self.has_shaken_hands => JsonRpcMessage::response(
                ServerResult::CustomResult(CustomResult(result.take())),
                id,
            ),
            (id, method, _) => match (serde_json::from_value(message.into()), id) {
                (Ok(typed), _) => typed,
                (Err(_), Some(id)) if method.is_none() => {
                    failure("Upstream's reply is not valid JSON-RPC.", id)
                }
                (Err(_), _) => {
                    return tracing::debug!("upstream printed JSON that is not a message");
                }
            },
        };
        self.has_shaken_hands |= matches!(message, JsonRpcMessage::Response(_));
        let _ = self.messages.send(message);
    }

    /// There is no telling whose answer the line is, and it may never end.
    fn fail_unanswered(&self) {
        tracing::warn!("upstream sent a line of over 64 MiB");
        self.link.side_channel.fail_waiting(TOO_LONG);
        for id in self.unanswered.lock().0.drain() {
            let _ = self.messages.send(failure(TOO_LONG, id));
        }
    }
}

/// The code of an error that is ours, and so is shown to the agent and not passed on as upstream's.
pub const PROXY_ERROR: i32 = -32_099;

fn failure(reason: &'static str, id: RequestId) -> ServerJsonRpcMessage {
    JsonRpcMessage::error(
        ErrorData::new(rmcp::model::ErrorCode(PROXY_ERROR), reason, None),
        Some(id),
    )
}

impl Transport<RoleClient> for ChildTransport {
    type Error = std::io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = std::io::Result<()>> + Send + 'static {
        self.unanswered.lock().track(&message);
        std::future::ready(self.writer.send(&message))
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.messages.recv().await
    }

    async fn close(&mut self) -> std::io::Result<()> {
        self.writer.close();
        Ok(())
    }
}
