//! A replay's report, for a person.

use crate::cli::output::{say, table, thousands};
use crate::replay::{Change, PluginFigures, Report};
use crate::text::{self, BYTES_PER_TOKEN};

const MOST_CHANGES_SHOWN: usize = 20;
const MOST_LINES_SHOWN: usize = 4;

pub fn report(report: &Report) {
    report.changed.iter().take(MOST_CHANGES_SHOWN).for_each(change);
    if let Some(more @ 1..) = report.changed.len().checked_sub(MOST_CHANGES_SHOWN) {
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
    table(headings, report.plugins.iter().map(row));
    say(format!(
        "\n{} of {} replies changed with {}. Tokens: {} before, {} after, at {BYTES_PER_TOKEN} bytes each.",
        report.changed.len(),
        report.calls,
        report.pipeline,
        thousands(report.tokens_before),
        thousands(report.tokens_after),
    ));
}

fn row(figures: &PluginFigures) -> [String; 7] {
    let remark = match (figures.left_out, figures.already_applied) {
        (Some(reason), _) => format!("not run: {reason}"),
        (None, 0) => String::new(),
        (None, count) => format!("not run for {count}: its work is in the stored reply"),
    };
    let each = (figures.micros / u64::from(figures.calls.max(1))).cast_signed();
    let counts = [figures.calls, figures.changed_calls, figures.changed_replies].map(i64::from);
    let [a, b, c, d, e] = [counts[0], counts[1], counts[2], figures.tokens_added, each]
        .map(|figure| if figures.calls == 0 { "-".into() } else { thousands(figure) });
    [figures.plugin.to_string(), a, b, c, d, e, remark]
}

/// Shows the lines between those that both replies start and end with.
fn change(change: &Change) {
    let step = change.parent_id.as_ref().map(|id| format!(", a step of {}", &id[..8]));
    let outcome = match (change.before.is_error, change.after.is_error) {
        (false, true) => ", is now an error",
        (true, false) => ", is no longer an error",
        _ => "",
    };
    say(format!("{} {}{}{outcome}", change.ref_id, change.tool, step.unwrap_or_default()));
    let [before, after] =
        [&change.before, &change.after].map(|answer| answer.text.lines().collect::<Vec<_>>());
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
