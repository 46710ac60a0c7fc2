//! Makes one stream of this process's and those of all other proxies, also of ones that start later.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::body::Body;
use axum::http::Request;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{interval, timeout};

use super::outbox::{HEARTBEAT, Kind, Outbox};
use super::{Subscription, own};
use crate::config::Settings;
use crate::server::local::Peer;
use crate::session::Sessions;

const DISCOVERY: Duration = Duration::from_millis(500);
/// How long the first state waits for a proxy that is slow to answer.
const FIRST_STATE: Duration = Duration::from_secs(2);

const NOT_RUNNING: &str = "This session is not running, so it has no screen.";

/// Each proxy's last state, by the path of its note. It is null until the first has come.
type States = watch::Sender<BTreeMap<PathBuf, Value>>;

pub async fn merge(
    sessions: Arc<Sessions>,
    subscription: Subscription,
    with_peers: bool,
    outbox: Arc<Outbox>,
) {
    let states = States::new([(PathBuf::new(), Value::Null)].into());
    let on_own_state = |state| states.send_modify(|all| drop(all.insert(PathBuf::new(), state)));
    tokio::select! {
        // The peers are listed first, so that the first state waits for them.
        biased;
        () = follow_all(&sessions.services.settings, &subscription, &outbox, &states), if with_peers => {}
        () = own::follow(&sessions, &subscription, &outbox, on_own_state) => {}
        () = publish(&subscription, &outbox, &states) => {}
    }
}

async fn publish(subscription: &Subscription, outbox: &Outbox, states: &States) {
    let mut changes = states.subscribe();
    let _ = timeout(FIRST_STATE, changes.wait_for(|all| !all.values().any(Value::is_null))).await;
    let (mut last, mut was_running) = (Value::Null, true);
    loop {
        let [sessions, questions] = {
            let all = changes.borrow_and_update();
            ["sessions", "questions"].map(|name| {
                Vec::from_iter(all.values().filter_map(|it| it[name].as_array()).flatten().cloned())
            })
        };
        let is_running = sessions
            .iter()
            .any(|it| subscription.is_for(it["session_id"].as_str().unwrap_or_default()));
        if was_running && !is_running && !subscription.session.is_empty() {
            outbox.put_console(&[]);
            if subscription.screen {
                outbox.put_no_screen(NOT_RUNNING);
            }
        }
        was_running = is_running;
        let state = json!({ "type": "state", "may_control": subscription.control, "sessions": sessions, "questions": questions });
        if state != last {
            outbox.put_state(state.clone());
            last = state;
        }
        outbox.open();
        let _ = changes.changed().await;
    }
}

async fn follow_all(
    settings: &Settings,
    subscription: &Subscription,
    outbox: &Outbox,
    states: &States,
) {
    let (mut following, mut discovery) = (FuturesUnordered::new(), interval(DISCOVERY));
    discovery.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    discovery.reset();
    loop {
        for peer in Peer::all(settings) {
            if peer.note.pid == std::process::id() || states.borrow().contains_key(&peer.path) {
                continue;
            }
            states.send_modify(|all| drop(all.insert(peer.path.clone(), Value::Null)));
            following.push(async move {
                // It has ended, or is tried again at the next round.
                let _ = follow(&peer, subscription, outbox, states).await;
                states.send_modify(|all| drop(all.remove(&peer.path)));
            });
        }
        loop {
            tokio::select! {
                _ = discovery.tick() => break,
                Some(()) = following.next() => {}
            }
        }
    }
}

async fn follow(
    peer: &Peer,
    subscription: &Subscription,
    outbox: &Outbox,
    states: &States,
) -> Result<()> {
    let query = url::form_urlencoded::Serializer::new(String::new())
        .append_pair("session", &subscription.session)
        .append_pair("screen", &subscription.screen.to_string())
        .append_pair("control", &subscription.control.to_string())
        .finish();
    let request = Request::get(format!("/live?{query}")).body(Body::empty())?;
    let mut body = peer.send(request).await?.into_body();
    let publish =
        |state: Value| states.send_modify(|all| drop(all.insert(peer.path.clone(), state)));
    let (mut unread, mut state, mut is_silent) = (Vec::new(), Value::Null, false);
    loop {
        let Ok(frame) = timeout(2 * HEARTBEAT, body.frame()).await else {
            is_silent = true;
            publish(as_silent(state.clone(), peer));
            continue;
        };
        let Some(frame) = frame else { return Ok(()) };
        if std::mem::take(&mut is_silent) {
            publish(state.clone());
        }
        for piece in frame?.into_data().unwrap_or_default().split_inclusive(|byte| *byte == b'\n') {
            unread.extend_from_slice(piece);
            if unread.pop_if(|last| *last == b'\n').is_none() {
                continue;
            }
            let line = String::from_utf8(std::mem::take(&mut unread))?;
            match Kind::of(&line) {
                Some(Kind::State) => {
                    state = serde_json::from_str(&line)?;
                    publish(state.clone());
                }
                Some(kind) => outbox.put(kind, line),
                None => {}
            }
        }
    }
}

/// The last state of a proxy that has been suspended or hangs, with a warning.
fn as_silent(mut state: Value, peer: &Peer) -> Value {
    let problem = format!(
        "This session's pwproxy (process {}) does not answer, so what is shown may be old.",
        peer.note.pid
    );
    for session in state["sessions"].as_array_mut().into_iter().flatten() {
        session["problems"] = json!([problem]);
    }
    state
}
