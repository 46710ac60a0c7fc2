//! `pwproxy agent` and `pwproxy agent run`

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::output::{self, say, thousands};
use super::serve;
use crate::agent::{Options, Request, Server};
use crate::app::App;
use crate::server::http::Auth;
use crate::{platform, text};

/// Serve a browser agent that takes tasks in words, in the OpenAI Responses format
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// The address to listen on [default: localhost]
    #[arg(long)]
    pub host: Option<String>,

    /// 0 takes any free one [default: 8088]
    #[arg(long)]
    pub port: Option<u16>,

    /// Ask for no token. Only on loopback
    #[arg(long)]
    pub no_auth: bool,

    /// Ask for no token, because only a gateway that checks callers can reach the port
    #[arg(long, conflicts_with = "no_auth")]
    pub behind_gateway: bool,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Do one task. Progress goes to standard error, and the answer to standard output
    Run {
        /// The task, in words
        task: String,

        /// Print the whole response as JSON, with its screenshots
        #[arg(long)]
        json: bool,
    },
}

pub async fn run(arguments: Arguments, app: &App) -> Result<ExitCode> {
    let options = Options::read(&app.settings, &app.secrets, &app.launcher)?;
    app.launcher.prepare().await?;
    match arguments.command {
        Some(Command::Run { task, json }) => run_one(&task, json, options, app).await,
        None => serve(arguments, options, app).await.map(|()| ExitCode::SUCCESS),
    }
}

async fn serve(arguments: Arguments, options: Options, app: &App) -> Result<()> {
    let is_behind_gateway =
        arguments.behind_gateway || app.settings.sources.switch("BEHIND_GATEWAY")? == Some(true);
    let auth = match (is_behind_gateway, arguments.no_auth) {
        (true, _) => Auth::Gateway,
        (_, true) => Auth::Loopback,
        _ => Auth::Token,
    };
    let asked_to_end = platform::shutdown_signal()?;
    let port = arguments.port.map_or_else(port_of_the_platform, Ok)?;
    let endpoint = serve::open(arguments.host, port, auth, app).await?;
    say(format!("Responses:    {}/responses", endpoint.base));
    match auth {
        Auth::Gateway => {
            say("Token:        none, so only the gateway must be able to reach the port")
        }
        _ => serve::describe(&endpoint, &app.settings),
    }
    let access = Some(endpoint.access).filter(|_| auth != Auth::Gateway);
    let server = Server::start(endpoint.listeners, access, options, app.sessions(true)?).await?;
    asked_to_end.await;
    server.shut_down().await;
    Ok(())
}

/// Foundry, `azd` and most container platforms name the port in `PORT`.
fn port_of_the_platform() -> Result<u16> {
    match std::env::var("PORT").unwrap_or_default().trim() {
        "" => Ok(8088),
        given => given.parse().map_err(|_| {
            anyhow!("PORT is {given:?}, but must be a number up to 65535. --port overrides it.")
        }),
    }
}

async fn run_one(task: &str, as_json: bool, options: Options, app: &App) -> Result<ExitCode> {
    let request = Request::of_task(task).map_err(|error| anyhow!(error.message))?;
    let interrupted = platform::shutdown_signal()?;
    let endpoint = serve::open(Some("127.0.0.1".into()), 0, Auth::Token, app).await?;
    let server =
        Server::start(endpoint.listeners, Some(endpoint.access), options, app.sessions(true)?)
            .await?;
    let mut events = server.submit(request, endpoint.base.parse()?);
    let mut last = Value::Null;
    let shown = async {
        while let Some(event) = events.recv().await {
            show_progress(&event);
            last = event;
        }
    };
    tokio::select! {
        () = shown => {}
        () = interrupted => {}
    }
    server.shut_down().await;

    let response = &last["response"];
    let answer = response["output"].as_array().and_then(|items| items.last());
    let answer = answer.and_then(|item| item["content"][0]["text"].as_str()).unwrap_or_default();
    let tokens = |kind: &str| thousands(response["usage"][kind].as_i64().unwrap_or_default());
    let status = response["status"].as_str().filter(|status| *status != "in_progress");
    match status.ok_or_else(|| anyhow!("interrupted"))? {
        _ if as_json => output::json(response),
        "completed" => say(answer),
        "failed" => {
            return Err(anyhow!("{}", response["error"]["message"].as_str().unwrap_or_default()));
        }
        _ => eprintln!("{}", text::printable(answer)),
    }
    eprintln!("Tokens: {} in, {} out", tokens("input_tokens"), tokens("output_tokens"));
    Ok(if status == Some("completed") { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show_progress(event: &Value) {
    let field = |name: &str| event["item"][name].as_str().unwrap_or_default();
    let line = match (event["type"].as_str().unwrap_or_default(), field("type")) {
        // Every message but the last ends in a blank line.
        ("response.output_text.done", _) => {
            let text = event["text"].as_str().and_then(|text| text.strip_suffix("\n\n"));
            text.unwrap_or_default().to_owned()
        }
        ("response.output_item.added", "mcp_call") => {
            format!("> {} {}", field("name"), text::clip(field("arguments"), 200))
        }
        ("response.output_item.done", "mcp_call") if field("status") == "failed" => {
            let error = event["item"]["error"]["content"].as_str().unwrap_or_default();
            format!("  failed: {}", text::clip(&error.replace('\n', " "), 200))
        }
        _ => return,
    };
    if !line.is_empty() {
        eprintln!("{}", text::printable(&line));
    }
}
