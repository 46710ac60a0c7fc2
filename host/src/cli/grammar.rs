//! The words of the command line: commands, flags, help and completions.

use anyhow::{Result, bail};
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use super::{
    agent, approve, browser, call, db, demo, doctor, history, init, pipeline, plugins, serve,
    sessions, stats, test, watch,
};
use crate::server::local::shell::Step;
use crate::text;
use crate::upstream::{Flags, Target};

/// Those for the first page of help, a blank line, and then those of each command.
const EXAMPLES: &str = include_str!("examples.txt");

const PASSED_ON: &str =
    "Playwright MCP's own flags (--headless, --browser, --caps, --device, …) are passed on.";

/// An MCP proxy for Playwright MCP. With no command, it is the stdio MCP server.
#[derive(Parser)]
#[command(name = "pwproxy", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// The pipeline file to use. Naming it approves it
    #[arg(long, global = true, value_name = "FILE")]
    pub pipeline: Option<String>,

    /// off, error, warn, info or debug
    #[arg(long, global = true, value_name = "LEVEL")]
    pub log_level: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    Init(init::Arguments),
    /// Try Node, upstream, the browser or provider, the database and the pipeline, and say what to fix
    Doctor(doctor::Arguments),
    /// Install upstream and a browser if they are missing, compile the plugins, and check it all
    Setup(doctor::Arguments),
    Demo(demo::Arguments),
    Browser(browser::Arguments),
    Call(call::Arguments),
    #[command(subcommand)]
    Plugins(plugins::Command),
    #[command(subcommand)]
    Pipeline(pipeline::Command),
    #[command(subcommand)]
    Sessions(sessions::Command),
    #[command(subcommand)]
    History(history::Command),
    Approve(approve::Arguments),
    Stats(stats::Arguments),
    #[command(subcommand)]
    Db(db::Command),
    Watch(watch::Arguments),
    Serve(serve::Arguments),
    Connect(serve::ConnectArguments),
    Agent(agent::Arguments),
    #[command(subcommand)]
    Test(test::Command),
    /// Print the guide that teaches an agent to drive the browser from a shell
    Skill,
    /// Print a script that completes pwproxy's commands and flags in a shell
    Completions {
        /// The shell to write it for
        shell: Shell,
    },
}

/// Splits the words three ways: ours, Playwright MCP's flags, and another server's command.
pub fn parse(mut words: Vec<String>) -> Result<(Arguments, Target)> {
    let step = take_verbs_words(&mut words)?;
    if let Some(step) = &step
        && let Some(parsed) = parse_browser_alone(words.clone(), step)
    {
        return Ok(parsed);
    }
    let other_server =
        words.iter().position(|word| word == "--").map(|at| words.split_off(at).split_off(1));
    let top = Arguments::command();
    let mut commands = vec![&top];
    for (before, word) in words.iter().zip(&words[1..]) {
        let is_value = before.strip_prefix("--").is_some_and(|flag| {
            Flags::takes_a_value(flag)
                || top.get_arguments().any(|ours| ours.get_long() == Some(flag))
        });
        commands.extend(commands[commands.len() - 1].find_subcommand(word).filter(|_| !is_value));
    }
    let ours: Vec<_> = commands
        .iter()
        .flat_map(|command| command.get_arguments())
        .filter_map(|flag| flag.get_long())
        .collect();
    let is_ours = |name: &str| ours.contains(&name) || ["help", "version"].contains(&name);
    let flags = Flags::extract(&mut words, is_ours, commands.len() == 1)?;
    let mut given = words.iter().filter_map(|word| word.strip_prefix("--")?.split('=').next());
    if let Some(unknown) = given.find(|name| !is_ours(name)) {
        let nearest = text::did_you_mean(unknown, [ours.clone(), Flags::known()].concat())
            .replace(" `", " `--");
        let command = Vec::from_iter(commands.iter().map(|command| command.get_name())).join(" ");
        bail!("--{unknown} is a flag of neither {command} nor Playwright MCP.{nearest}");
    }
    let target = match other_server {
        None => Target::Playwright(flags),
        Some(command) if command.is_empty() => bail!("give the other server's command after `--`."),
        Some(_) if flags.any_given() => {
            bail!("with `-- COMMAND`, put that server's flags after the command.")
        }
        Some(command) => Target::Command(command),
    };
    let matches = with_examples(top.clone(), "pwproxy").try_get_matches_from(words)?;
    let mut arguments = Arguments::from_arg_matches(&matches)?;
    if let Some(Command::Browser(browser)) = &mut arguments.command {
        browser.step = step.unwrap_or_default();
    }
    Ok((arguments, target))
}

