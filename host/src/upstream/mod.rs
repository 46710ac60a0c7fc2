//! The server behind the proxy: installing it, running it, and keeping it running.

mod advice;
mod browser;
mod child;
mod command;
mod config_file;
mod connection;
mod device;
mod entry;
mod feed;
mod flags;
mod install;
mod installed;
mod launcher;
mod link;
mod live;
mod logs;
mod network;
mod node;
mod pinned;
mod process;
mod provider;
mod restarts;
mod side_channel;
mod supervisor;
mod transport;
mod trial;
mod unanswered;

use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;

pub use self::command::{browser_command, withhold};
pub use self::flags::Flags;
pub use self::launcher::{Attachment, Launcher, Profile, Target};
pub use self::live::Live;
pub use self::logs::LOG_LEVEL_KEY;
pub use self::network::{Caught, Release};
pub use self::node::find as find_node;
pub use self::pinned::PINNED;
pub use self::provider::{Lease, Provider};
pub use self::supervisor::Supervisor;
pub use self::trial::Trial;
pub use self::unanswered::Unanswered;
use crate::chain::RpcError;

/// For a process to say that it is ready, and for a server's handshake.
const START_TIMEOUT: Duration = Duration::from_secs(120);

/// The MCP client, as far as upstream may talk to it.
#[async_trait]
pub trait Client: Send + Sync {
    /// What it declared that it can do.
    fn capabilities(&self) -> Value;

    /// The lowest level of log message that it asks for now.
    fn log_level(&self) -> Option<&'static str>;

    async fn request(&self, method: &str, params: Option<Value>) -> Result<Value, RpcError>;

    async fn notify(&self, method: &str, params: Option<Value>);

    /// Whether it can put a question to its user.
    fn can_ask(&self) -> bool {
        false
    }

    /// The user's yes or no, and who gave it. None if the client failed to ask.
    async fn ask(&self, _message: &str) -> Option<(bool, String)> {
        None
    }

    /// Upstream's tools turned out to differ from those that were assumed before it started.
    async fn tools_may_have_changed(&self);
}
