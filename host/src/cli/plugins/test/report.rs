//! What a replay found.

use std::sync::Arc;

use serde::Serialize;

use crate::chain::{Reply, Step};
use crate::cli::output::{say, table, thousands};
use crate::cli::stats::BYTES_PER_TOKEN;
use crate::pipeline::Pipeline;
use crate::store::Request;
use crate::text;

const MOST_CHANGES_SHOWN: usize = 20;
const MOST_LINES_SHOWN: usize = 4;

#[derive(Default, Serialize)]
pub struct Report {
    pipeline: String,
    calls: u32,
    /// Of the replies to the client, which those of steps are not.
    tokens_before: i64,
    tokens_after: i64,
    changed: Vec<Change>,
    pub plugins: Vec<PluginFigures>,
}

#[derive(PartialEq, Serialize)]
pub struct Answer {
    pub text: String,
    pub is_error: bool,
}

#[derive(Serialize)]
struct Change {
    ref_id: String,
    tool: String,
    /// The id of the call that it is a step of.
    parent_id: Option<String>,
    before: Answer,
    after: Answer,
}

#[derive(Default, Serialize)]
pub struct PluginFigures {
    pub plugin: Arc<str>,
    pub left_out: Option<&'static str>,
    /// The calls that it did not run for, since the stored reply holds its work.
    pub already_applied: u32,
    calls: u32,
    changed_calls: u32,
    changed_replies: u32,
    tokens_added: i64,
    micros: u64,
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

    pub fn print(&self) {
        self.changed.iter().take(MOST_CHANGES_SHOWN).for_each(Change::print);
        if let Some(more @ 1..) = self.changed.len().checked_sub(MOST_CHANGES_SHOWN) {
            say(format!("… and {more} more. --json has them all, in full.\n"));
        }
        let headings = [
            "plugin",
            "calls ",
            "calls changed ",
            "replies changed ",
            "tokens added ",
            "µs per call ",
            "",
        ];
        table(headings, self.plugins.iter().map(PluginFigures::row));
        say(format!(
            "\n{} of {} replies changed with {}. Tokens: {} before, {} after, at {BYTES_PER_TOKEN} bytes each.",
            self.changed.len(),
            self.calls,
            self.pipeline,
            thousands(self.tokens_before),
            thousands(self.tokens_after),
        ));
    }
}

impl PluginFigures {
    fn row(&self) -> [String; 7] {
        let remark = match (self.left_out, self.already_applied) {
            (Some(reason), _) => format!("not run: {reason}"),
            (None, 0) => String::new(),
            (None, count) => format!("not run for {count}: its work is in the stored reply"),
        };
        let each = (self.micros / u64::from(self.calls.max(1))).cast_signed();
        let counts = [self.calls, self.changed_calls, self.changed_replies].map(i64::from);
        let [a, b, c, d, e] = [counts[0], counts[1], counts[2], self.tokens_added, each]
            .map(|figure| if self.calls == 0 { "-".into() } else { thousands(figure) });
        [self.plugin.to_string(), a, b, c, d, e, remark]
    }
}

impl Change {
    /// Shows the lines between those that both replies start and end with.
    fn print(&self) {
        let step = self.parent_id.as_ref().map(|id| format!(", a step of {}", &id[..8]));
        let outcome = match (self.before.is_error, self.after.is_error) {
            (false, true) => ", is now an error",
            (true, false) => ", is no longer an error",
            _ => "",
        };
        say(format!("{} {}{}{outcome}", self.ref_id, self.tool, step.unwrap_or_default()));
        let [before, after] =
            [&self.before, &self.after].map(|answer| answer.text.lines().collect::<Vec<_>>());
        let start = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
        let (before, after) = (&before[start..], &after[start..]);
        let end = before.iter().rev().zip(after.iter().rev()).take_while(|(a, b)| a == b).count();
        for (sign, lines) in [('-', before), ('+', after)] {
            let lines = &lines[..lines.len() - end];
            for line in lines.iter().take(MOST_LINES_SHOWN) {
                say(format!("  {sign} {}", text::clip(line, 120)));
            }
            if let Some(more @ 1..) = lines.len().checked_sub(MOST_LINES_SHOWN) {
                say(format!("  {sign} … and {more} more"));
            }
        }
        say("");
    }
}
