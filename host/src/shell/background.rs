//! Finding and starting the background proxy: one for each folder, flags, settings and program.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::Wanted;
use crate::app::App;
use crate::config::Settings;
use crate::pipeline::Origin;
use crate::server::local::{self, Background, Peer};
use crate::upstream::Target;
use crate::{files, platform};

/// The only argument of a background proxy. The others may hold credentials, and come as input.
pub const ARGUMENT: &str = "--in-the-background";

/// A script that changes a setting at every step must not fill the machine with browsers.
const MOST_PROXIES: usize = 8;

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
pub struct StartRequest {
    pub words: Vec<String>,
    pub background: Background,
}

impl StartRequest {
    /// The first thing that a background proxy does.
    pub fn receive() -> Result<Self> {
        platform::leave_starter();
        serde_json::from_reader(std::io::stdin())
            .context("`pwproxy call` and `pwproxy browser` start the background proxy themselves")
    }
}

pub async fn serve(app: &App, background: Background) -> Result<()> {
    let tell_starter = || drop(writeln!(std::io::stdout()));
    local::serve_in_background(app.sessions(true)?, background, tell_starter).await
}

pub fn program() -> String {
    let path = std::env::current_exe().unwrap_or_default();
    let version = path.metadata().map(|found| (found.len(), found.modified().ok())).ok();
    format!("{} {version:?}", path.display())
}

fn identity(Wanted { settings, setup, .. }: &Wanted) -> Background {
    // A folder that was deleted and made again is another folder.
    let made = settings.workspace.metadata().and_then(|found| found.created()).ok();
    let (folder, pipeline) = (&settings.workspace, Origin::locate(settings));
    let all =
        format!("{folder:?} {made:?} {pipeline:?} {} {}", json!(setup), platform::has_display());
    Background { key: files::sha256(all.as_bytes()), program: program() }
}

pub async fn find_or_start(wanted: &Wanted) -> Result<Peer> {
    let (settings, identity) = (&wanted.settings, identity(wanted));
    let find = || {
        Peer::all(settings)
            .into_iter()
            .find(|peer| peer.note.background.as_ref() == Some(&identity))
    };
    if let Some(peer) = find() {
        if idle_time(&peer).await?.is_some() {
            return Ok(peer);
        }
        peer.ended(settings).await?;
    }
    // Here the install shows its progress, and does not count against the first call's time.
    let own =
        wanted.moved_to(&settings.workspace, settings.pipeline.as_ref(), wanted.flags.clone())?;
    let app = App::new(own.settings, Target::Playwright(own.flags))?;
    app.launcher.prepare().await?;

    let _starting = super::lock(local::folder(settings).join("starting")).await?;
    if find().is_none() {
        make_way(settings, &identity).await?;
        start(wanted, identity.clone()).await?;
    }
    find().ok_or_else(|| wanted.keeps_ending())
}

/// Nothing if the proxy has ended or lost its socket.
async fn idle_time(peer: &Peer) -> Result<Option<Duration>> {
    let answer = tokio::time::timeout(PATIENCE, peer.get("/shell/idle")).await;
    let pid = peer.note.pid;
    answer.map(Result::ok).with_context(|| {
        format!("the background proxy does not answer. End process {pid}, and try again")
    })
}

/// Stops this folder's proxies of another version, and the longest idle if there are too many.
async fn make_way(settings: &Settings, identity: &Background) -> Result<()> {
    let mut others = Vec::new();
    for peer in Peer::all(settings) {
        let Some(background) = &peer.note.background else { continue };
        if !peer.is_reachable() {
            // It is ending, and may still hold the session that is wanted.
            peer.ended(settings).await?;
        } else if background.program != identity.program && peer.note.folder == settings.workspace {
            peer.stop(settings).await?;
        } else {
            others.push(peer);
        }
    }
    if others.len() >= MOST_PROXIES {
        let times = futures::future::join_all(others.iter().map(idle_time)).await;
        let idle = times.into_iter().zip(others).filter_map(|(time, it)| Some((time.ok()??, it)));
        let longest = idle.filter(|(time, _)| !time.is_zero()).max_by_key(|(time, _)| *time);
        if let Some((_, peer)) = longest {
            peer.stop(settings).await?;
        }
    }
    Ok(())
}

async fn start(Wanted { settings, flags, .. }: &Wanted, background: Background) -> Result<()> {
    let mut words = vec!["pwproxy".into(), format!("--log-level={}", settings.log_level)];
    words.extend(settings.pipeline.iter().map(|path| format!("--pipeline={}", path.display())));
    words.extend(flags.arguments());
    let mut command = tokio::process::Command::new(std::env::current_exe()?);
    command.arg(ARGUMENT).current_dir(&settings.workspace);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    platform::detach(&mut command);
    let mut child = command.spawn().context("the background proxy cannot be started")?;
    let (mut input, mut output) =
        child.stdin.take().zip(child.stdout.take()).context("the proxy has no pipes")?;
    // If it has failed already, its own words say more than a broken pipe.
    let _ = input.write_all(&serde_json::to_vec(&StartRequest { words, background })?).await;
    drop(input);
    if output.read_u8().await.is_ok() {
        return Ok(());
    }
    let ended = child.wait_with_output().await?;
    let said = String::from_utf8_lossy(&ended.stderr);
    let said = said.trim().trim_start_matches("error: ");
    bail!("the background proxy did not start ({}): {said}", ended.status)
}
