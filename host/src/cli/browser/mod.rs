//! `pwproxy browser`

mod batch;
mod close;
mod hints;
mod pictures;
mod verbs;
mod words;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use self::hints::Hints;
pub use self::words::parse;
use super::{call, output};
use crate::chain::Reply;
use crate::server::local::shell::{Answer, Response, Step};
use crate::session::short;
use crate::shell::names::{self, Named, Names};
use crate::shell::{self, Wanted};
use crate::upstream::Flags;

/// Drive a browser from a shell, in one lasting session for each workspace
#[derive(clap::Args)]
#[command(long_about = verbs::help(), override_usage = "pwproxy browser [OPTIONS] <VERB> [WORDS]...")]
pub struct Arguments {
    /// Such as open, click, type or find, or a tool's name. --help lists them
    verb: String,

    /// Another session of this workspace, which is made on first use
    #[arg(long, value_name = "NAME", default_value = names::DEFAULT)]
    session: String,

    /// Print the MCP result as JSON
    #[arg(long)]
    json: bool,

    /// The verb's words are taken out before clap sees them.
    #[arg(skip)]
    pub step: Step,
}

pub fn run(mut arguments: Arguments, wanted: Wanted) -> Result<ExitCode> {
    let json = arguments.json;
    let input =
        if arguments.verb == "batch" { batch::read_into(&mut arguments.step) } else { Ok(()) };
    let result = match input.and_then(|()| shell::run(perform(arguments, wanted))) {
        Err(error) if json => Reply::error(format!("{error:#}")).to_result(),
        result => result?,
    };
    let reply = Reply::from_result(result);
    if json {
        output::json(&reply.to_result());
    } else {
        call::say(&reply);
    }
    Ok(if reply.is_error { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Gives an MCP result.
async fn perform(arguments: Arguments, wanted: Wanted) -> Result<Value> {
    let Arguments { verb, session: name, mut step, .. } = arguments;
    names::check(&name)?;
    let (settings, names) = (&wanted.settings, Names::here(&wanted.settings));
    if verb == "close" {
        let said = match step.arguments.contains_key("all") {
            true => close::all(settings, &names).await?,
            false => close::one(settings, &names, &name).await?,
        };
        return Ok(Reply::new(said).to_result());
    }
    let file = take_file(&mut step);
    let search = ["search_for", "text", "regex"].iter().find_map(|it| step.arguments.get(*it));
    let hints = Hints {
        command: command_for(&name),
        search: search.and_then(Value::as_str),
        name_of: &|id| {
            names.all().into_iter().find(|(_, it)| it.session_id.starts_with(id)).map(|it| it.0)
        },
    };
    let (answer, is_afresh) = call_in(&names, &name, &wanted, &step).await?;

    let mut reply = Reply::from_result(answer.result);
    let id = answer.session_id.as_deref().unwrap_or_default();
    let output = settings.paths.output().join(short(id));
    let file = file.as_deref().map(Path::new).filter(|_| !reply.is_error);
    let pictures = pictures::to_files(&mut reply, &answer.folder, &output, file)?;
    // Hints carry the id where it is needed, and --json has it.
    let (text, id_line) = (reply.text(), answer.ref_id.as_ref().map(|id| format!("ref_id: {id}")));
    let lines = text.split('\n').filter(|line| Some(*line) != id_line.as_deref());
    let text = Vec::from_iter(lines.map(|line| hints.reword(line, reply.is_error))).join("\n");
    let structured = reply.structured.take();
    reply.set_text(&text);
    reply.structured = structured;
    if is_afresh {
        reply.prepend_notice("The session had ended, so this is a new, blank one.");
    }
    let mut result = reply.to_result();
    result["session_id"] = json!(answer.session_id);
    result["ref_id"] = json!(answer.ref_id);
    result["files"] = json!(pictures);
    Ok(result)
}

/// Runs a call in the session of that name. Also says whether that had ended, and was replaced.
async fn call_in(names: &Names, name: &str, here: &Wanted, step: &Step) -> Result<(Answer, bool)> {
    let mut named = match names.get(name) {
        Some(named) => named,
        None => open(names, name, here, None).await?,
    };
    let flags = here.setup.other_flags(&named.setup);
    ensure!(
        flags.is_empty(),
        "this session was not opened with this {flags}. Leave it out, give another --session NAME, \
         or start anew after `{} close`.",
        command_for(name)
    );
    let remembered = Flags::extract(&mut named.flags.clone(), |_| false, false)?;
    let folder = if named.folder.is_dir() { &named.folder } else { &here.settings.workspace };
    let wanted = here.moved_to(folder, named.pipeline.as_ref(), remembered)?;
    let mut response = wanted.call(step.clone(), Some(&named.session_id), true).await?;
    let is_afresh = matches!(response, Response::Gone(_)) && step.tool != "resume_session";
    if let Response::Gone(_) = response {
        named = open(names, name, &wanted, Some(&named.session_id)).await?;
        response = wanted.call(step.clone(), Some(&named.session_id), true).await?;
    }
    let answer = call::answer_of(response)?;
    if let Some(session_id) = answer.session_id.clone().filter(|_| answer.has_switched) {
        names.set(name, &Named { session_id, ..named })?;
    }
    Ok((answer, is_afresh))
}

/// Gives a name a new session, unless another command has just done so.
async fn open(names: &Names, name: &str, wanted: &Wanted, ended: Option<&str>) -> Result<Named> {
    let _naming = shell::lock(names.lock_file()).await?;
    if let Some(named) = names.get(name).filter(|named| Some(&*named.session_id) != ended) {
        return Ok(named);
    }
    let named = Named {
        session_id: wanted.open().await?,
        folder: wanted.settings.workspace.clone(),
        flags: wanted.flags.arguments(),
        pipeline: wanted.settings.pipeline.clone(),
        setup: wanted.setup.clone(),
    };
    names.set(name, &named).map(|()| named)
}

fn command_for(session: &str) -> String {
    match session {
        names::DEFAULT => "pwproxy browser".into(),
        name => format!("pwproxy browser --session {name}"),
    }
}

/// Where `screenshot` is to put its picture, which is no argument of the tool.
fn take_file(step: &mut Step) -> Option<String> {
    step.arguments.shift_remove("file")?.as_str().map(String::from)
}
