//! MCP over standard input and output. A bad line gets an error, and the next is read as usual.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, GetExtensions, JsonRpcMessage, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use super::Handler;
use super::arrival::Arrivals;
use crate::framing::{self, Frame, LineReader, LineWriter, MAX_MESSAGE_BYTES};
use crate::platform;
use crate::session::{Connection, Sessions};

const PARSE_ERROR: i32 = -32_700;
const INVALID_REQUEST: i32 = -32_600;

/// Serves until the input ends or the process is asked to, then shuts the sessions down.
pub async fn serve(sessions: Arc<Sessions>) -> Result<()> {
    let asked_to_end = platform::shutdown_signal()?;
    let (transport, output) = StdioTransport::open();
    let handler = Handler::new(Arc::new(Connection::new(sessions.clone())), true);
    // In a task of its own, so that replies still go out while the sessions drain.
    let serving = tokio::spawn(async move {
        match handler.serve(transport).await {
            Ok(service) => drop(service.waiting().await),
            Err(error) => tracing::debug!("the client left before its first request: {error}"),
        }
    });
    tokio::select! {
        _ = serving => {}
        () = asked_to_end => {}
    }
    sessions.shut_down().await;
    output.finish().await;
    Ok(())
}

/// The replies that are still on their way out.
pub struct Output(LineWriter, JoinHandle<()>);

impl Output {
    pub async fn finish(self) {
        self.0.close();
        let _ = tokio::time::timeout(Duration::from_secs(1), self.1).await;
    }
}

pub struct StdioTransport {
    lines: LineReader<platform::Input>,
    writer: LineWriter,
    arrivals: Arrivals,
    has_had_request: bool,
}

impl StdioTransport {
    pub fn open() -> (Self, Output) {
        let (input, output) = platform::stdio();
        let (writer, writing) = LineWriter::spawn(output);
        let lines = LineReader::new(input, MAX_MESSAGE_BYTES);
        let output = Output(writer.clone(), writing);
        (Self { lines, writer, arrivals: Arrivals::default(), has_had_request: false }, output)
    }

    fn refuse(&self, id: Option<Value>, code: i32, message: &str) {
        tracing::warn!("a message from the client was refused: {message}");
        let id = id.filter(|id| id.is_string() || id.is_number());
        let _ = self.writer.send(
            &json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } }),
        );
    }

    fn read(&self, line: &[u8]) -> Option<ClientJsonRpcMessage> {
        let message = match framing::parse::<Value>(line) {
            Ok(message) => message,
            Err(error) => {
                self.refuse(
                    None,
                    PARSE_ERROR,
                    &format!("Parse error: {error}. Send one JSON-RPC message on each line."),
                );
                return None;
            }
        };
        let (id, is_call) = (message.get("id").cloned(), message.get("method").is_some());
        match (serde_json::from_value(message), &id) {
            // rmcp would take a request whose id it cannot hold for a notification.
            (Ok(JsonRpcMessage::Notification(_)), Some(_)) => {
                self.refuse(
                    id,
                    INVALID_REQUEST,
                    "Invalid request: an id must be a string or a 64-bit integer.",
                );
            }
            (Ok(message), _) => return Some(message),
            // Neither a notification nor a response is ever answered.
            (Err(_), None) if is_call => {}
            (Err(_), _) => self.refuse(
                id,
                INVALID_REQUEST,
                "Invalid request: this is not a JSON-RPC 2.0 message. Batches are not supported.",
            ),
        }
        None
    }
}

impl Transport<RoleServer> for StdioTransport {
    type Error = std::io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = std::io::Result<()>> + Send + 'static {
        std::future::ready(self.writer.send(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let message = match self.lines.next().await? {
                Frame::Line(line) if !line.trim_ascii().is_empty() => self.read(&line),
                Frame::Line(_) | Frame::Overflowing(_) => None,
                Frame::TooLong { id } => {
                    self.refuse(
                        id,
                        INVALID_REQUEST,
                        "The message is over the limit of 64 MiB, and was not run. Send less.",
                    );
                    None
                }
            };
            match message {
                Some(JsonRpcMessage::Request(mut request)) => {
                    self.has_had_request = true;
                    if let ClientRequest::CallToolRequest(_) = request.request {
                        request.request.extensions_mut().insert(self.arrivals.stamp());
                    }
                    return Some(JsonRpcMessage::Request(request));
                }
                // rmcp would end the connection over a stray response before the handshake.
                Some(message) if self.has_had_request => return Some(message),
                _ => {}
            }
        }
    }

    async fn close(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