/// `browser` is run at every step, and to build all the other commands takes most of its start.
/// It gives nothing for a mistake or `--help`, which the whole grammar then answers.
fn parse_browser_alone(mut words: Vec<String>, step: &Step) -> Option<(Arguments, Target)> {
    #[derive(Parser)]
    struct Alone {
        _browser: String,
        #[command(flatten)]
        browser: browser::Arguments,
        #[arg(long)]
        pipeline: Option<String>,
        #[arg(long)]
        log_level: Option<String>,
    }
    let flags = Flags::extract(&mut words, |_| false, false).ok()?;
    let Alone { mut browser, pipeline, log_level, .. } = Alone::try_parse_from(words).ok()?;
    browser.step = step.clone();
    let command = Some(Command::Browser(browser));
    Some((Arguments { command, pipeline, log_level }, Target::Playwright(flags)))
}

/// Leaves only the flags that are not a verb's own after `browser VERB`, and gives the verb's call.
fn take_verbs_words(words: &mut Vec<String>) -> Result<Option<Step>> {
    let takes_a_value = |flag: &str| match flag {
        "session" | "pipeline" | "log-level" => Some(true),
        "json" | "help" => Some(false),
        _ => Flags::known().contains(&flag).then(|| Flags::takes_a_value(flag)),
    };
    let is_plain = |at: &usize| {
        let is_value = words[at - 1].strip_prefix("--").and_then(takes_a_value) == Some(true);
        !is_value && !words[*at].starts_with('-')
    };
    let mut plain = (1..words.len()).filter(is_plain);
    let Some(verb) = plain.next().filter(|at| words[*at] == "browser").and_then(|_| plain.next())
    else {
        return Ok(None);
    };
    let own = words.split_off(verb + 1);
    let (step, flags) = match own.first().map(String::as_str) {
        Some("--help" | "-h") => (Step::default(), vec!["--help".into()]),
        _ => browser::parse(&words[verb], &own, &takes_a_value)?,
    };
    words.extend(flags);
    Ok(Some(step))
}

fn with_examples(command: clap::Command, path: &str) -> clap::Command {
    let mut examples = EXAMPLES.lines();
    let first_page = Vec::from_iter(examples.by_ref().take_while(|line| !line.is_empty()));
    let is_its = |line: &&str| format!("{line} ").starts_with(&format!("{path} "));
    let (opening, lines) = match path {
        "pwproxy" => (format!("{PASSED_ON}\n\n"), first_page),
        _ => (String::new(), examples.filter(is_its).collect()),
    };
    let command = command.mut_subcommands(|inner| {
        let path = format!("{path} {}", inner.get_name());
        with_examples(inner, &path)
    });
    command.after_help(format!("{opening}Examples:\n  {}", lines.join("\n  ")))
}

/// The script also knows the flags that are passed on.
pub fn completions(shell: Shell) -> String {
    let passed_on = Flags::known().into_iter().filter(|name| Flags::objection(name).is_none());
    let flag = |name: &'static str| {
        let action = if Flags::takes_a_value(name) { ArgAction::Set } else { ArgAction::SetTrue };
        Arg::new(name).long(name).action(action).help("Passed on to Playwright MCP")
    };
    let flags: Vec<_> = passed_on.map(flag).collect();
    let mut command = Arguments::command().args(&flags);
    for name in ["init", "doctor", "setup", "demo", "browser", "call", "serve"] {
        command = command.mut_subcommand(name, |inner| inner.args(&flags));
    }
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "pwproxy", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_a_valid_command() {
        for line in EXAMPLES.lines().filter(|line| !line.is_empty()) {
            let command = line.split(['#', '>']).next().unwrap();
            let words = command.split('"').enumerate().flat_map(|(index, part)| match index % 2 {
                0 => part.split_whitespace().collect(),
                _ => vec![part],
            });
            if let Err(error) = parse(words.map(String::from).collect()) {
                panic!("{line}: {error}");
            }
        }
    }

    #[test]
    fn a_flags_value_is_not_taken_for_a_command() {
        let line = "pwproxy --output-dir test --grant-permissions a b";
        let (arguments, _) = parse(line.split(' ').map(String::from).collect()).unwrap();
        assert!(arguments.command.is_none());
    }

    #[test]
    fn every_command_has_an_example_and_every_argument_a_description() {
        let mut commands = vec![with_examples(Arguments::command(), "pwproxy")];
        while let Some(command) = commands.pop() {
            let (name, after) = (command.get_name(), command.get_after_help().unwrap().to_string());
            assert!(after.contains("  pwproxy "), "{name} has no example");
            assert!(command.get_about().is_some(), "{name} has no description");
            for argument in command.get_arguments() {
                assert!(argument.get_help().is_some(), "{name} {}", argument.get_id());
            }
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
