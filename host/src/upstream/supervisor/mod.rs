//! One session's upstream. It is started when needed, watched, and started again when it dies.

mod health;
mod monitor;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rmcp::ServiceError;
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};
use tokio::task::JoinHandle;

use super::connection::{Connection, result_json};
use super::link::{Link, ProgressTokens};
use super::side_channel::{Loss, SideChannel};
use super::transport::PROXY_ERROR;
use super::{Attachment, Client, Launcher, Profile, advice, logs};
use crate::chain::{Call, Replacement, Reply, RpcError, Turn};

const INTERNAL_ERROR: i32 = -32_603;

/// How long a changed tool list is waited for before the old one is used.
const RELIST_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone)]
enum State {
    Stopped,
    Starting,
    Running(Connection),
    /// It has died, for this reason, and is about to be started again.
    Restarting(String),
    /// It cannot be started, and no attempt is made before `until`.
    Down {
        reason: String,
        until: Instant,
    },
}

pub struct Supervisor {
    pub(super) launcher: Arc<Launcher>,
    pub(super) session_id: String,
    pub output_folder: PathBuf,
    pub profile: Mutex<Profile>,
    pub attachment: OnceLock<Attachment>,
    /// Whether it sees the tabs of a shared profile that no session opened. Its first call decides.
    is_first: OnceLock<bool>,
    link: Arc<Link>,
    state: watch::Sender<State>,
    /// Its tool list as JSON, once a child has given one.
    tools: Mutex<Option<Arc<str>>>,
    /// Held while a tool call is in flight. A server that is busy with one may not answer pings.
    calling: tokio::sync::Mutex<()>,
    monitor: Mutex<Option<(JoinHandle<()>, oneshot::Sender<Loss>)>>,
}

impl Supervisor {
    pub fn new(launcher: Arc<Launcher>, session_id: &str, profile: Profile) -> Arc<Self> {
        Arc::new(Self {
            output_folder: launcher.output_folder(session_id),
            launcher,
            session_id: session_id.into(),
            profile: Mutex::new(profile),
            attachment: OnceLock::new(),
            is_first: OnceLock::new(),
            link: Arc::default(),
            state: watch::Sender::new(State::Stopped),
            tools: Mutex::default(),
            calling: tokio::sync::Mutex::default(),
            monitor: Mutex::default(),
        })
    }

    pub fn side_channel(&self) -> &SideChannel {
        &self.link.side_channel
    }

    pub fn is_playwright(&self) -> bool {
        self.launcher.is_playwright()
    }

    /// The one that made the latest call.
    pub fn client(&self) -> Option<Arc<dyn Client>> {
        self.link.client()
    }

    pub fn set_client(&self, client: Option<Arc<dyn Client>>) {
        *self.link.client.lock() = client;
    }

    /// Whether it should be running and is not.
    pub fn is_down(&self) -> bool {
        matches!(*self.state.borrow(), State::Restarting(_) | State::Down { .. })
    }

    /// A provider's session is good for one connection, so once its browser is lost it is ended,
    /// and the next start gets a new one.
    pub async fn end_spent_lease(&self) {
        if self.launcher.has_remote_sessions()
            && let Some((reason, cause)) = self.side_channel().loss()
        {
            self.stop(reason, &cause).await;
        }
    }

    /// Waits while a provider makes the browser, which can take minutes. Returns whether it had to.
    pub async fn outwait_provider(&self) -> bool {
        let is_starting = |state: &State| matches!(state, State::Starting);
        let has_to = self.launcher.has_remote_sessions() && is_starting(&self.state.borrow());
        if has_to {
            let _ = self.state.subscribe().wait_for(|state| !is_starting(state)).await;
        }
        has_to
    }

