//! Totals since the process started.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::store::TurnRecord;

/// A client can invent tool names without end, so only so many get totals of their own.
const MOST_TOOLS: usize = 200;

#[derive(Clone, Default)]
pub struct Totals {
    pub tools: BTreeMap<String, ToolTotals>,
    pub plugin_time: BTreeMap<Arc<str>, Duration>,
}

#[derive(Clone, Default)]
pub struct ToolTotals {
    pub successes: u64,
    pub errors: u64,
    pub time: Duration,
    pub raw_bytes: u64,
    pub delivered_bytes: u64,
}

#[derive(Default)]
pub struct Metrics(Mutex<Totals>);

impl Metrics {
    pub(super) fn record(&self, turn: &TurnRecord) {
        let Totals { tools, plugin_time } = &mut *self.0.lock();
        let name = if tools.len() < MOST_TOOLS || tools.contains_key(&turn.tool) {
            &turn.tool
        } else {
            "(other)"
        };
        let tool = tools.entry(name.into()).or_default();
        *if turn.is_error { &mut tool.errors } else { &mut tool.successes } += 1;
        tool.raw_bytes += u64::from(turn.raw_bytes);
        tool.delivered_bytes += u64::from(turn.delivered_bytes);
        for step in &turn.steps {
            let time = Duration::from_micros(step.micros);
            tool.time += time;
            let id = step.plugin.clone().unwrap_or_else(|| "(upstream)".into());
            *plugin_time.entry(id).or_default() += time;
        }
    }

    pub(super) fn calls(&self) -> u64 {
        self.0.lock().tools.values().map(|tool| tool.successes + tool.errors).sum()
    }

    pub fn totals(&self) -> Totals {
        self.0.lock().clone()
    }
}
