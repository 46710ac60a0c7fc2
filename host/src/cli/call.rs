//! `pwproxy call`

use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{output, with_proxy};
use crate::app::App;
use crate::chain::JsonObject;
use crate::session::{Connection, SessionState, short};

/// Make one tool call from a shell
#[derive(clap::Args)]
pub struct Arguments {
    /// Its name, such as browser_navigate
    tool: String,

    /// Its arguments. A value is JSON unless the tool takes text there. session_id resumes a session
    #[arg(value_name = "KEY=VALUE")]
    arguments: Vec<String>,

    /// Print the MCP result as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(Arguments { tool, arguments, json }: Arguments, app: &App) -> Result<ExitCode> {
    let split = |word: &'_ String| {
        let (key, value) = word
            .split_once('=')
            .with_context(|| format!("{word:?} is not KEY=VALUE, as in url=https://example.org"))?;
        anyhow::Ok((key.to_owned(), value.to_owned()))
    };
    let pairs = arguments.iter().map(split).collect::<Result<Vec<_>>>()?;
    let (is_error, session_id, directory) = with_proxy(app, async |sessions| {
        let connection = Connection::new(sessions.clone());
        if let Some((_, id)) =
            pairs.iter().find(|(key, _)| key == "session_id" && app.launcher.is_playwright())
        {
            connection.take_over(id).await?;
        }
        let tools = connection.tools().await.map_err(anyhow::Error::msg)?;
        let schema = tools
            .iter()
            .find(|listed| listed["name"] == *tool)
            .map(|listed| &listed["inputSchema"]["properties"]);
        let typed = |(key, value): (String, String)| {
            let kind = schema.and_then(|schema| schema[&key]["type"].as_str());
            let parsed =
                serde_json::from_str::<Value>(&value).ok().filter(|_| kind != Some("string"));
            (key, parsed.unwrap_or(value.into()))
        };
        let outcome = connection
            .call(&tool, JsonObject::from_iter(pairs.into_iter().map(typed)), Default::default())
            .await;
        if json {
            output::json(&outcome.reply.to_result());
        } else {
            output::say(outcome.reply.text());
            for block in outcome.reply.blocks.iter().filter(|block| block.text().is_none()) {
                output::say(format!(
                    "({} of {} bytes; --json prints it)",
                    block.kind(),
                    block.size()
                ));
            }
        }
        anyhow::Ok((
            outcome.reply.is_error,
            outcome.session_id,
            sessions.services.directory.clone(),
        ))
    })
    .await?;
    if let Some(id) = session_id
        && directory.find(&id).await.is_ok_and(|session| session.state == SessionState::Recoverable)
    {
        eprintln!("To go on from here, add session_id={}", short(&id));
    }
    Ok(if is_error { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
