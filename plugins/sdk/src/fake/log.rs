//! The log and counters of the fake host.

use super::with;

#[derive(Clone, Copy, Debug)]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

pub fn write(level: Level, message: &str) {
    with(|host| host.log.push(format!("{level:?}: {message}")));
}

/// Adds to a counter that `pwproxy stats` shows.
pub fn count(name: &str, amount: u32) {
    with(|host| *host.counters.entry(name.into()).or_default() += amount);
}