    /// Starts the child in the background, unless it is running or must not be started yet.
    pub fn start(self: &Arc<Self>) {
        let mut monitor = self.monitor.lock();
        let may_start = match &*self.state.borrow() {
            State::Stopped => true,
            State::Down { until, .. } => *until <= Instant::now(),
            _ => false,
        };
        if may_start {
            self.state.send_replace(State::Starting);
            let (stop, stopped) = oneshot::channel();
            *monitor = Some((tokio::spawn(monitor::run(self.clone(), stopped)), stop));
        }
    }

    /// Stops the child cleanly. The plugins will hear `reason` and `cause`.
    pub async fn stop(&self, reason: Replacement, cause: &str) {
        let monitor = self.monitor.lock().take();
        if let Some((task, stop)) = monitor {
            let _ = stop.send((reason, cause.into()));
            let _ = task.await;
            self.state.send_replace(State::Stopped);
        }
        if reason == Replacement::Closed {
            self.launcher.pool.session_ended(&self.session_id);
        }
    }

    /// Waits for a child, through restarts if `patient`.
    async fn connection(self: &Arc<Self>, patient: bool) -> Result<Connection, String> {
        self.start();
        let mut state = self.state.subscribe();
        loop {
            match &*state.borrow_and_update() {
                State::Running(connection) if !connection.is_closed() => {
                    return Ok(connection.clone());
                }
                State::Stopped => {
                    return Err(format!("{} has been stopped.", self.launcher.name()));
                }
                State::Restarting(reason) if !patient => return Err(reason.clone()),
                State::Down { reason, until } => return Err(down(reason, *until)),
                _ => {}
            }
            state.changed().await.map_err(|error| error.to_string())?;
        }
    }

    /// Starts the child, and fails on its first failure. Returns the result of its handshake.
    pub async fn try_start(self: &Arc<Self>) -> Result<Value, String> {
        self.connection(false).await.map(|connection| connection.info())
    }

    /// The tool list as JSON. It waits for the child only if nothing is known about it.
    pub async fn tools(self: &Arc<Self>) -> Result<Arc<str>, String> {
        if *self.link.tools_are_stale.borrow() {
            let mut stale = self.link.tools_are_stale.subscribe();
            let _ = tokio::time::timeout(RELIST_PATIENCE, stale.wait_for(|stale| !stale)).await;
            self.link.tools_are_stale.send_replace(false);
        }
        let known = || self.tools.lock().clone().or_else(|| self.launcher.known_tools());
        if known().is_none() {
            self.connection(true).await?;
        }
        Ok(known().unwrap_or_else(|| "[]".into()))
    }

    /// Any request but a tool call.
    pub async fn request(
        self: &Arc<Self>,
        method: &str,
        params: Option<Value>,
    ) -> Result<Value, RpcError> {
        let internal = |message| RpcError { code: INTERNAL_ERROR, message, data: None };
        let connection = self.connection(true).await.map_err(internal)?;
        let params = logs::ask(&connection, self.link.client(), method, params).await;
        match connection.request(method, params).await {
            Err(ServiceError::McpError(error)) => Err(error.into()),
            answer => answer.map_err(|error| {
                internal(format!("{} did not answer: {error}", self.launcher.name()))
            }),
        }
    }

    /// Passes on a notification that has no parameters, if the child is running.
    pub async fn notify(&self, method: &str) {
        let state = self.state.borrow().clone();
        if let State::Running(connection) = state {
            connection.notify(method).await;
        }
    }

