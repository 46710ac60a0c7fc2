//! The command line. Each subcommand is a module with its arguments and a `run`.

mod agent;
mod approve;
mod audit;
mod browser;
mod call;
mod db;
mod demo;
mod doctor;
mod grammar;
mod history;
mod init;
mod output;
mod pipeline;
mod plugins;
mod serve;
mod sessions;
mod stats;
mod test;
mod watch;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use self::grammar::Command;
use crate::app::App;
use crate::config::Settings;
use crate::plugin::compiler;
use crate::session::{Connection, Sessions};
use crate::shell::{self, Wanted, background};
use crate::upstream::{Flags, Target};
use crate::{logging, platform, server};

pub fn main() -> ExitCode {
    platform::complete_environment();
    run().unwrap_or_else(|error| {
        if let Some(help_or_misuse) = error.downcast_ref::<clap::Error>() {
            help_or_misuse.exit();
        }
        output::error(error);
        ExitCode::FAILURE
    })
}

fn wanted(ours: &[(&str, Option<String>)], theirs: &Flags) -> Result<Wanted> {
    let settings = Settings::resolve(ours)?;
    settings.sources.warnings.iter().for_each(output::warn);
    Ok(Wanted::new(settings, theirs.clone().with_absolute_paths()?))
}

fn run() -> Result<ExitCode> {
    if std::env::args_os().skip(1).eq([compiler::ARGUMENT]) {
        return compiler::run().map(|()| ExitCode::SUCCESS);
    }
    let (words, in_background) = if std::env::args_os().skip(1).eq([background::ARGUMENT]) {
        let request = background::StartRequest::receive()?;
        (request.words, Some(request.background))
    } else {
        (std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect(), None)
    };
    let (mut arguments, target) = grammar::parse(words)?;
    let flags = [("PIPELINE", arguments.pipeline), ("LOG_LEVEL", arguments.log_level)];
    // These only talk to a proxy, and so need none of its parts.
    arguments.command = match (arguments.command, &target) {
        (Some(Command::Browser(arguments)), Target::Playwright(theirs)) => {
            return browser::run(arguments, wanted(&flags, theirs)?);
        }
        (Some(Command::Call(arguments)), Target::Playwright(theirs)) => {
            return shell::run(call::run(arguments, wanted(&flags, theirs)?));
        }
        (command, _) => command,
    };
    let app = Settings::resolve(&flags).and_then(|settings| App::new(settings, target.clone()));
    let app = match (&arguments.command, app) {
        // A shell runs this as it starts, in any folder, so a wrong setting must not matter.
        (Some(Command::Completions { shell }), _) => {
            output::say(grammar::completions(*shell));
            return Ok(ExitCode::SUCCESS);
        }
        (Some(Command::Skill), _) => {
            output::say(crate::clients::skill::text());
            return Ok(ExitCode::SUCCESS);
        }
        (Some(Command::Doctor(arguments) | Command::Setup(arguments)), Err(error)) => {
            return Ok(doctor::without_settings(arguments, &error));
        }
        (_, app) => app?,
    };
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
        is_server && in_background.is_none(),
        app.secrets.clone(),
        server::NOISY_MODULE,
    );
    if !matches!(arguments.command, Some(Command::Doctor(_) | Command::Setup(_))) {
        app.settings.sources.warnings.iter().for_each(output::warn);
    }
    // For one client, handing a call from thread to thread costs more than the work itself.
    let mut runtime = match arguments.command {
        None if in_background.is_none() => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let outcome = match in_background {
        Some(it) => runtime.block_on(background::serve(&app, it)).map(|()| ExitCode::SUCCESS),
        None => runtime.block_on(dispatch(arguments.command, &app, target)),
    };
    // A compilation or a read of standard input may still be under way, and is of no more use.
    runtime.shutdown_timeout(std::time::Duration::from_millis(50));
    outcome.map_err(|error| anyhow::anyhow!("{}", app.secrets.scrub(&format!("{error:#}"))))
}

async fn dispatch(command: Option<Command>, app: &App, target: Target) -> Result<ExitCode> {
    match command {
        None => {
            let sessions = app.sessions(false)?;
            let _reachable = server::local::listen(&sessions);
            server::stdio::serve(sessions).await?
        }
        Some(Command::Init(arguments)) => init::run(arguments, &app.settings, target).await?,
        Some(Command::Doctor(arguments)) => return doctor::run(arguments, app, false).await,
        Some(Command::Setup(arguments)) => return doctor::run(arguments, app, true).await,
        Some(Command::Completions { .. } | Command::Skill) => {
            unreachable!("it is answered without settings")
        }
        Some(Command::Demo(arguments)) => demo::run(arguments, app).await?,
        Some(Command::Call(arguments)) => return call::run_on_other_server(arguments, app).await,
        Some(Command::Browser(_)) => anyhow::bail!("`browser` takes no other server. `call` does."),
        Some(Command::Plugins(command)) => plugins::run(command, app).await?,
        Some(Command::Pipeline(command)) => return pipeline::run(command, app).await,
        Some(Command::Sessions(command)) => sessions::run(command, app).await?,
        Some(Command::History(command)) => history::run(command, app).await?,
        Some(Command::Approve(arguments)) => approve::run(arguments, app).await?,
        Some(Command::Stats(arguments)) => stats::run(arguments, app).await?,
        Some(Command::Db(command)) => db::run(command, app).await?,
        Some(Command::Watch(arguments)) => watch::run(arguments, app).await?,
        Some(Command::Serve(arguments)) => serve::run(arguments, app).await?,
        Some(Command::Agent(arguments)) => return agent::run(arguments, app).await,
        Some(Command::Connect(arguments)) => serve::connect(arguments, app).await?,
        Some(Command::Test(command)) => return test::run(command, app).await,
    }
    Ok(ExitCode::SUCCESS)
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
    let _reachable = server::local::listen(&sessions);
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
    if outcome.reply.is_error {
        let text = outcome.reply.text();
        let said = Vec::from_iter(text.lines().filter(|line| !line.starts_with("ref_id: ")));
        anyhow::bail!("{tool} failed: {}", said.join("\n"));
    }
    Ok(outcome)
}
