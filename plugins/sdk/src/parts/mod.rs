//! The parts that the built-in plugins share on a reply, and the hints that they read on a call.

mod change;
mod page;
mod stored;
mod typed;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::{change::*, page::*, stored::*, typed::*};

/// A part whose text is JSON. A format may gain optional fields without a new version.
pub trait Part: Serialize + DeserializeOwned {
    /// Its name, ending in the version of its format.
    const NAME: &'static str;
}

/// The host's hint: text that it will put in front of the reply, and that a budget must allow for.
pub const NOTICE_HINT: &str = "notice";
