//! Sessions: each has its own tabs and its own chain, and does one thing at a time.

mod account;
mod activity;
mod aside;
mod ask_person;
mod confinement;
mod connection;
mod endpoint;
mod glance;
mod handle;
mod holder;
mod housekeeping;
mod input;
mod listing;
mod manager;
mod metrics;
mod network;
mod output_files;
mod oversight;
mod ownership;
mod pending;
mod person;
mod progress;
mod questions;
mod recording;
mod seats;
mod services;
mod tools;
mod worker;

pub use self::ask_person::NAME as ASK_PERSON;
pub use self::confinement::Confinement;
pub use self::connection::{CallOptions, Connection};
pub use self::handle::Session;
pub use self::housekeeping::prune;
pub use self::input::Input;
pub use self::listing::{Directory, SessionInfo, SessionState};
pub use self::manager::Sessions;
pub use self::metrics::ToolTotals;
pub use self::pending::Outcome;
pub use self::questions::{OpenQuestion, Questions};
pub use self::services::Services;
pub use self::tools::NAMES as TOOL_NAMES;

/// How much of an id replies show.
pub fn short(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}
