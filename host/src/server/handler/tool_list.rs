//! The tools that a client was last given, and telling it whenever a new list would differ.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;

use super::{Context, Handler};

#[derive(Default)]
pub struct ToolList {
    pub given: Arc<Mutex<Option<Vec<Value>>>>,
    follower: OnceLock<AbortOnDropHandle<()>>,
}

impl Handler {
    /// The first call starts it, and it lasts as long as the handler.
    pub(super) fn follow_tools(&self, context: &Context) {
        self.tools.follower.get_or_init(|| {
            let (connection, shared, given) =
                (self.connection.clone(), self.shared.clone(), self.tools.given.clone());
            let (client, mut pipelines) =
                (self.client(context), connection.sessions.services.pipelines.clone());
            AbortOnDropHandle::new(tokio::spawn(async move {
                loop {
                    tokio::select! {
                        () = pipelines.changed() => {}
                        () = shared.check_tools.notified() => {}
                    }
                    let Ok(tools) = connection.tools().await else { continue };
                    if given.lock().replace(tools.clone()).is_some_and(|known| known != tools) {
                        client.notify("notifications/tools/list_changed", None).await;
                    }
                }
            }))
        });
    }
}
