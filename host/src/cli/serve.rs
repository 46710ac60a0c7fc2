//! `pwproxy serve` and `pwproxy connect`

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use url::Url;

use super::output::say;
use crate::app::App;
use crate::config::Settings;
use crate::platform;
use crate::server::http::{self, Auth, Endpoint};
use crate::server::{bridge, local};

const DEFAULT_PORT: u16 = 34_501;

/// Serve several clients over HTTP: MCP, REST and the inspector
#[derive(clap::Args)]
pub struct Arguments {
    /// The address to listen on [default: localhost]
    #[arg(long)]
    host: Option<String>,

    /// 0 takes any free one [default: 34501]
    #[arg(long)]
    port: Option<u16>,

    /// Ask for no token. Only on loopback
    #[arg(long)]
    no_auth: bool,
}

/// Be a client's stdio command, and pass its messages to a running `pwproxy serve`
#[derive(clap::Args)]
pub struct ConnectArguments {
    /// The server's address [default: http://localhost:34501]
    url: Option<Url>,
}

fn configured_address(settings: &Settings) -> Result<(String, u16)> {
    let port = settings
        .sources
        .parse("SERVER_PORT", |text| text.parse().map_err(|_| "a port, up to 65535"))?;
    Ok((
        settings.sources.text("SERVER_HOST").unwrap_or("localhost").into(),
        port.unwrap_or(DEFAULT_PORT),
    ))
}

pub async fn run(arguments: Arguments, app: &App) -> Result<()> {
    let port = arguments.port.unwrap_or(configured_address(&app.settings)?.1);
    let auth = if arguments.no_auth { Auth::Loopback } else { Auth::Token };
    let asked_to_end = platform::shutdown_signal()?;
    let mut endpoint = open(arguments.host, port, auth, app).await?;
    let control_link = endpoint.offer_control(&app.secrets)?;
    let sessions = app.sessions(true)?;
    let _reachable = local::listen(&sessions);
    say(format!("MCP and REST: {0}/mcp and {0}/openapi.json", endpoint.base));
    describe(&endpoint, &app.settings);
    // Anything but a terminal may be a log.
    say(match std::io::stdout().is_terminal() {
        true => format!("Take over:    {control_link}"),
        false => "Take over:    run `pwproxy watch`".into(),
    });
    http::serve(endpoint.listeners, endpoint.access, sessions, asked_to_end).await
}

pub async fn open(host: Option<String>, port: u16, auth: Auth, app: &App) -> Result<Endpoint> {
    let host = host.unwrap_or(configured_address(&app.settings)?.0);
    Endpoint::open(host, port, auth, &app.settings, &app.secrets).await
}

pub fn describe(endpoint: &Endpoint, settings: &Settings) {
    match (&endpoint.access.token, settings.sources.text("TOKEN")) {
        (None, _) => {
            say("Token:        none, so any program on this machine can control the browsers")
        }
        (_, Some(_)) => say("Token:        PWPROXY_TOKEN"),
        _ => say(format!("Token:        in {}", settings.paths.token_file().display())),
    }
    say(format!("Inspector:    {}", endpoint.viewing_link()));
}

pub async fn connect(ConnectArguments { url }: ConnectArguments, app: &App) -> Result<()> {
    let is_projects = url.is_none() && app.settings.sources.is_from_dotenv("SERVER_PORT");
    ensure!(!is_projects, "a .env file cannot say where the token is sent. Give the server's URL.");
    let (host, port) = configured_address(&app.settings)?;
    let mut url = url.map_or_else(|| http::base_url(&host, port).parse(), Ok)?;
    ensure!(
        ["http", "https"].contains(&url.scheme()),
        "the URL must start with http:// or https://"
    );
    if !url.path().ends_with("/mcp") {
        url.set_path(&format!("{}/mcp", url.path().trim_end_matches('/')));
    }
    let token = http::token(&app.settings)?;
    app.secrets.conceal_configured(&token);
    bridge::connect(url.as_str(), &token).await
}
