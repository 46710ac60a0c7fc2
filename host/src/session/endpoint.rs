//! What the chain finds at its end: this session's upstream and browser.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::activity::Activity;
use super::aside::Storing;
use super::holder::{Holder, Holding};
use super::network::Network;
use super::oversight::Oversight;
use super::{Confinement, Services, Sessions, ask_person, tools};
use crate::chain::{
    Answer, Browser, BrowserFailure, Call, Chore, Endpoint, Incident, JsonObject, Question, Reply,
    Rule, Turn,
};
use crate::store::Journal;
use crate::upstream::{Live, Supervisor};

pub struct SessionEnd {
    pub supervisor: Arc<Supervisor>,
    pub journal: Arc<Journal>,
    pub confinement: OnceLock<Arc<dyn Confinement>>,
    pub activity: Activity,
    pub holding: Arc<Holding>,
    pub live: Arc<Live>,
    pub oversight: Arc<Oversight>,
    pub network: Arc<Network>,
    sessions: Weak<Sessions>,
    /// One of the limited places for a running upstream.
    seat: Mutex<Option<OwnedSemaphorePermit>>,
    /// What the agent would have read without the proxy, in this turn.
    text_bytes: AtomicUsize,
    page_bytes: AtomicUsize,
}

impl SessionEnd {
    pub fn new(
        supervisor: Arc<Supervisor>,
        journal: Arc<Journal>,
        services: &Services,
        sessions: Weak<Sessions>,
    ) -> Self {
        let oversight = Oversight::new(services, journal.clone(), supervisor.clone());
        let live = supervisor.side_channel().live();
        let holding = Arc::new(Holding::new(live.clone()));
        Self {
            live,
            network: Network::new(oversight.clone(), holding.clone()),
            oversight,
            holding,
            supervisor,
            journal,
            confinement: OnceLock::new(),
            activity: Activity::default(),
            sessions,
            seat: Mutex::default(),
            text_bytes: 0.into(),
            page_bytes: 0.into(),
        }
    }

    pub fn revise_after(&self, storing: &Storing) {
        let (live, storing) = (self.live.clone(), storing.clone());
        tokio::spawn(async move {
            storing.finished().await;
            live.revise();
        });
    }

    pub fn is_seated(&self) -> bool {
        self.seat.lock().is_some()
    }

    pub fn leave_seat(&self) {
        self.seat.lock().take();
    }

    /// Returns whether it has one now.
    pub fn take_seat_if_free(&self, seats: &Arc<Semaphore>) -> bool {
        let mut seat = self.seat.lock();
        *seat = seat.take().or_else(|| seats.clone().try_acquire_owned().ok());
        seat.is_some()
    }

    /// Must come before upstream is started. It may have another session hibernate.
    pub async fn take_seat(&self) -> Result<(), String> {
        if !self.is_seated() {
            let sessions = self.sessions.upgrade().ok_or("pwproxy is shutting down.")?;
            let seat = self.activity.for_seat.during(sessions.free_seat()).await?;
            *self.seat.lock() = Some(seat);
        }
        Ok(())
    }

    pub fn take_raw_bytes(&self) -> usize {
        self.text_bytes.swap(0, Ordering::Relaxed) + self.page_bytes.swap(0, Ordering::Relaxed)
    }

    /// The side channel starts no browser, so an ordinary call that changes nothing does it.
    async fn open_browser(self: &Arc<Self>) -> Result<(), BrowserFailure> {
        let mut call =
            Call::new("browser_tabs", JsonObject::from_iter([("action".into(), json!("list"))]));
        call.taken_over = vec![Chore::Wait, Chore::Snapshot, Chore::ConsoleLog];
        self.take_seat().await.map_err(BrowserFailure::Failed)?;
        let reply = self.supervisor.call(&call, &Turn::new(self.clone(), Arc::default())).await;
        if reply.is_error { Err(BrowserFailure::Failed(reply.text())) } else { Ok(()) }
    }
}

#[async_trait]
impl Endpoint for SessionEnd {
    async fn run(&self, call: Call, turn: &Turn) -> Reply {
        if tools::NAMES.contains(&&*call.tool) {
            return Reply::error(format!(
                "{} can only be called by itself, under its own name.",
                call.tool
            ));
        }
        if &*call.tool == ask_person::NAME && self.supervisor.is_playwright() {
            return self.ask_person(&call).await;
        }
        if self.supervisor.side_channel().is_unguarded() {
            return Reply::error(
                "This call did not run: the browser must first restart under new network rules. Call it again.",
            );
        }
        tokio::select! {
            biased;
            seated = self.take_seat() => if let Err(reason) = seated {
                return Reply::error(reason);
            },
            () = turn.abandoned() => return Reply::error("The call was given up while it waited for a browser."),
        }
        self.journal.touch_session();
        let reply = match self.confinement.get().filter(|confinement| confinement.runs(&call.tool))
        {
            Some(confinement) => {
                confinement.run(&call, turn, &self.supervisor, &self.journal.secrets).await
            }
            None => self.supervisor.call(&call, turn).await,
        };
        self.network.outwait_holds().await;
        self.text_bytes.fetch_add(reply.text_size(), Ordering::Relaxed);
        reply
    }

    fn refusal(&self, call: &Call) -> Option<String> {
        self.confinement.get()?.refusal(call)
    }

    async fn ask(&self, question: Question) -> Answer {
        self.oversight.ask(question).await
    }

    async fn tell_client(&self, method: &str, params: serde_json::Value) {
        if let Some(client) = self.supervisor.client() {
            client.notify(method, Some(params)).await;
        }
    }
}

/// The `browser` capability of one session.
pub struct SessionBrowser {
    pub end: Arc<SessionEnd>,
    pub fronts_browser: bool,
}

#[async_trait]
impl Browser for SessionBrowser {
    async fn request(
        &self,
        reader: &str,
        operation: &str,
        arguments: &str,
    ) -> Result<String, BrowserFailure> {
        // A person may be half-way through a secret.
        if self.end.holding.holder() != Holder::Agent && !self.end.holding.is_working() {
            return Err(BrowserFailure::Absent);
        }
        let (side_channel, wait) =
            (self.end.supervisor.side_channel(), &self.end.activity.for_browser);
        if operation == "restore" && self.fronts_browser && !side_channel.browser_is_open() {
            wait.during(self.end.open_browser()).await?;
        }
        let ask = || wait.during(side_channel.request(reader, operation, arguments));
        let mut answer = ask().await?;
        // The time that a person takes over a held request is not the page's.
        if operation == "wait" && self.end.network.outwait_holds().await {
            answer = ask().await?;
            self.end.network.outwait_holds().await;
        }
        if operation == "snapshot" {
            let escapes = answer.bytes().filter(|byte| *byte == b'\\').count();
            self.note_page_size(answer.len() - escapes);
        }
        Ok(answer)
    }

    fn note_page_size(&self, bytes: usize) {
        self.end.page_bytes.store(bytes, Ordering::Relaxed);
    }

    fn set_rules(&self, owner: &Arc<str>, rules: Vec<Vec<Rule>>) -> Result<(), String> {
        if !self.fronts_browser && !rules.is_empty() {
            return Err(
                "Network rules need a browser, and this pwproxy stands in front of another server."
                    .into(),
            );
        }
        self.end.network.set_rules(owner, rules);
        Ok(())
    }

    fn take_incidents(&self, owner: &str) -> Vec<Incident> {
        self.end.network.take_incidents(owner)
    }

    fn output_folder(&self) -> PathBuf {
        self.end.supervisor.output_folder.clone()
    }
}
