//! `pwproxy history export`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::app::App;
use crate::session::Directory;
use crate::store::{AuditEntry, AuditFilter, Decision, SessionRecord};
use crate::{clock, platform, text};

/// Write the audit trail as JSON Lines: every call, with its client and each policy's decisions
#[derive(clap::Args)]
pub struct Arguments {
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,

    /// Only from then on: an age such as 7d, a date, or a time in UTC such as 2026-03-01T08:00:00Z
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,

    /// A new file to write, in place of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub async fn export(
    Arguments { session, since, output }: Arguments,
    app: &App,
    directory: &Directory,
) -> Result<()> {
    let session_id = super::sessions::full_id(directory, session).await?;
    let filter = AuditFilter { session_id, since: since.as_deref().map_or(Ok(0), moment)? };
    let mut out: Box<dyn Write + Send> = match &output {
        Some(path) => {
            let file = platform::private_file().create_new(true).write(true).open(path);
            Box::new(file.with_context(|| format!("cannot create {}", path.display()))?)
        }
        None => Box::new(std::io::stdout()),
    };
    let secrets = app.secrets.clone();
    let written = directory.store.audit(filter, move |entry| {
        let mut line = describe(entry);
        secrets.scrub_json(&mut line);
        Ok(out.write_all(format!("{line}\n").as_bytes())?)
    });
    let is_closed_pipe = |error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe;
    written.await.or_else(|error| {
        if error.downcast_ref().is_some_and(is_closed_pipe) { Ok(()) } else { Err(error) }
    })
}

fn moment(given: &str) -> Result<clock::Millis> {
    let given = given.trim();
    if let Ok(age) = humantime::parse_duration(given) {
        return Ok(clock::now().saturating_sub(clock::millis(age)));
    }
    let time = humantime::parse_rfc3339_weak(given)
        .or_else(|_| humantime::parse_rfc3339(&format!("{given}T00:00:00Z")));
    let time = time.ok().with_context(|| {
        format!(
            "--since is {given:?}, but must be an age such as 7d, or a date such as 2026-03-01."
        )
    })?;
    Ok(clock::millis(time.duration_since(std::time::UNIX_EPOCH)?))
}

fn describe(AuditEntry { session_id, call, arguments, error, decisions }: AuditEntry) -> Value {
    let session_id = Some(session_id).filter(|id| *id != SessionRecord::none().id);
    let at =
        call.as_ref().map(|call| call.at).or(decisions.first().map(|it| it.at)).unwrap_or_default();
    let mut line = json!({ "kind": "page", "time": clock::rfc3339(at), "session_id": session_id });
    let decision = |Decision { at, plugin, verdict, subject, reason, answered_by, .. }| json!({ "time": clock::rfc3339(at), "plugin": plugin, "verdict": verdict, "subject": subject, "reason": reason, "answered_by": answered_by });
    if let Some(call) = call {
        // The innermost plugin that sent nothing on, for one that records no decisions.
        let stopped = call.steps.last().filter(|step| call.is_error && step.calls == Some(0));
        line["kind"] = "call".into();
        line["id"] = call.id.into();
        line["client"] = call.client.into();
        line["tool"] = call.tool.into();
        line["arguments"] =
            arguments.and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
        line["is_error"] = call.is_error.into();
        line["error"] = json!(error.as_deref().map(|it| text::clip(it, 500)));
        line["stopped_by"] = json!(stopped.map(|step| &step.plugin));
    }
    line["decisions"] = decisions.into_iter().map(decision).collect();
    line
}
