//! Follows the sessions of this process for one reader.

use std::sync::Arc;
use std::time::Duration;

use futures::future::select_all;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::Subscription;
use super::outbox::{Kind, Outbox};
use crate::session::{Services, Session, Sessions};

/// Changes that come closer together than this are sent as one.
const PAUSE: Duration = Duration::from_millis(50);
/// The pipeline and the database announce no changes, so they are looked at this often.
const RECHECK: Duration = Duration::from_secs(1);

const NO_BROWSER: &str = "No browser is running in this session. Its next call starts one.";

/// Ends when the process does.
pub async fn follow(
    sessions: &Sessions,
    subscription: &Subscription,
    outbox: &Outbox,
    on_state: impl Fn(Value),
) {
    let _attending = subscription.control.then(|| sessions.services.questions.attend());
    let (chosen, chosen_one) = watch::channel(None);
    tokio::select! {
        () = follow_state(sessions, subscription, outbox, on_state, chosen) => {}
        () = follow_chosen(subscription, outbox, chosen_one) => {}
        () = sessions.stopping() => {}
    }
}

async fn follow_state(
    sessions: &Sessions,
    subscription: &Subscription,
    outbox: &Outbox,
    on_state: impl Fn(Value),
    chosen: watch::Sender<Option<Arc<Session>>>,
) {
    let services = &sessions.services;
    let (mut last_state, mut last_console) = (Value::Null, None);
    loop {
        // Subscribed before anything is read, so that no change falls between.
        let mut signals = vec![sessions.changes(), services.questions.changes()];
        let mut owned = sessions.owned();
        owned.retain(|session| !subscription.only || subscription.is_for(&session.id));
        owned.sort_by(|a, b| a.id.cmp(&b.id));
        signals.extend(owned.iter().map(|session| session.live().changes.subscribe()));

        let (common, mut listed, mut wanted) = (chain_of(services).await, Vec::new(), None);
        for session in owned {
            let Some(Value::Object(mut glance)) = session.glance() else { continue };
            glance.extend(common.as_object().cloned().unwrap_or_default());
            listed.push(glance);
            wanted = wanted.or(subscription.is_for(&session.id).then_some(session));
        }
        let mut questions = services.questions.open();
        questions
            .retain(|question| !subscription.only || subscription.is_for(&question.session_id));
        let state = json!({ "type": "state", "sessions": listed, "questions": questions });
        if state != last_state {
            on_state(state.clone());
            last_state = state;
        }
        let console = wanted.as_ref().map(|session| session.unread_console());
        if let Some(entries) = console.as_ref().filter(|_| console != last_console) {
            outbox.put_console(entries);
        }
        last_console = console;
        if chosen.borrow().as_ref().map(Arc::as_ptr) != wanted.as_ref().map(Arc::as_ptr) {
            chosen.send_replace(wanted);
        }

        sleep(PAUSE).await;
        let changes = signals.iter_mut().map(|signal| Box::pin(signal.changed()));
        let _ = timeout(RECHECK, select_all(changes)).await;
    }
}

/// The chain in force, and what is wrong with it or with history.
pub async fn chain_of(services: &Services) -> Value {
    let in_force = services.pipelines.in_force().await;
    let pipeline = in_force.pipeline.as_ref().ok();
    let plugins = pipeline.iter().flat_map(|pipeline| &pipeline.plugins).map(|plugin| {
        json!({ "id": plugin.id, "description": plugin.manifest().description, "built_in": plugin.built_in })
    });
    let problems = [
        in_force.pipeline.as_ref().err().cloned(),
        in_force.notice.as_deref().map(String::from),
        services.directory.store.health().off.map(|reason| format!("History is off: {reason}")),
    ];
    let mut chain = json!({
        "origin": pipeline.map(|pipeline| pipeline.origin.to_string()),
        "plugins": plugins.collect::<Value>(),
        "problems": problems.into_iter().flatten().collect::<Value>(),
    });
    services.secrets.only_configured().scrub_json(&mut chain);
    chain
}

async fn follow_chosen(
    subscription: &Subscription,
    outbox: &Outbox,
    mut chosen: watch::Receiver<Option<Arc<Session>>>,
) {
    loop {
        let session = chosen.borrow_and_update().clone();
        let _presence = session.as_ref().filter(|_| subscription.control).map(|it| it.presence());
        let showing = async {
            match session.filter(|_| subscription.screen) {
                Some(session) => show_screen(&session, outbox).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            () = showing => {}
            changed = chosen.changed() => if changed.is_err() {
                return;
            },
        }
    }
}

async fn show_screen(session: &Arc<Session>, outbox: &Outbox) {
    let (mut screen, mut mark) =
        (session.live().screen.subscribe(), session.live().mark.subscribe());
    let _viewing = session.view();
    screen.mark_changed();
    loop {
        tokio::select! {
            _ = screen.changed() => {
                let line = screen.borrow_and_update().clone();
                match line {
                    Some(line) => outbox.put(Kind::Screen, line),
                    None if session.supervisor.side_channel().browser_is_open() => {}
                    None => outbox.put_no_screen(NO_BROWSER),
                }
            }
            _ = mark.changed() => if let Some(line) = mark.borrow_and_update().clone() {
                outbox.put(Kind::Mark, line);
            },
        }
    }
}
