//! `pwproxy init`

mod clients;
mod config_file;
mod launch;
mod plan;
mod surrogates;
mod tool_filter;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::clients::Client;
use self::config_file::Format;
use self::launch::Launch;
use self::plan::{Plan, Wanted};
use super::output::{say, warn};
use crate::app::App;
use crate::upstream::{self, Target};
use crate::{clock, config, files, text};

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
}

/// The strictest client takes these and no other characters.
fn entry_name(name: &str) -> Result<String, &'static str> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    let is_valid = !name.is_empty() && name.chars().all(is_plain);
    is_valid.then(|| name.into()).ok_or("use letters, digits, - and _")
}

pub async fn run(arguments: Arguments, app: &App, target: Target) -> Result<()> {
    let (client, is_usual_file) = (arguments.client, arguments.file.is_none());
    let file = std::path::absolute(match arguments.file {
        Some(file) => config::expand_home(file),
        None if arguments.project => client.project_file()?.into(),
        None => client.user_file()?,
    })?;
    let format = if client == Client::Codex { Format::Toml } else { Format::Json };
    let mut wanted = wanted(client, arguments.name, app, target)?;
    let read = || {
        let source = if file.exists() { text::read_file(&file)? } else { String::new() };
        anyhow::Ok((format.read(&file, &source)?, source))
    };
    let (config, source) = match read() {
        Err(error) if arguments.print => {
            warn(error);
            Default::default()
        }
        read => read?,
    };
    if is_usual_file && wanted.other_server.is_none() {
        wanted.name_elsewhere = look_at_other_file(client, format, &file, &app.settings.workspace);
    }
    let plan = Plan::new(&wanted, &config, &app.settings.workspace)
        .with_context(|| file.display().to_string())?;
    plan.notes.iter().for_each(warn);
    if arguments.print {
        say(format.edit(&file, "", &plan.edits)?.trim());
        eprintln!("Set these keys in {}. An entry that is there keeps its others.", file.display());
        return Ok(());
    }
    let edited = format.edit(&file, &source, &plan.edits)?;
    if format.read(&file, &edited)? == config {
        say(format!("{} already runs this pwproxy.", file.display()));
    } else {
        let copy = write(&file, &edited, app, arguments.project)?;
        say(format!("Wrote {}: {}", file.display(), plan.summary.join(" ")));
        copy.inspect(|copy| say(format!("The file as it was: {}", copy.display())));
        say(format!("Restart {} to use it. `pwproxy doctor` checks this machine.", client.title()));
    }
    // A desktop app has another PATH than this shell, so the Node found here is remembered for it.
    if wanted.other_server.is_none()
        && let Err(error) = upstream::find_node(&app.settings.paths).await
    {
        warn(error);
    }
    Ok(())
}

/// A client reads both the user's file and the project's. Returns the other one's name for the browser.
fn look_at_other_file(
    client: Client,
    format: Format,
    changed: &Path,
    workspace: &Path,
) -> Option<String> {
    let of_project = client.project_file().map(|file| workspace.join(file));
    let mut found = None;
    for (file, how) in [(client.user_file(), "without"), (of_project, "with")] {
        let Some(file) = file.ok().filter(|file| file != changed) else { continue };
        let config = text::read_file(&file).and_then(|source| format.read(&file, &source));
        for (name, launch) in plan::launches(client, &config.unwrap_or_default(), workspace) {
            let file = file.display();
            match launch {
                Launch::Playwright(_) => warn(format!(
                    "`{name}` in {file} still runs Playwright MCP. Run this {how} --project too."
                )),
                Launch::Proxy(_) => {}
                _ => continue,
            }
            found.get_or_insert(name);
        }
    }
    found
}

fn wanted(client: Client, name: Option<String>, app: &App, target: Target) -> Result<Wanted> {
    let (mut flags, other_server) = match target {
        Target::Playwright(flags) => (flags.with_absolute_paths()?.arguments(), None),
        Target::Command(mut command) => {
            ensure!(name.is_some(), "with `-- COMMAND`, name the entry with --name.");
            if let Ok(program) = which::which(&command[0]) {
                command[0] = as_text(&program)?;
            }
            (Vec::new(), Some(command))
        }
    };
    let sources = &app.settings.sources;
    if let Some(pipeline) = app.settings.pipeline.as_ref().filter(|_| sources.is_flag("PIPELINE")) {
        ensure!(
            pipeline.is_file(),
            "{} is not a file. `pwproxy pipeline init` writes one.",
            pipeline.display()
        );
        flags.push(format!("--pipeline={}", as_text(pipeline)?));
    }
    let level = sources.text("LOG_LEVEL").filter(|_| sources.is_flag("LOG_LEVEL"));
    flags.extend(level.map(|level| format!("--log-level={level}")));
    let home = config::Paths::chosen_home()?.map(|home| as_text(&home)).transpose()?;
    let variables = Vec::from_iter(home.map(|home| ("PWPROXY_HOME".to_owned(), home)));
    Ok(Wanted {
        client,
        name,
        name_elsewhere: None,
        command: as_text(&this_program()?)?,
        flags,
        other_server,
        variables,
    })
}

/// A link on `PATH` is preferred to the file itself, since package managers move that on upgrade.
fn this_program() -> Result<PathBuf> {
    let running = std::env::current_exe()?;
    let real = running.canonicalize()?;
    let mut on_path = which::which_all("pwproxy").into_iter().flatten();
    let link = on_path.find(|path| path.canonicalize().is_ok_and(|target| target == real));
    Ok(std::path::absolute(link.unwrap_or(running))?)
}

fn as_text(path: &Path) -> Result<String> {
    let text = path.to_str().map(String::from);
    text.with_context(|| format!("{} is not UTF-8, so no config can name it", path.display()))
}

/// Returns where the old file was copied to. It may hold tokens, so that is not in a project.
fn write(file: &Path, edited: &str, app: &App, is_shared: bool) -> Result<Option<PathBuf>> {
    if !file.exists() {
        let create = if is_shared { files::replace_shared } else { files::replace };
        return create(file, format!("{}\n", edited.trim()).as_bytes()).map(|()| None);
    }
    ensure!(
        !fs_err::metadata(file)?.permissions().readonly(),
        "{} is read-only. --print shows what to add.",
        file.display()
    );
    let (old, name) = (fs_err::read(file)?, file.file_name().unwrap_or_default().display());
    let copy = app.settings.paths.data.join("backups").join(format!("{}-{name}", clock::now()));
    files::replace(&copy, &old)?;
    files::replace(file, &text::encode_like(&old, edited))?;
    Ok(Some(copy))
}
