//! `pwproxy history`

use std::collections::HashSet;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::output::{self, say, table};
use crate::app::App;
use crate::session::{Directory, short};
use crate::store::{HistoryFilter, LATE_REPLY, Request, Store};
use crate::{clock, text};

/// Read the calls and replies that were stored
#[derive(clap::Subcommand)]
pub enum Command {
    /// List calls, newest first
    List(Selection),
    /// Show one call, and the reply that the client got
    Show {
        /// As the reply or `history list` gave it
        ref_id: String,
        /// Print a part of the stored reply instead, such as tree@1 for the whole page
        #[arg(long, value_name = "NAME")]
        part: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Find text in arguments, replies and pages, ignoring case
    Search {
        /// Plain text, not a pattern
        text: String,
        #[command(flatten)]
        selection: Selection,
    },
    Export(super::audit::Arguments),
}

#[derive(clap::Args)]
pub struct Selection {
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only calls of this tool
    #[arg(long)]
    tool: Option<String>,
    /// The most calls to show
    #[arg(long, default_value_t = 20)]
    limit: u32,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Selection {
    async fn filter(&self, directory: &Directory) -> Result<HistoryFilter> {
        let session_id = super::sessions::full_id(directory, self.session.clone()).await?;
        Ok(HistoryFilter {
            session_id,
            tool: self.tool.clone(),
            limit: self.limit,
            ..Default::default()
        })
    }

    /// Prints calls, each with a text for the last column.
    fn print(&self, heading: &str, found: Vec<(Request, String)>) {
        if self.json {
            let described = found.into_iter().map(|(request, text)| {
                let mut described = describe(&request);
                described
                    .as_object_mut()
                    .map(|fields| fields.entry(heading).or_insert(text.into()));
                described
            });
            return output::json(&described.collect::<Vec<_>>());
        }
        if found.is_empty() {
            return say("No stored call matches.");
        }
        let row = |(request, text): (Request, String)| {
            let tool =
                format!("{}{}", request.tool, if request.is_error { " (error)" } else { "" });
            [
                request.ref_id,
                clock::rfc3339(request.at),
                short(&request.session_id).into(),
                tool,
                text::clip(&text, 100).into(),
            ]
        };
        table(["ref_id", "time", "session", "tool", heading], found.into_iter().map(row));
    }
}

pub async fn run(command: Command, app: &App) -> Result<()> {
    let directory = app.directory().await?;
    let store = &directory.store;
    match command {
        Command::List(selection) => {
            let requests = store.requests(selection.filter(&directory).await?).await?;
            selection.print(
                "arguments",
                requests
                    .into_iter()
                    .map(|request| (request.clone(), request.arguments.to_string()))
                    .collect(),
            );
        }
        Command::Search { text, selection } => {
            ensure!(!text.trim().is_empty(), "give the text to search for");
            selection.print(
                "match",
                search(store, selection.filter(&directory).await?, &text.to_lowercase()).await?,
            );
        }
        Command::Export(arguments) => super::audit::export(arguments, app, &directory).await?,
        Command::Show { ref_id, part, json } => show(store, &ref_id, part, json).await?,
    }
    Ok(())
}

fn describe(request: &Request) -> Value {
    let mut described = json!(request);
    described["time"] = clock::rfc3339(request.at).into();
    described["arguments"] = serde_json::from_str(&request.arguments).unwrap_or_default();
    described
}

/// The calls that hold `wanted`, each with the first line that does.
async fn search(
    store: &Store,
    filter: HistoryFilter,
    wanted: &str,
) -> Result<Vec<(Request, String)>> {
    let (mut found, mut page) = (Vec::new(), HistoryFilter { limit: 200, ..filter.clone() });
    // Many replies hold the same page, which need be searched in vain only once.
    let mut without_match = HashSet::new();
    while let requests @ [.., last] = &store.requests(page.clone()).await?[..] {
        page.before = Some(last.id.clone());
        for request in requests {
            let reply = store.reply(&request.id).await?;
            let texts = [request.arguments.clone(), reply.text().into()]
                .into_iter()
                .chain(reply.parts.into_values());
            let matching_line = |text: std::sync::Arc<str>| {
                let hash = xxhash_rust::xxh3::xxh3_128(text.as_bytes());
                let line = (!without_match.contains(&hash))
                    .then(|| text.lines().find(|line| line.to_lowercase().contains(wanted)))?;
                without_match.extend(line.is_none().then_some(hash));
                line.map(|line| text::clip(line.trim(), 500).into_owned())
            };
            found.extend(
                texts.into_iter().find_map(matching_line).map(|line| (request.clone(), line)),
            );
            if found.len() >= filter.limit as usize {
                found.truncate(filter.limit as usize);
                return Ok(found);
            }
        }
    }
    Ok(found)
}

async fn show(store: &Store, ref_id: &str, part: Option<String>, json: bool) -> Result<()> {
    let request = store.request(ref_id).await?;
    let (reply, delivered) = (store.reply(&request.id).await?, store.delivered(&request.id).await?);
    let part_names = reply.parts.keys().cloned().collect::<Vec<_>>().join(", ");
    if let Some(name) = part {
        ensure!(
            reply.parts.contains_key(&name),
            "the reply has no part {name:?}. It has: {part_names}"
        );
        say(&reply.parts[&name]);
    } else if json {
        let mut described = describe(&request);
        described["result"] = reply.to_result();
        described["parts"] = json!(reply.parts);
        described["delivered"] = json!(delivered);
        described["steps"] = json!(store.turns(&request.id, 1).await?.pop().map(|turn| turn.steps));
        output::json(&described);
    } else {
        say(format!("{} {}", request.tool, request.arguments));
        say(format!(
            "at {}, in the session {}, with the parts: {part_names}\n",
            clock::rfc3339(request.at),
            short(&request.session_id)
        ));
        say(delivered.unwrap_or_else(|| reply.text()));
        if let Some(late) = reply.parts.get(LATE_REPLY) {
            say(format!(
                "\nThe call ended later, with this reply, which the client never got:\n{late}"
            ));
        }
    }
    Ok(())
}
