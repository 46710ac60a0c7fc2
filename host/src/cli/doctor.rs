//! `pwproxy doctor` and `pwproxy setup`

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result, anyhow, bail};
use serde::Serialize;
use serde_json::json;

use super::output::{self, Tone, thousands};
use crate::app::App;
use crate::pipeline::Origin;
use crate::platform;
use crate::store::Store;
use crate::upstream::{self, Trial};

/// For one check. The first install of upstream is the longest.
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Warning,
    Failed,
    Skipped,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: Status,
    detail: String,
}

struct Report {
    json: bool,
    checks: Vec<Check>,
}

/// With `downloads`, a missing browser is fetched first.
pub async fn run(Arguments { json }: Arguments, app: &App, downloads: bool) -> Result<ExitCode> {
    let interrupted = platform::shutdown_signal()?;
    let (mut report, trial) =
        (Report { json, checks: Vec::new() }, Trial::new(app.launcher.clone()));
    let checks = async {
        check_settings(app, &mut report);
        check_browser(app, &trial, downloads, &mut report).await;
        report.attempt(app, "database", database(app)).await;
        check_pipeline(app, &mut report).await;
    };
    let is_done = tokio::select! {
        () = checks => true,
        () = interrupted => false,
    };
    trial.end().await;
    if !is_done {
        bail!("interrupted");
    }
    Ok(report.finish())
}

/// The report when the settings are so wrong that nothing else can be tried.
pub fn without_settings(arguments: &Arguments, error: &Error) -> ExitCode {
    let mut report = Report { json: arguments.json, checks: Vec::new() };
    report.add("settings", Status::Failed, format!("{error:#}"));
    report.finish()
}

fn check_settings(app: &App, report: &mut Report) {
    let (warnings, file) = (&app.settings.sources.warnings, app.settings.paths.config_file());
    let found = if file.exists() { file.display().to_string() } else { "no config file".into() };
    let log = app.settings.paths.log_file();
    match warnings.is_empty() {
        true => {
            report.add("settings", Status::Ok, format!("{found}; the log is {}", log.display()))
        }
        false => report.add("settings", Status::Warning, warnings.join("\n")),
    }
}

/// Each of these needs the one before it.
async fn check_browser(app: &App, trial: &Arc<Trial>, downloads: bool, report: &mut Report) {
    if !app.launcher.is_playwright() {
        report.attempt(app, "upstream", trial.upstream()).await;
        return;
    }
    let node = async {
        let (path, version) = upstream::find_node(&app.settings.paths).await?;
        Ok(format!("{version}, {}", path.display()))
    };
    let has_upstream = match report.attempt(app, "node", node).await {
        true => report.attempt(app, "upstream", trial.upstream()).await,
        false => {
            report.add("upstream", Status::Skipped, "it needs Node".into());
            false
        }
    };
    let (tried, other, why_not) = match trial.provider() {
        Some(_) => ("provider", "browser", "browsers come from the provider"),
        None => ("browser", "provider", "none is set"),
    };
    if has_upstream {
        // A download has its own progress bar, and may take any time.
        let downloaded = if downloads { trial.download_browser().await } else { Ok(()) };
        let browser = async {
            downloaded?;
            let name = trial.browser().await.map_err(|error| match trial.provider() {
                Some(provider) => {
                    anyhow!("{error:#}\nCheck that {provider} is up, and its settings.")
                }
                None => error,
            })?;
            let from = trial.provider().map(|provider| format!(", from {provider},"));
            Ok(format!("{name}{} drew a page", from.unwrap_or_default()))
        };
        report.attempt(app, tried, browser).await;
        for missing in trial.missing_speed_ups() {
            report.add("speed", Status::Warning, missing);
        }
    } else {
        report.add(tried, Status::Skipped, "it needs upstream".into());
    }
    report.add(other, Status::Skipped, why_not.into());
}

async fn database(app: &App) -> Result<String> {
    let store = Store::open(&app.settings).await?;
    store.verify().await?;
    let kilobytes = thousands((store.size().await? >> 10).cast_signed());
    Ok(format!("{} ({kilobytes} KiB) is sound, and takes writes", app.settings.database.display()))
}

async fn check_pipeline(app: &App, report: &mut Report) {
    let loader = match app.loader() {
        Ok(loader) => loader,
        Err(error) => return report.add("pipeline", Status::Failed, format!("{error:#}")),
    };
    let origin = Origin::locate(&app.settings);
    let found = super::pipeline::examine(&loader, &origin).await;
    let status = match (&*found.problems, &*found.unapproved, &*found.warnings) {
        ([], [], []) => {
            return report.add("pipeline", Status::Ok, format!("every plugin of {origin} starts"));
        }
        ([], ..) => Status::Warning,
        _ => Status::Failed,
    };
    let all = found.problems.iter().chain(&found.unapproved).chain(&found.warnings);
    report.add("pipeline", status, Vec::from_iter(all.map(|line| format!("{line:#}"))).join("\n"));
}

impl Report {
    /// Returns whether it passed.
    async fn attempt(
        &mut self,
        app: &App,
        name: &'static str,
        check: impl Future<Output = Result<String>>,
    ) -> bool {
        let late =
            || anyhow!("no answer in {} s. Check the network, and the log.", PATIENCE.as_secs());
        let outcome = tokio::time::timeout(PATIENCE, check).await.unwrap_or_else(|_| Err(late()));
        let status = if outcome.is_ok() { Status::Ok } else { Status::Failed };
        let detail = outcome.unwrap_or_else(|error| format!("{error:#}"));
        self.add(name, status, app.secrets.scrub(&detail).into());
        status == Status::Ok
    }

    fn add(&mut self, name: &'static str, status: Status, detail: String) {
        let (word, tone) = match status {
            Status::Ok => ("ok", Tone::Good),
            Status::Warning => ("warning", Tone::Doubtful),
            Status::Failed => ("FAILED", Tone::Bad),
            Status::Skipped => ("skipped", Tone::Faint),
        };
        if !self.json {
            let indented = detail.replace('\n', &format!("\n{:19}", ""));
            output::verdict(tone, &format!("{word:8}"), &format!("{name:10}{indented}"));
        }
        self.checks.push(Check { name, status, detail });
    }

    fn finish(self) -> ExitCode {
        let passed = self.checks.iter().all(|check| check.status != Status::Failed);
        if self.json {
            output::json(&json!({ "ok": passed, "checks": self.checks }));
        }
        if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
