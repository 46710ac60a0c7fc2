//! `pwproxy stats`

use anyhow::Result;
use serde_json::json;

use super::output::{self, say, table, thousands};
use crate::app::App;
use crate::text::BYTES_PER_TOKEN;

/// Show the tokens saved per tool, and the time spent per plugin
#[derive(clap::Args)]
pub struct Arguments {
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments, app: &App) -> Result<()> {
    let directory = app.directory().await?;
    let session_id = super::sessions::full_id(&directory, arguments.session).await?;
    let stats = directory.store.stats(session_id).await?;
    let saved = |raw: i64, delivered: i64| (raw - delivered) / BYTES_PER_TOKEN;
    if arguments.json {
        let mut report = json!(stats);
        for (index, tool) in stats.tools.iter().enumerate() {
            report["tools"][index]["tokens_saved"] =
                saved(tool.raw_bytes, tool.delivered_bytes).into();
        }
        output::json(&report);
        return Ok(());
    }
    if stats.tools.is_empty() {
        say("No calls have been made yet.");
        return Ok(());
    }
    let row = |name: &str, [calls, raw, delivered]: [i64; 3]| {
        let [raw_tokens, read] = [raw, delivered].map(|bytes| thousands(bytes / BYTES_PER_TOKEN));
        [name.to_owned(), thousands(calls), raw_tokens, read, thousands(saved(raw, delivered))]
    };
    let figures: Vec<_> =
        stats.tools.iter().map(|tool| [tool.calls, tool.raw_bytes, tool.delivered_bytes]).collect();
    let total = std::array::from_fn(|column| figures.iter().map(|row| row[column]).sum());
    let rows = stats.tools.iter().zip(&figures).map(|(tool, figures)| row(&tool.tool, *figures));
    table(
        ["tool", "calls ", "raw tokens ", "delivered ", "saved "],
        rows.chain([row("total", total)]),
    );
    say(format!(
        "Raw is upstream's reply and the whole page after it. Tokens are estimated as {BYTES_PER_TOKEN} bytes each.\n"
    ));
    table(
        ["plugin", "calls ", "total ms ", "µs per call "],
        stats.plugins.iter().map(|plugin| {
            let [calls, total, each] =
                [plugin.calls, plugin.micros / 1000, plugin.micros / plugin.calls].map(thousands);
            [plugin.plugin.clone(), calls, total, each]
        }),
    );
    say("A plugin's time includes what it waited for in the browser.");
    if !stats.counters.is_empty() {
        say("");
        table(
            ["counter", "count "],
            stats.counters.into_iter().map(|(name, count)| [name, thousands(count)]),
        );
    }
    Ok(())
}
