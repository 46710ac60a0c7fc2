//! What a session is doing at this moment, for a call that has to say why it got no further.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::chain::{Chain, Event};

#[derive(Default)]
pub struct Activity {
    /// The tool of the call that has the session.
    pub tool: Mutex<Option<Arc<str>>>,
    /// The plugin that is being told of an event.
    pub listener: Mutex<Option<Arc<str>>>,
    pub for_seat: Wait,
    pub for_browser: Wait,
}

#[derive(Default)]
pub struct Wait(Arc<()>);

impl Activity {
    pub async fn announce(&self, chain: &Chain, event: &Event) {
        for listener in chain.listeners(event) {
            *self.listener.lock() = Some(listener.id().clone());
            listener.hear(event).await;
        }
        *self.listener.lock() = None;
    }
}

impl Wait {
    /// The wait is on until `work` ends or is dropped.
    pub async fn during<T>(&self, work: impl Future<Output = T>) -> T {
        let _on = self.0.clone();
        work.await
    }

    pub fn is_on(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}
