//! The host's end of the channel to its helper inside Playwright MCP. See docs/side-channel.md.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::Live;
use super::feed::Feed;
use super::network::NetworkLine;
use crate::chain::{BrowserFailure, Replacement};
use crate::framing::{self, LineWriter};

/// How the helper's lines start, among upstream's own.
pub const PREFIX: &[u8] = br#"{"pwproxy":"#;

const OPERATION_TIMEOUT: Duration = Duration::from_secs(45);

/// Of errors, and as many of other entries.
const MOST_UNREAD_SHOWN: usize = 200;

/// Why a browser's state is gone, and that in words.
pub type Loss = (Replacement, String);

/// The browser's own ids of the tabs that a session has opened in a person's browser.
pub type TabIds = Arc<Mutex<HashSet<String>>>;

type Answer = Result<String, BrowserFailure>;
type Sent = (u64, oneshot::Receiver<Answer>);

#[derive(Default)]
pub struct SideChannel {
    state: Mutex<State>,
    pub network: NetworkLine,
}

#[derive(Default)]
struct State {
    /// Set once the helper has had a tab.
    helper: Option<LineWriter>,
    tabs: TabIds,
    /// Whether upstream holds anything that its death would lose.
    has_state: bool,
    browser_is_open: bool,
    /// Whether that browser was started to enforce network rules.
    is_guarded: bool,
    loss: Option<Loss>,
    last_id: u64,
    waiting: HashMap<u64, oneshot::Sender<Answer>>,
    console: Feed,
    events: Feed,
    live: Arc<Live>,
    /// How many people are looking at the screen.
    viewers: isize,
}

#[derive(Deserialize)]
struct Message<'a> {
    pwproxy: &'a str,
    #[serde(default)]
    id: u64,
    #[serde(borrow)]
    item: Option<&'a RawValue>,
    #[serde(borrow)]
    ok: Option<&'a RawValue>,
    error: Option<String>,
    #[serde(default)]
    absent: bool,
    #[serde(default)]
    guarded: bool,
    cause: Option<String>,
    #[serde(default)]
    tab: String,
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": format!("pwproxy/{method}"), "params": params })
}

impl SideChannel {
    pub fn receive(&self, line: &[u8], child: &LineWriter) {
        let line = framing::repair(line);
        let Ok(message) = serde_json::from_str::<Message>(&line) else {
            return tracing::warn!("the side channel sent a malformed line");
        };
        if let ("network", Some(item)) = (message.pwproxy, message.item) {
            return self.network.receive(item.get(), child);
        }
        let state = &mut *self.state.lock();
        match (message.pwproxy, message.item) {
            ("opened", _) => {
                (state.browser_is_open, state.has_state) = (true, true);
                (state.helper, state.is_guarded) = (Some(child.clone()), message.guarded);
                state.live.touch();
                if state.viewers > 0 {
                    state.turn_screen(true);
                }
            }
            ("tab-opened", _) => drop(state.tabs.lock().insert(message.tab)),
            ("tab-closed", _) => drop(state.tabs.lock().remove(&message.tab)),
            ("lost", _) => state.lose(Replacement::Crash, message.cause.unwrap_or_default()),
            ("console", Some(item)) => {
                state.console.push(item.get());
                state.live.touch();
            }
            ("tab", Some(item)) => {
                *state.live.tab.lock() = serde_json::from_str(item.get()).unwrap_or_default();
                state.live.touch();
            }
            ("screen" | "mark", _) if state.viewers == 0 || !state.browser_is_open => {}
            ("screen", Some(item)) => drop(state.live.screen.send_replace(Some(item.get().into()))),
            ("mark", Some(item)) => drop(state.live.mark.send_replace(Some(item.get().into()))),
            ("event", Some(item)) => state.events.push(item.get()),
            ("reply", _) => {
                let answer = match message.error {
                    Some(reason) => Err(BrowserFailure::Failed(reason)),
                    None if message.absent => Err(BrowserFailure::Absent),
                    None => Ok(message.ok.map_or("null", RawValue::get).into()),
                };
                state.waiting.remove(&message.id).map(|waiter| waiter.send(answer));
            }
            (other, _) => tracing::warn!("the side channel sent an unknown message: {other}"),
        }
    }

    /// With no helper to say when there is state, any call may make some.
    pub fn note_call(&self) {
        let state = &mut *self.state.lock();
        state.has_state |= state.helper.is_none();
    }

    pub fn tabs(&self) -> TabIds {
        self.state.lock().tabs.clone()
    }

