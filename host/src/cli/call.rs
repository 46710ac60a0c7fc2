//! `pwproxy call`

use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::{output, with_proxy};
use crate::app::App;
use crate::chain::Reply;
use crate::server::local::shell::{Answer, Request, Response, Shell, Step};
use crate::session::short;
use crate::shell::Wanted;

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

pub async fn run(arguments: Arguments, wanted: Wanted) -> Result<ExitCode> {
    let step = by_name(&arguments.tool, &arguments.arguments)?;
    let named = step.words.iter().rfind(|(key, _)| key == "session_id");
    let session_id = named.map(|(_, id)| id.clone());
    let answer = answer_of(wanted.call(step, session_id.as_deref(), false).await?)?;
    let code = print(answer.result, arguments.json);
    if let Some(id) = answer.session_id {
        eprintln!("To go on from here, add session_id={}", short(&id));
    }
    Ok(code)
}

/// Another server is started for the one call, with this command's own variables.
pub async fn run_on_other_server(arguments: Arguments, app: &App) -> Result<ExitCode> {
    let step = by_name(&arguments.tool, &arguments.arguments)?;
    let request = Request { step, folder: app.settings.workspace.clone(), ..Default::default() };
    with_proxy(app, async |sessions| {
        let response = Shell::new(sessions, false).call(request, Default::default()).await?;
        Ok(print(answer_of(response)?.result, arguments.json))
    })
    .await
}

/// A call of any tool, with its arguments as `KEY=VALUE`.
pub fn by_name(tool: &str, words: &[String]) -> Result<Step> {
    let split = |word: &String| {
        let (key, value) = word
            .split_once('=')
            .with_context(|| format!("{word:?} is not KEY=VALUE, as in url=https://example.org"))?;
        anyhow::Ok((key.to_owned(), value.to_owned()))
    };
    let words = words.iter().map(split).collect::<Result<_>>()?;
    Ok(Step { tool: tool.into(), words, ..Default::default() })
}

pub fn answer_of(response: Response) -> Result<Answer> {
    match response {
        Response::Answered(answer) => Ok(answer),
        Response::Gone(reason) => bail!(reason),
        Response::Ending => bail!("pwproxy is shutting down."),
    }
}

fn print(result: serde_json::Value, json: bool) -> ExitCode {
    let reply = Reply::from_result(result);
    if json {
        output::json(&reply.to_result());
    } else {
        say(&reply);
    }
    if reply.is_error { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

pub fn say(reply: &Reply) {
    output::say(reply.text());
    for block in reply.blocks.iter().filter(|block| block.text().is_none()) {
        output::say(format!("({} of {} bytes; --json prints it)", block.kind(), block.size()));
    }
}
