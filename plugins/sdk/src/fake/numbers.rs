//! Numbers that no two sessions share. All sessions of the fake host have one client.

use super::{session, with};

pub fn take(count: u32, at_least: u64) -> u64 {
    let id = session::id();
    with(|host| {
        let first = host.numbers.last().map_or(at_least, |(run, _)| run.end.max(at_least));
        host.numbers.push((first..first + u64::from(count), id));
        first
    })
}

pub fn holder(number: u64) -> Option<String> {
    with(|host| Some(host.numbers.iter().find(|(run, _)| run.contains(&number))?.1.clone()))
}