    pub async fn request(&self, reader: &str, operation: &str, arguments: &str) -> Answer {
        let sent = {
            let state = &mut *self.state.lock();
            let feed = match operation {
                "console" => Some(&mut state.console),
                "events" => Some(&mut state.events),
                _ => None,
            };
            // What a browser logged before it died is still worth reading.
            match feed.map(|feed| (feed.is_unused(), feed.take(reader))) {
                Some((true, _)) if state.helper.is_none() => return Err(BrowserFailure::Absent),
                Some((_, items)) => return Ok(items),
                None => {}
            }
            // A blank browser may have taken the dead one's place, and must not pass for it.
            if state.helper.is_none() || state.loss.is_some() {
                return Err(BrowserFailure::Absent);
            }
            let arguments: Value = serde_json::from_str(arguments).map_err(|error| {
                BrowserFailure::Failed(format!("The arguments are not JSON: {error}"))
            })?;
            state.send(operation, arguments, false)?
        };
        self.answer_to(operation, sent).await
    }

    /// One of the live operations, which no plugin can ask for.
    pub async fn command(&self, operation: &str, arguments: Value) -> Answer {
        let sent = self.state.lock().send(operation, arguments, true)?;
        self.answer_to(operation, sent).await
    }

    async fn answer_to(&self, operation: &str, (id, answer): Sent) -> Answer {
        match tokio::time::timeout(OPERATION_TIMEOUT, answer).await {
            Ok(answer) => answer.unwrap_or(Err(BrowserFailure::Absent)),
            Err(_) => {
                self.state.lock().waiting.remove(&id);
                Err(BrowserFailure::Failed(format!(
                    "The browser did not answer `{operation}` in time."
                )))
            }
        }
    }

    pub fn live(&self) -> Arc<Live> {
        self.state.lock().live.clone()
    }

    /// The helper sends the screen while there is a viewer.
    pub fn count_viewers(&self, change: isize) {
        let state = &mut *self.state.lock();
        let was_on = state.viewers > 0;
        state.viewers += change;
        if was_on != (state.viewers > 0) {
            state.live.screen.send_replace(None);
            state.turn_screen(!was_on);
        }
    }

    pub fn unread_console(&self) -> Vec<Box<str>> {
        let is_error = |item: &str| item.contains(r#""level":"error""#);
        self.state.lock().console.peek(MOST_UNREAD_SHOWN, is_error)
    }

    pub fn fail_waiting(&self, reason: &str) {
        for (_, waiter) in self.state.lock().waiting.drain() {
            let _ = waiter.send(Err(BrowserFailure::Failed(reason.into())));
        }
    }

    /// The child has ended, and its browser with it.
    pub fn detach(&self, reason: Replacement, cause: String) {
        let state = &mut *self.state.lock();
        self.network.detach();
        state.lose(reason, cause);
        state.helper = None;
        state.waiting.clear();
    }

    /// Records a loss that was meant, over any that looked like a death.
    pub fn record_loss(&self, reason: Replacement, cause: &str) {
        let state = &mut *self.state.lock();
        state.has_state = false;
        state.close();
        state.loss = Some((reason, cause.into()));
    }

    pub fn browser_is_open(&self) -> bool {
        self.state.lock().browser_is_open
    }

    /// Whether there are network rules, and an open browser that they do not bind.
    pub fn is_unguarded(&self) -> bool {
        let state = self.state.lock();
        state.browser_is_open && !state.is_guarded && self.network.has_rules()
    }

    /// Whether a browser is open and has the session's state.
    pub fn is_usable(&self) -> bool {
        let state = self.state.lock();
        state.browser_is_open && state.loss.is_none()
    }

    /// Why the browser's state is gone, if the plugins have not been told yet.
    pub fn loss(&self) -> Option<Loss> {
        self.state.lock().loss.clone()
    }

    pub fn take_loss(&self) -> Option<Loss> {
        self.state.lock().loss.take()
    }

    pub fn keep_readers(&self, keep: impl Fn(&str) -> bool) {
        let state = &mut *self.state.lock();
        state.console.keep_readers(&keep);
        state.events.keep_readers(&keep);
    }
}

impl State {
    fn send(
        &mut self,
        operation: &str,
        arguments: Value,
        is_live: bool,
    ) -> Result<Sent, BrowserFailure> {
        let helper = self.helper.as_ref().ok_or(BrowserFailure::Absent)?;
        self.last_id += 1;
        let request = json!({ "id": self.last_id, "operation": operation, "arguments": arguments, "live": is_live });
        helper.send(&notification("request", request)).map_err(|_| BrowserFailure::Absent)?;
        let (waiter, answer) = oneshot::channel();
        self.waiting.insert(self.last_id, waiter);
        Ok((self.last_id, answer))
    }

    /// A helper that is not there yet is told when it opens.
    fn turn_screen(&mut self, on: bool) {
        let _ = self.send("screen", json!({ "on": on }), true);
    }

    fn close(&mut self) {
        self.browser_is_open = false;
        self.live.screen.send_replace(None);
        self.live.touch();
    }

    fn lose(&mut self, reason: Replacement, cause: String) {
        self.close();
        if std::mem::take(&mut self.has_state) {
            self.loss.get_or_insert((reason, cause));
        }
    }
}
