//! `pwproxy watch`

use std::io::IsTerminal;

use anyhow::Result;

use super::output::{say, warn};
use super::serve;
use crate::app::App;
use crate::platform;
use crate::server::http::{self, Auth, Ticket};

const DEFAULT_PORT: u16 = 34_502;

/// Open the inspector, to watch any of your sessions or take over its browser
#[derive(clap::Args)]
pub struct Arguments {
    /// 0 takes any free one [default: 34502, or any if that is taken]
    #[arg(long)]
    port: Option<u16>,

    /// Only print the links
    #[arg(long)]
    no_open: bool,
}

pub async fn run(arguments: Arguments, app: &App) -> Result<()> {
    let asked_to_end = platform::shutdown_signal()?;
    let open = async |port| serve::open(Some("localhost".into()), port, Auth::Keys, app).await;
    let mut endpoint = match open(arguments.port.unwrap_or(DEFAULT_PORT)).await {
        Err(_) if arguments.port.is_none() => open(0).await?,
        endpoint => endpoint?,
    };
    let control_link = endpoint.offer_control(&app.secrets)?;
    let sessions = app.sessions(true)?;
    say(format!("Inspector:    {control_link}"));
    say(format!("To share:     {}", endpoint.viewing_link()));
    say(
        "The first link can take over your browsers, and the second only watches. Ctrl-C ends both.",
    );
    let ticket = Ticket::new(control_link)?;
    if !arguments.no_open
        && std::io::stdout().is_terminal()
        && let Err(error) = open::that_detached(format!("{}{}", endpoint.base, ticket.path))
    {
        warn(format!("no browser was opened ({error}). Open the first link yourself."));
    }
    http::watch(endpoint.listeners, endpoint.access, ticket, sessions, asked_to_end).await
}
