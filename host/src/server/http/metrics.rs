//! `/metrics`, in Prometheus's text format.

use std::fmt::{Display, Write};

use axum::http::header;
use axum::response::IntoResponse;

use super::State;
use crate::session::ToolTotals;

#[derive(Default)]
struct Exposition(String);

impl Exposition {
    /// Each sample is its labels and its value.
    fn add<V: Display>(
        &mut self,
        name: &str,
        help: &str,
        samples: impl IntoIterator<Item = (String, V)>,
    ) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(self.0, "# HELP pwproxy_{name} {help}\n# TYPE pwproxy_{name} {kind}");
        for (labels, value) in samples {
            let _ = writeln!(self.0, "pwproxy_{name}{{{labels}}} {value}");
        }
    }
}

fn label(name: &str, value: &str) -> String {
    format!("{name}=\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

pub async fn render(api: State) -> impl IntoResponse {
    let (services, mut page) = (&api.sessions.services, Exposition::default());
    let totals = services.metrics.totals();
    let by_tool = |value: fn(&ToolTotals) -> f64| {
        totals.tools.iter().map(move |(tool, of)| (label("tool", tool), value(of)))
    };
    let by_status = totals.tools.iter().flat_map(|(tool, of)| {
        [("success", of.successes), ("error", of.errors)].map(|(status, count)| {
            (format!("{},{}", label("tool", tool), label("status", status)), count)
        })
    });
    page.add("calls_total", "Tool calls that were run.", by_status);
    page.add(
        "call_seconds_total",
        "Time spent in the chain and upstream.",
        by_tool(|of| of.time.as_secs_f64()),
    );
    page.add(
        "raw_bytes_total",
        "What an agent would have read without the proxy.",
        by_tool(|of| of.raw_bytes as f64),
    );
    page.add(
        "delivered_bytes_total",
        "The text of the replies.",
        by_tool(|of| of.delivered_bytes as f64),
    );
    let by_plugin = totals
        .plugin_time
        .iter()
        .map(|(plugin, time)| (label("plugin", plugin), time.as_secs_f64()));
    page.add("plugin_seconds_total", "Each plugin's own time.", by_plugin);

    let (open, live) = (api.sessions.owned().len(), api.sessions.live_count());
    let sessions = [("live", live), ("hibernating", open.saturating_sub(live))];
    page.add(
        "sessions",
        "Sessions that this proxy holds.",
        sessions.map(|(state, count)| (label("state", state), count)),
    );
    let in_force = services.pipelines.in_force().await;
    let troubles = [
        ("pipeline", in_force.pipeline.is_err() || in_force.notice.is_some()),
        ("history", services.directory.store.health().off.is_some()),
    ];
    page.add(
        "trouble",
        "1 while a part needs the operator.",
        troubles.map(|(part, is)| (label("part", part), u8::from(is))),
    );
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], page.0)
}
