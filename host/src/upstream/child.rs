//! One run of upstream: its process, and the MCP connection to it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rmcp::model::{ClientRequest, CustomRequest, ProtocolVersion, ServerResult};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, PeerRequestOptions,
};
use rmcp::service::{RequestHandle, RunningService};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::link::{Handler, Link};
use super::provider::Lease;
use super::transport::ChildTransport;
use crate::framing::LineWriter;
use crate::platform::ProcessTree;
use crate::secrets::Secrets;

const STDERR_KEPT_BYTES: usize = 1_500;
const MOST_TOOL_PAGES: usize = 100;

pub struct Process {
    child: tokio::process::Child,
    tree: ProcessTree,
    input: LineWriter,
    output: JoinHandle<()>,
    transport: Option<ChildTransport>,
    service: Option<RunningService<RoleClient, Handler>>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_reader: JoinHandle<()>,
    scratch: TempDir,
    lease: Option<Lease>,
}

impl Process {
    pub fn spawn(
        mut command: Command,
        scratch: TempDir,
        lease: Option<Lease>,
        link: &Arc<Link>,
    ) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let program = command.as_std().get_program().display().to_string();
        let (mut child, tree) = ProcessTree::spawn(&mut command, Some(scratch.path()))
            .with_context(|| {
                format!("`{program}` cannot be started; check the command and PATH")
            })?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), stderr_pipe) = pipes.context("the child has no pipes")?;
        let (input, _) = LineWriter::spawn(stdin);
        let (transport, output) = ChildTransport::new(input.clone(), stdout, link.clone());
        let stderr = Arc::<Mutex<_>>::default();
        let stderr_reader = tokio::spawn(keep_tail(stderr_pipe, stderr.clone()));
        Ok(Self {
            child,
            tree,
            input,
            output,
            transport: Some(transport),
            service: None,
            stderr,
            stderr_reader,
            scratch,
            lease,
        })
    }

    /// `discover` is for a server of the era that has no `initialize`.
    pub async fn connect(
        &mut self,
        link: &Arc<Link>,
        discover: bool,
    ) -> Result<Connection, Box<ClientInitializeError>> {
        let transport = self.transport.take().expect("a process is connected to once");
        let lifecycle = match discover {
            true => ClientLifecycleMode::Discover {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            },
            false => ClientLifecycleMode::Initialize,
        };
        let service = Handler(link.clone()).serve_with_lifecycle(transport, lifecycle).await?;
        Ok(Connection(self.service.insert(service).peer().clone()))
    }

    /// Resolves when the child exits or its output ends.
    pub async fn ended(&mut self) {
        tokio::select! {
            _ = self.child.wait() => {}
            _ = &mut self.output => {}
        }
    }

    /// Gives the child `grace` to end by itself, then ends it and all its descendants.
    /// Returns how it ended, and the last of what it wrote to stderr, masked while the lease's
    /// credentials are still known.
    pub async fn stop(mut self, grace: Duration, secrets: &Secrets) -> (String, String) {
        self.input.close();
        if timeout(grace / 4, self.child.wait()).await.is_err() {
            self.tree.ask_to_end();
            let _ = timeout(grace * 3 / 4, self.child.wait()).await;
        }
        let status = self.child.try_wait().ok().flatten();
        drop(self.tree);
        let _ = self.child.kill().await;
        let _ = timeout(Duration::from_millis(100), &mut self.stderr_reader).await;
        self.stderr_reader.abort();
        self.output.abort();
        if let Some(lease) = &mut self.lease {
            lease.release().await;
        }
        remove_scratch(self.scratch.keep(), status.is_some_and(|status| status.success())).await;
        let stderr =
            String::from_utf8_lossy(self.stderr.lock().make_contiguous()).trim().to_owned();
        (
            status.map_or("it was stopped".into(), |status| status.to_string()),
            secrets.scrub(&stderr).into(),
        )
    }
}

/// The first try is waited for, since the proxy may be about to end and the folder holds cookies.
async fn remove_scratch(folder: PathBuf, ended_cleanly: bool) {
    if tokio::fs::remove_dir_all(&folder).await.is_ok() && ended_cleanly {
        return;
    }
    // A browser that has just lost its parent may still be writing its profile.
    tokio::spawn(async move {
        for _ in 0..20 {
            tokio::time::sleep(Duration::from_millis(100)).await;
            let _ = tokio::fs::remove_dir_all(&folder).await;
        }
    });
}

async fn keep_tail(mut pipe: ChildStderr, tail: Arc<Mutex<VecDeque<u8>>>) {
    let mut buffer = vec![0; 16 << 10];
    while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
        let mut tail = tail.lock();
        tail.extend(&buffer[..count]);
        if let Some(excess @ 1..) = tail.len().checked_sub(STDERR_KEPT_BYTES) {
            // Cut between words, since half a secret would not be masked.
            let word_ends = tail.iter().skip(excess).position(u8::is_ascii_whitespace);
            tail.drain(..excess + word_ends.unwrap_or_default());
        }
    }
}

#[derive(Clone)]
pub struct Connection(Peer<RoleClient>);

impl Connection {
    /// The result of the handshake.
    pub fn info(&self) -> Value {
        json!(self.0.peer_info().as_deref())
    }

    pub fn is_closed(&self) -> bool {
        self.0.is_transport_closed()
    }

    pub async fn send(
        &self,
        method: &str,
        params: Option<Value>,
    ) -> Result<RequestHandle<RoleClient>, ServiceError> {
        let request = ClientRequest::CustomRequest(CustomRequest::new(method, params));
        self.0.send_cancellable_request(request, PeerRequestOptions::no_options()).await
    }

    pub async fn request(
        &self,
        method: &str,
        params: Option<Value>,
    ) -> Result<Value, ServiceError> {
        self.send(method, params).await?.await_response().await.map(result_json)
    }

    pub async fn notify(&self, method: &str) {
        let _ = self
            .0
            .send_notification(rmcp::model::CustomNotification::new(method, None).into())
            .await;
    }

    /// All pages of the tool list, as a JSON array.
    pub async fn list_tools(&self) -> Result<Arc<str>, ServiceError> {
        let (mut tools, mut params) = (Vec::new(), None);
        for _ in 0..MOST_TOOL_PAGES {
            let mut page = match self.request("tools/list", params).await {
                // A server may offer only resources or prompts.
                Err(ServiceError::McpError(_)) => break,
                page => page?,
            };
            tools.extend(
                page.get_mut("tools")
                    .and_then(Value::as_array_mut)
                    .map(std::mem::take)
                    .unwrap_or_default(),
            );
            let Some(cursor) = page["nextCursor"].as_str() else { break };
            params = Some(json!({ "cursor": cursor }));
        }
        Ok(Value::from(tools).to_string().into())
    }
}

pub fn result_json(result: ServerResult) -> Value {
    match result {
        ServerResult::CustomResult(custom) => custom.0,
        typed => json!(typed),
    }
}
