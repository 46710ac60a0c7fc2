//! What a session is doing at this moment, for a call that has to say why it got no further.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::progress::CallProgress;
use crate::chain::{Chain, Event};
use crate::clock::Millis;

#[derive(Default)]
pub struct Activity {
    /// The call that has the session.
    pub call: Mutex<Option<Running>>,
    /// The plugin that is being told of an event.
    pub listener: Mutex<Option<Arc<str>>>,
    pub for_seat: Wait,
    pub for_browser: Wait,
}

#[derive(Clone)]
pub struct Running {
    pub progress: Arc<CallProgress>,
    pub since: Millis,
    pub deadline: Millis,
    /// Its session is ending.
    pub stopping: CancellationToken,
}

#[derive(Default)]
pub struct Wait(Arc<()>);

impl Activity {
    pub fn running(&self) -> Option<Running> {
        self.call.lock().clone()
    }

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
