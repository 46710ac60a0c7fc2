//! `pwproxy init`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::PossibleValue;

use super::output::{say, warn};
use crate::clients::skill::Skill;
use crate::clients::{Change, Client, Outcome, Program, Request, Scope};
use crate::config::{Paths, Settings};
use crate::upstream::{self, Target};

/// Put pwproxy in an MCP client's config, in place of Playwright MCP if that is there
#[derive(clap::Args)]
pub struct Arguments {
    /// The client whose config to change
    #[arg(ignore_case = true)]
    client: Client,

    /// Change this folder's config, and not the one for all of your projects
    #[arg(long, conflicts_with = "file")]
    project: bool,

    /// Change this config file
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,

    /// The entry to change or add. Default: each that runs Playwright MCP, or else `browser`
    #[arg(long, value_parser = entry_name)]
    name: Option<String>,

    /// Print the entry, and change nothing
    #[arg(long)]
    print: bool,

    /// In place of an entry, install the skill that teaches the agent `pwproxy browser`
    #[arg(long, conflicts_with = "name")]
    skill: bool,
}

/// The strictest client takes these and no other characters.
fn entry_name(name: &str) -> Result<String, &'static str> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    let is_valid = !name.is_empty() && name.chars().all(is_plain);
    is_valid.then(|| name.into()).ok_or("use letters, digits, - and _")
}

impl clap::ValueEnum for Client {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::ClaudeCode,
            Self::ClaudeDesktop,
            Self::Cursor,
            Self::VsCode,
            Self::Codex,
            Self::Gemini,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::ClaudeCode => PossibleValue::new("claude-code").alias("claude"),
            Self::ClaudeDesktop => PossibleValue::new("claude-desktop"),
            Self::Cursor => PossibleValue::new("cursor"),
            Self::VsCode => PossibleValue::new("vscode").aliases(["vs-code", "code"]),
            Self::Codex => PossibleValue::new("codex"),
            Self::Gemini => PossibleValue::new("gemini").alias("gemini-cli"),
        })
    }
}

pub async fn run(arguments: Arguments, settings: &Settings, target: Target) -> Result<()> {
    let Arguments { client, project, file, name, print, skill } = arguments;
    let scope = match file {
        Some(file) => Scope::File(file),
        None if project => Scope::Project,
        None => Scope::User,
    };
    if skill {
        let has_flags = settings.sources.is_flag("PIPELINE")
            || !matches!(&target, Target::Playwright(flags) if !flags.any_given());
        ensure!(
            !has_flags,
            "a skill holds no flags and no other server. Put them in {}, as settings.",
            settings.paths.config_file().display()
        );
        let skill = Skill::new(client, scope, &lasting_program(&settings.paths)?)?;
        return install_skill(&skill, client, print, &settings.paths);
    }

    let needs_node = matches!(target, Target::Playwright(_));
    let program = lasting_program(&settings.paths)?.path;
    let request = Request { client, scope, name, program, target, is_preview: print };
    let change = Change::plan(request, settings, warn)?;
    let file = change.file.display();
    if print {
        say(change.preview()?.trim());
        eprintln!("Set these keys in {file}. An entry that is there keeps its others.");
        return Ok(());
    }
    match change.apply(&settings.paths)? {
        Outcome::Unchanged => say(format!("{file} already runs this pwproxy.")),
        Outcome::Written { backup } => {
            say(format!("Wrote {file}: {}", change.summary()));
            say_what_follows(client, backup);
        }
    }
    // A desktop app has another PATH than this shell, so the Node found here is remembered for it.
    if needs_node && let Err(error) = upstream::find_node(&settings.paths).await {
        warn(error);
    }
    Ok(())
}

fn lasting_program(paths: &Paths) -> Result<Program> {
    let program = Program::lasting(paths)?;
    if program.is_copy {
        eprintln!(
            "This pwproxy runs from a cache that may be cleared, so clients get a copy: {}",
            program.path.display()
        );
    }
    Ok(program)
}

fn install_skill(skill: &Skill, client: Client, only_prints: bool, paths: &Paths) -> Result<()> {
    let file = skill.file.display();
    if only_prints {
        say(&skill.text);
        eprintln!("Save this as {file}.");
        return Ok(());
    }
    match skill.install(paths)? {
        Outcome::Unchanged => say(format!("{file} already has this skill.")),
        Outcome::Written { backup } => {
            say(format!(
                "Wrote {file}: the skill for `pwproxy browser`, which needs no MCP entry."
            ));
            say_what_follows(client, backup);
        }
    }
    Ok(())
}

fn say_what_follows(client: Client, backup: Option<PathBuf>) {
    backup.inspect(|backup| say(format!("The file as it was: {}", backup.display())));
    say(format!("Restart {} to use it. `pwproxy doctor` checks this machine.", client.title()));
}
