//! The task that owns a supervisor's child, from its start until it is stopped or given up on.

use std::sync::Arc;
use std::time::Instant;

use rmcp::service::ClientInitializeError;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::{State, Supervisor, health};
use crate::chain::Replacement;
use crate::upstream::START_TIMEOUT;
use crate::upstream::child::Child;
use crate::upstream::connection::Connection;
use crate::upstream::entry::NoStart;
use crate::upstream::process::Ending;
use crate::upstream::restarts::{Restarts, Verdict};
use crate::upstream::side_channel::Loss;

/// Why a child is of no more use.
#[derive(Clone, Copy)]
enum Failure {
    NoStart,
    SlowStart,
    Ended,
    Silent,
}

impl Failure {
    fn in_words(self) -> &'static str {
        match self {
            Self::NoStart => "failed to start",
            Self::SlowStart => "did not start within 120 s",
            Self::Ended => "ended",
            Self::Silent => "stopped answering",
        }
    }
}

pub async fn run(supervisor: Arc<Supervisor>, mut stop: oneshot::Receiver<Loss>) {
    let (name, settings) = (supervisor.launcher.name(), &supervisor.launcher.settings);
    let side_channel = supervisor.side_channel();
    supervisor.launcher.pool.keep_tabs(&supervisor.session_id, side_channel.tabs());
    let mut restarts = Restarts::new(settings.max_restarts, settings.restart_window);
    let mut discover = false;
    loop {
        let started = tokio::select! {
            started = Child::start(&supervisor, &supervisor.link) => started,
            _ = &mut stop => return,
        };
        let (cause, Ending { status, stderr }) = match started {
            // Trying again at once would change nothing, but the next call does.
            Err(NoStart::Refused(error)) => {
                return give_up(&supervisor, format!("{error:#}"), Instant::now());
            }
            Err(NoStart::Died(ending)) => {
                (format!("{name} {}", Failure::NoStart.in_words()), ending)
            }
            Ok(mut child) => {
                let failure = tokio::select! {
                    failure = serve(&supervisor, &mut child, &mut discover) => failure,
                    stopped = &mut stop => {
                        let (reason, cause) = stopped.unwrap_or((Replacement::Closed, String::new()));
                        side_channel.detach(reason, cause.clone());
                        child.stop().await;
                        return side_channel.detach(reason, cause);
                    }
                };
                let cause = format!("{name} {}", failure.in_words());
                side_channel.detach(Replacement::Crash, cause.clone());
                supervisor.state.send_replace(State::Starting);
                let ending =
                    child.abandon(matches!(failure, Failure::SlowStart | Failure::Silent)).await;
                side_channel.detach(Replacement::Crash, cause.clone());
                (cause, ending)
            }
        };
        let said = if stderr.is_empty() {
            "It wrote nothing to stderr.".into()
        } else {
            format!("Its last stderr:\n{stderr}")
        };
        let reason = format!("{cause} ({status}). {said}");
        match restarts.after_failure(Instant::now()) {
            Verdict::GiveUpUntil(until) => return give_up(&supervisor, reason, until),
            Verdict::RestartAfter(delay) => {
                tracing::warn!("restarting in {} ms: {reason}", delay.as_millis());
                supervisor.state.send_replace(State::Restarting(reason));
                if timeout(delay, &mut stop).await.is_ok() {
                    return;
                }
            }
        }
    }
}

fn give_up(supervisor: &Supervisor, reason: String, until: Instant) {
    let reason = supervisor.launcher.secrets.scrub(&reason).into_owned();
    tracing::error!("{reason}");
    supervisor.state.send_replace(State::Down { reason, until });
}

/// Runs until the child is of no more use, and says why not.
async fn serve(supervisor: &Supervisor, child: &mut Child, discover: &mut bool) -> Failure {
    let handshake = async {
        let connection = child.connect(&supervisor.link, *discover).await.map_err(|error| {
            // A server that refuses one era's handshake is offered the other's next time.
            *discover ^= matches!(*error, ClientInitializeError::JsonRpcError(_));
            tracing::debug!("the handshake failed: {error}");
        })?;
        let tools = connection.list_tools().await.map_err(drop)?;
        Ok((connection, tools))
    };
    let (connection, tools) = match timeout(START_TIMEOUT, handshake).await {
        Ok(Ok(ready)) => ready,
        Ok(Err(())) => return Failure::NoStart,
        Err(_) => return Failure::SlowStart,
    };
    supervisor.launcher.remember_tools(&tools);
    supervisor.launcher.remember_handshake(&connection.info());
    *supervisor.tools.lock() = Some(tools);
    supervisor.state.send_replace(State::Running(connection.clone()));
    tokio::select! {
        () = child.ended() => Failure::Ended,
        () = stops_answering(supervisor, &connection) => Failure::Silent,
        () = follow_tools(supervisor, &connection) => Failure::Ended,
    }
}

async fn stops_answering(supervisor: &Supervisor, connection: &Connection) {
    // Any answer will do, even an error. A call in flight has a timeout of its own.
    let ping = || connection.request("ping", None);
    let is_excused = || supervisor.calling.try_lock().is_err();
    health::fails(supervisor.launcher.settings.health_check_interval, ping, is_excused).await;
}

/// Keeps the tool list current, and the client told, until the connection closes.
async fn follow_tools(supervisor: &Supervisor, connection: &Connection) {
    if let Some(client) = supervisor.link.client() {
        client.tools_may_have_changed().await;
    }
    loop {
        supervisor.link.tools_changed.notified().await;
        let Ok(tools) = connection.list_tools().await else { return };
        *supervisor.tools.lock() = Some(tools);
        supervisor.link.tools_are_stale.send_replace(false);
        if let Some(client) = supervisor.link.client() {
            client.notify("notifications/tools/list_changed", None).await;
        }
    }
}
