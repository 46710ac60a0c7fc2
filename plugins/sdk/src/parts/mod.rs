//! The parts that the built-in plugins share on a reply.
//!
//! A part may gain fields, so build one with `..Default::default()`.

mod change;
mod page;
mod screen;
mod stored;
mod targets;
mod typed;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::{change::*, page::*, screen::*, stored::*, targets::*, typed::*};

/// A part whose text is JSON. A format may gain optional fields without a new version.
pub trait Part: Serialize + DeserializeOwned {
    /// Its name, ending in the version of its format.
    const NAME: &'static str;
}
