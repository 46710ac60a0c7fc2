//! What a replay found.

use std::sync::Arc;

use serde::Serialize;

use crate::chain::{Reply, Step};
use crate::pipeline::Pipeline;
use crate::store::Request;
use crate::text::BYTES_PER_TOKEN;

#[derive(Default, Serialize)]
pub struct Report {
    pub pipeline: String,
    pub calls: u32,
    /// Of the replies to the client, which those of steps are not.
    pub tokens_before: i64,
    pub tokens_after: i64,
    pub changed: Vec<Change>,
    pub plugins: Vec<PluginFigures>,
}

#[derive(PartialEq, Serialize)]
pub struct Answer {
    pub text: String,
    pub is_error: bool,
}

#[derive(Serialize)]
pub struct Change {
    pub ref_id: String,
    pub tool: String,
    /// The id of the call that it is a step of.
    pub parent_id: Option<String>,
    pub before: Answer,
    pub after: Answer,
}

#[derive(Default, Serialize)]
pub struct PluginFigures {
    pub plugin: Arc<str>,
    pub left_out: Option<&'static str>,
    /// The calls that it did not run for, since the stored reply holds its work.
    pub already_applied: u32,
    pub calls: u32,
    pub changed_calls: u32,
    pub changed_replies: u32,
    pub tokens_added: i64,
    pub micros: u64,
}

fn tokens(bytes: usize) -> i64 {
    bytes as i64 / BYTES_PER_TOKEN
}

impl Answer {
    pub fn of(reply: &Reply) -> Self {
        Self { text: reply.text(), is_error: reply.is_error }
    }
}

impl Report {
    pub fn new(pipeline: &Pipeline) -> Self {
        let plugins = pipeline.plugins.iter().map(|plugin| plugin.id.clone());
        Self {
            pipeline: pipeline.origin.to_string(),
            plugins: plugins.map(|plugin| PluginFigures { plugin, ..Default::default() }).collect(),
            ..Self::default()
        }
    }

    pub fn add(&mut self, request: &Request, before: Answer, mut after: Answer, steps: &[Step]) {
        self.calls += 1;
        self.add_step(&mut steps.iter());
        // A ref_id is longer where another starts the same, and that other may not be replayed.
        let line = |id: &str| format!("ref_id: {id}\n");
        after.text = after.text.replace(&line(&request.id[..8]), &line(&request.ref_id));
        if request.parent_id.is_none() {
            self.tokens_before += tokens(before.text.len());
            self.tokens_after += tokens(after.text.len());
        }
        if before != after {
            let Request { ref_id, tool, parent_id, .. } = request.clone();
            self.changed.push(Change { ref_id, tool, parent_id, before, after });
        }
    }

    /// Takes one step and those inside it. Returns the size of its reply.
    fn add_step<'a>(&mut self, steps: &mut impl Iterator<Item = &'a Step>) -> usize {
        let Some(step) = steps.next() else { return 0 };
        let mut received = 0;
        for _ in 0..step.calls.unwrap_or_default() {
            received = self.add_step(steps);
        }
        let is_its = |figures: &&mut PluginFigures| step.plugin.as_ref() == Some(&figures.plugin);
        if let Some(figures) = self.plugins.iter_mut().find(is_its) {
            figures.calls += 1;
            figures.changed_calls += u32::from(step.changed_call);
            figures.changed_replies += u32::from(step.changed_reply || step.calls == Some(0));
            figures.tokens_added += tokens(step.bytes) - tokens(received);
            figures.micros += step.micros;
        }
        step.bytes
    }
}
