//! The numbers that the sessions of one client have taken, so that no two have the same.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

/// The holders of older runs are forgotten. Their numbers are still never given out again.
const MOST_RUNS: usize = 10_000;

/// Numbers in a row, and the id of the session that took them.
type Run = (Range<u64>, String);

/// By plugin, in rising order.
#[derive(Default)]
pub struct Numbers(Mutex<HashMap<Arc<str>, VecDeque<Run>>>);

impl Numbers {
    pub fn take(&self, plugin: &Arc<str>, session: &str, count: u32, at_least: u64) -> u64 {
        let mut all = self.0.lock();
        let runs = all.entry(plugin.clone()).or_default();
        let first = runs.back().map_or(at_least, |(run, _)| run.end.max(at_least));
        let end = first.saturating_add(count.into());
        match runs.back_mut() {
            Some((run, holder)) if holder == session => run.end = end,
            _ => runs.push_back((first..end, session.into())),
        }
        runs.drain(..runs.len().saturating_sub(MOST_RUNS));
        first
    }

    pub fn holder(&self, plugin: &str, number: u64) -> Option<String> {
        let all = self.0.lock();
        let (_, holder) = all.get(plugin)?.iter().find(|(run, _)| run.contains(&number))?;
        Some(holder.clone())
    }
}
