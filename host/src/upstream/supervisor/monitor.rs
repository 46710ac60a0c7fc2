//! The task that owns a supervisor's child, from its start until it is stopped or given up on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use rmcp::service::ClientInitializeError;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::{State, Supervisor};
use crate::chain::Replacement;
use crate::upstream::child::{Connection, Process};
use crate::upstream::restarts::{Restarts, Verdict};
use crate::upstream::side_channel::Loss;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(120);

/// One missed ping may only mean that the machine slept.
const MISSED_PINGS: usize = 3;

/// Time for a child whose output has ended to say how it did.
const LAST_BREATH: Duration = Duration::from_millis(200);

pub async fn run(supervisor: Arc<Supervisor>, mut stop: oneshot::Receiver<Loss>) {
    let (name, settings) = (supervisor.launcher.name(), &supervisor.launcher.settings);
    let secrets = &supervisor.launcher.secrets;
    let mut restarts = Restarts::new(settings.max_restarts, settings.restart_window);
    let mut discover = false;
    loop {
        let spawned = tokio::select! {
            spawned = spawn(&supervisor) => spawned,
            _ = &mut stop => return,
        };
        let mut process = match spawned {
            Ok(process) => process,
            // Trying again at once would change nothing, but the next call does.
            Err(error) => return give_up(&supervisor, format!("{error:#}"), Instant::now()),
        };
        let failure = tokio::select! {
            failure = serve(&supervisor, &mut process, &mut discover) => failure,
            stopped = &mut stop => {
                let (reason, cause) = stopped.unwrap_or((Replacement::Closed, String::new()));
                supervisor.side_channel().detach(reason, cause.clone());
                process.stop(settings.shutdown_timeout, secrets).await;
                return supervisor.side_channel().detach(reason, cause);
            }
        };
        let cause = format!("{name} {failure}");
        supervisor.side_channel().detach(Replacement::Crash, cause.clone());
        supervisor.state.send_replace(State::Starting);
        let (status, stderr) = process.stop(LAST_BREATH, secrets).await;
        supervisor.side_channel().detach(Replacement::Crash, cause.clone());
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

async fn spawn(supervisor: &Supervisor) -> Result<Process> {
    // The name is short because the browser puts sockets there, whose paths are limited.
    let scratch = crate::platform::private_temporary_folder("pwp")?;
    let profile = supervisor.profile.lock().clone();
    let (attachment, output) = (supervisor.attachment.get(), &supervisor.output_folder);
    let (command, lease) =
        supervisor.launcher.command(&profile, attachment, output, scratch.path()).await?;
    Process::spawn(command, scratch, lease, &supervisor.link)
}

/// Runs until the child is of no more use, and says why not.
async fn serve(
    supervisor: &Supervisor,
    process: &mut Process,
    discover: &mut bool,
) -> &'static str {
    let handshake = async {
        let connection = process.connect(&supervisor.link, *discover).await.map_err(|error| {
            // A server that refuses one era's handshake is offered the other's next time.
            *discover ^= matches!(*error, ClientInitializeError::JsonRpcError(_));
            tracing::debug!("the handshake failed: {error}");
        })?;
        let tools = connection.list_tools().await.map_err(drop)?;
        Ok((connection, tools))
    };
    let (connection, tools) = match timeout(HANDSHAKE_TIMEOUT, handshake).await {
        Ok(Ok(ready)) => ready,
        Ok(Err(())) => return "failed to start",
        Err(_) => return "did not start within 120 s",
    };
    supervisor.launcher.remember_tools(&tools);
    supervisor.launcher.remember_handshake(&connection.info());
    *supervisor.tools.lock() = Some(tools);
    supervisor.state.send_replace(State::Running(connection.clone()));
    tokio::select! {
        () = process.ended() => "ended",
        () = stops_answering(supervisor, &connection) => "stopped answering",
        () = follow_tools(supervisor, &connection) => "ended",
    }
}

async fn stops_answering(supervisor: &Supervisor, connection: &Connection) {
    let interval = supervisor.launcher.settings.health_check_interval;
    let patience = interval.clamp(Duration::from_secs(2), Duration::from_secs(10));
    let mut missed = 0;
    while missed < MISSED_PINGS {
        if missed == 0 {
            sleep(interval).await;
        }
        // Any answer will do, even an error. A call in flight has a timeout of its own.
        let answered = timeout(patience, connection.request("ping", None)).await.is_ok();
        missed = if answered || supervisor.calling.try_lock().is_err() { 0 } else { missed + 1 };
    }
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
