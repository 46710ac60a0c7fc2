//! The command line. Each subcommand is a module with its arguments and a `run`.

mod agent;
mod call;
mod db;
mod demo;
mod history;
mod output;
mod pipeline;
mod plugins;
mod serve;
mod sessions;
mod stats;
mod test;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser, Subcommand};

use crate::app::App;
use crate::config::Settings;
use crate::plugin::compiler;
use crate::session::{Connection, Sessions};
use crate::upstream::{Flags, Target};
use crate::{logging, platform, server, text};

/// An MCP proxy for Playwright MCP. With no command, it is the stdio MCP server.
#[derive(Parser)]
#[command(version, after_help = include_str!("examples.txt"))]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,

    /// The pipeline file to use. Naming it approves it
    #[arg(long, global = true, value_name = "FILE")]
    pipeline: Option<String>,

    /// off, error, warn, info or debug
    #[arg(long, global = true, value_name = "LEVEL")]
    log_level: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Arguments),
    Call(call::Arguments),
    #[command(subcommand)]
    Plugins(plugins::Command),
    #[command(subcommand)]
    Pipeline(pipeline::Command),
    #[command(subcommand)]
    Sessions(sessions::Command),
    #[command(subcommand)]
    History(history::Command),
    Stats(stats::Arguments),
    #[command(subcommand)]
    Db(db::Command),
    Serve(serve::Arguments),
    Connect(serve::ConnectArguments),
    Agent(agent::Arguments),
    #[command(subcommand)]
    Test(test::Command),
}

pub fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {}", text::printable(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    if std::env::args_os().skip(1).eq([compiler::ARGUMENT]) {
        return compiler::run().map(|()| ExitCode::SUCCESS);
    }
    let (arguments, target) =
        parse(std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect())?;
    let settings =
        Settings::resolve(&[("PIPELINE", arguments.pipeline), ("LOG_LEVEL", arguments.log_level)])?;
    let app = App::new(settings, target)?;
    let is_server = matches!(
        arguments.command,
        None | Some(
            Command::Serve(_)
                | Command::Connect(_)
                | Command::Agent(agent::Arguments { command: None, .. })
        )
    );
    logging::start(
        app.settings.log_level,
        app.settings.paths.log_file(),
        is_server,
        app.secrets.clone(),
    );
    for warning in &app.settings.sources.warnings {
        eprintln!("warning: {warning}");
    }
    // For one client, handing a call from thread to thread costs more than the work itself.
    let mut runtime = match arguments.command {
        None => tokio::runtime::Builder::new_current_thread(),
        Some(_) => tokio::runtime::Builder::new_multi_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(dispatch(arguments.command, &app));
    // A compilation or a read of standard input may still be under way, and is of no more use.
    runtime.shutdown_timeout(std::time::Duration::from_millis(50));
    outcome.map_err(|error| anyhow::anyhow!("{}", app.secrets.scrub(&format!("{error:#}"))))
}

async fn dispatch(command: Option<Command>, app: &App) -> Result<ExitCode> {
    match command {
        None => server::stdio::serve(app.sessions(false)?).await?,
        Some(Command::Demo(arguments)) => demo::run(arguments, app).await?,
        Some(Command::Call(arguments)) => return call::run(arguments, app).await,
        Some(Command::Plugins(command)) => plugins::run(command, app).await?,
        Some(Command::Pipeline(command)) => return pipeline::run(command, app).await,
        Some(Command::Sessions(command)) => sessions::run(command, app).await?,
        Some(Command::History(command)) => history::run(command, app).await?,
        Some(Command::Stats(arguments)) => stats::run(arguments, app).await?,
        Some(Command::Db(command)) => db::run(command, app).await?,
        Some(Command::Serve(arguments)) => serve::run(arguments, app).await?,
        Some(Command::Agent(arguments)) => return agent::run(arguments, app).await,
        Some(Command::Connect(arguments)) => serve::connect(arguments, app).await?,
        Some(Command::Test(command)) => return test::run(command, app).await,
    }
    Ok(ExitCode::SUCCESS)
}

/// Splits the words three ways: ours, Playwright MCP's flags, and another server's command.
fn parse(mut words: Vec<String>) -> Result<(Arguments, Target)> {
    let other_server =
        words.iter().position(|word| word == "--").map(|at| words.split_off(at).split_off(1));
    let top = Arguments::command();
    let mut commands = vec![&top];
    for word in &words[1..] {
        commands.extend(commands[commands.len() - 1].find_subcommand(word));
    }
    let ours: Vec<_> = commands
        .iter()
        .flat_map(|command| command.get_arguments())
        .filter_map(|flag| flag.get_long())
        .collect();
    let is_ours = |name: &str| ours.contains(&name) || ["help", "version"].contains(&name);
    let flags = Flags::extract(&mut words, is_ours, commands.len() == 1)?;
    let mut given = words.iter().filter_map(|word| word.strip_prefix("--")?.split('=').next());
    if let Some(unknown) = given.find(|name| !is_ours(name)).filter(|_| commands.len() == 1) {
        let nearest = text::did_you_mean(unknown, [ours.clone(), Flags::known()].concat())
            .replace(" `", " `--");
        bail!("--{unknown} is a flag of neither pwproxy nor Playwright MCP.{nearest}");
    }
    let target = match other_server {
        None => Target::Playwright(flags),
        Some(command) if command.is_empty() => bail!("give the other server's command after `--`."),
        Some(_) if flags.any_given() => {
            bail!("with `-- COMMAND`, put that server's flags after the command.")
        }
        Some(command) => Target::Command(command),
    };
    Ok((Arguments::parse_from(words), target))
}

/// Runs the proxy for as long as `work` takes, or until the user interrupts it.
async fn with_proxy<T>(
    app: &App,
    work: impl AsyncFnOnce(&Arc<Sessions>) -> Result<T>,
) -> Result<T> {
    let interrupted = platform::shutdown_signal()?;
    // Here the install shows its progress, and does not count against the first call's time.
    if app.launcher.is_playwright() {
        app.launcher.prepare().await?;
    }
    let sessions = app.sessions(false)?;
    let outcome = tokio::select! {
        outcome = work(&sessions) => outcome,
        () = interrupted => Err(anyhow::anyhow!("interrupted")),
    };
    sessions.shut_down().await;
    outcome
}

/// Runs one call, and makes an error of a reply that is one.
async fn call_or_fail(
    connection: &Connection,
    tool: &str,
    arguments: serde_json::Value,
) -> Result<crate::session::Outcome> {
    let outcome =
        connection.call(tool, serde_json::from_value(arguments)?, Default::default()).await;
    anyhow::ensure!(!outcome.reply.is_error, "{tool} failed: {}", outcome.reply.text());
    Ok(outcome)
}