    /// Sends a call, once. It is never repeated, whatever happens to it.
    pub async fn call(self: &Arc<Self>, call: &Call, turn: &Turn) -> Reply {
        let connection = tokio::select! {
            biased;
            () = turn.abandoned() => return Reply::error("The call was given up before it was sent."),
            connection = self.connection(true) => match connection {
                Ok(connection) => connection,
                Err(reason) => return Reply::error(reason),
            },
        };
        let side_channel = self.side_channel();
        if let Some((Replacement::Crash, cause)) = side_channel.loss() {
            return Reply::error(format!("This call did not run: {cause}. Call it again."));
        }
        let _calling = self.calling.lock().await;
        *self.link.progress.lock() =
            turn.progress_token.clone().map(|clients| ProgressTokens { clients, upstreams: None });
        // In this order, a call that is reported as not run cannot be sent after all.
        turn.mark_sent();
        if turn.is_abandoned() {
            return Reply::error("The call was given up before it was sent.");
        }
        side_channel.note_call();
        let answer = self.exchange(&connection, call, turn).await;
        *self.link.progress.lock() = None;

        let closes_browser = self.launcher.is_playwright() && &*call.tool == "browser_close";
        match (answer, side_channel.loss()) {
            (Ok(result), _) if closes_browser => {
                side_channel.record_loss(Replacement::Closed, "the agent closed the browser");
                Reply::from_result(result)
            }
            (_, Some((Replacement::Crash, cause))) => unknown_outcome(&cause),
            (Ok(result), _) => match Reply::from_result(result) {
                reply if reply.is_error && self.lacks_a_browser() => advice::with_fix(reply),
                reply => reply,
            },
            (Err(ServiceError::McpError(error)), _) => Reply {
                rpc_error: (error.code.0 != PROXY_ERROR).then(|| Box::new(error.clone().into())),
                ..Reply::error(&error.message)
            },
            (Err(ServiceError::Cancelled { .. }), _) => Reply::error("The call was cancelled."),
            (Err(_), _) => {
                // The next call must find the loss recorded.
                let mut state = self.state.subscribe();
                let _ = state
                    .wait_for(|state| !matches!(state, State::Running(open) if open.is_closed()))
                    .await;
                unknown_outcome(&format!("{} ended", self.launcher.name()))
            }
        }
    }

    fn lacks_a_browser(&self) -> bool {
        self.launcher.is_playwright() && !self.side_channel().browser_is_open()
    }

    async fn exchange(
        &self,
        connection: &Connection,
        call: &Call,
        turn: &Turn,
    ) -> Result<Value, ServiceError> {
        let mut params = json!({ "name": call.tool, "arguments": call.arguments });
        if self.launcher.is_playwright() {
            let first = self.is_first.get_or_init(|| {
                self.attachment.get().is_some()
                    || self.launcher.pool.take_first_place(&self.session_id)
            });
            params["pwproxy"] = json!({ "skip": call.taken_over, "first": first });
        }
        let params = logs::ask(connection, self.link.client(), "tools/call", Some(params)).await;
        let mut request = connection.send("tools/call", params).await?;
        if let Some(progress) = &mut *self.link.progress.lock() {
            progress.upstreams = Some(json!(request.progress_token));
        }
        let cancelled = async {
            turn.cancelled.cancelled().await;
            // Answering a timeout also ends the client's request, but the action must be waited for.
            if turn.expired.is_cancelled() {
                std::future::pending().await
            }
        };
        tokio::select! {
            answer = &mut request.rx => answer.unwrap_or(Err(ServiceError::TransportClosed)).map(result_json),
            () = cancelled => {
                request.cancel(Some("the client cancelled the call".into())).await?;
                Err(ServiceError::Cancelled { reason: None })
            }
        }
    }
}

fn unknown_outcome(cause: &str) -> Reply {
    Reply::error(format!(
        "Outcome unknown: {cause} while this call was running. It was not repeated. \
         Check whether it took effect before you try it again."
    ))
}

fn down(reason: &str, until: Instant) -> String {
    match until.checked_duration_since(Instant::now()) {
        Some(wait) => {
            format!("Too many restarts; the next try is in {} s. {reason}", wait.as_secs() + 1)
        }
        None => reason.into(),
    }
}

impl From<rmcp::ErrorData> for RpcError {
    fn from(error: rmcp::ErrorData) -> Self {
        Self { code: error.code.0, message: error.message.into(), data: error.data }
    }
}
