//! Who has a session's browser. The plugins and a person never use it at the same time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::{Mutex, watch};

use crate::upstream::Live;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Holder {
    #[default]
    Agent,
    /// A person waits for the agent's work to end, and no more of it begins.
    Neither,
    Person,
}

#[derive(Default)]
struct State {
    holder: Holder,
    /// Whether the plugins may be using the browser.
    is_working: bool,
    /// How many times a person has handed it back.
    stays: u64,
    /// Why the agent asks for a person.
    wish: Option<String>,
    /// What the agent has yet to be told of the last stay.
    news: Option<&'static str>,
}

pub struct Holding {
    state: watch::Sender<State>,
    live: Arc<Live>,
    /// Held while the browser changes hands.
    pub switching: Mutex<()>,
    controllers: Arc<()>,
    has_input: AtomicBool,
}

/// Keeps the browser with the person who has it.
pub struct Presence {
    _counted: Arc<()>,
}

impl Holding {
    pub fn new(live: Arc<Live>) -> Self {
        Self {
            state: watch::Sender::default(),
            live,
            switching: Mutex::default(),
            controllers: Arc::default(),
            has_input: AtomicBool::default(),
        }
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        self.state.send_modify(change);
        self.live.touch();
    }

    async fn until(&self, holds: impl FnMut(&State) -> bool) {
        let _ = self.state.subscribe().wait_for(holds).await;
    }

    pub fn holder(&self) -> Holder {
        self.state.borrow().holder
    }

    pub fn set_holder(&self, holder: Holder) {
        self.change(|state| state.holder = holder);
    }

    pub fn give_back(&self, news: &'static str) {
        self.change(|state| {
            (state.holder, state.wish, state.news) = (Holder::Agent, None, Some(news));
            state.stays += 1;
        });
    }

    pub fn stays(&self) -> u64 {
        self.state.borrow().stays
    }

    /// Resolves when the browser next returns to the agent.
    pub async fn next_stay_ended(&self) {
        self.until(|state| state.holder != Holder::Agent).await;
        self.until(|state| state.holder == Holder::Agent).await;
    }

    /// Returns whether the plugins may use the browser, as they then may until [`Self::end_work`].
    pub fn begin_work(&self) -> bool {
        self.state.send_modify(|state| state.is_working |= state.holder == Holder::Agent);
        self.is_working()
    }

    pub fn end_work(&self) {
        self.state.send_modify(|state| state.is_working = false);
    }

    pub fn is_working(&self) -> bool {
        self.state.borrow().is_working
    }

    pub async fn work_ended(&self) {
        self.until(|state| !state.is_working).await;
    }

    /// Until the agent has the browser, and has no wish left open or has news.
    pub async fn given_back(&self) {
        self.until(|it| it.holder == Holder::Agent && (it.wish.is_none() || it.news.is_some()))
            .await;
    }

    pub fn wish(&self) -> Option<String> {
        self.state.borrow().wish.clone()
    }

    pub fn set_wish(&self, wish: Option<String>) {
        if self.state.borrow().wish != wish {
            self.change(|state| state.wish = wish);
        }
    }

    pub fn news(&self) -> Option<&'static str> {
        self.state.borrow().news
    }

    /// The agent has been told.
    pub fn clear_news(&self) {
        self.state.send_modify(|state| state.news = None);
    }

    pub fn presence(&self) -> Presence {
        Presence { _counted: self.controllers.clone() }
    }

    pub fn note_input(&self) {
        self.has_input.store(true, Ordering::Relaxed);
    }

    /// Whether somebody who may control is looking, or has given input since this was last asked.
    pub fn is_attended(&self) -> bool {
        self.has_input.swap(false, Ordering::Relaxed) || Arc::strong_count(&self.controllers) > 1
    }
}
