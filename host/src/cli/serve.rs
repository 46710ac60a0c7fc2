//! `pwproxy serve` and `pwproxy connect`

use std::io::IsTerminal;
use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use tokio::net::TcpListener;
use url::Url;

use super::output::say;
use crate::app::App;
use crate::config::Settings;
use crate::platform;
use crate::server::http::{self, Access};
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

fn base_url(host: &str, port: u16) -> String {
    match host {
        "0.0.0.0" | "::" => format!("http://localhost:{port}"),
        _ if host.contains(':') => format!("http://[{host}]:{port}"),
        _ => format!("http://{host}:{port}"),
    }
}

pub async fn run(arguments: Arguments, app: &App) -> Result<()> {
    let port = arguments.port.unwrap_or(configured_address(&app.settings)?.1);
    let guard = if arguments.no_auth { Guard::Loopback } else { Guard::Token };
    let asked_to_end = platform::shutdown_signal()?;
    let mut door = Door::open(arguments.host, port, guard, app).await?;
    let control_link = door.offer_control(app)?;
    let sessions = app.sessions(true)?;
    let _reachable = local::listen(&sessions);
    say(format!("MCP and REST: {0}/mcp and {0}/openapi.json", door.base));
    door.describe(&app.settings);
    // Anything but a terminal may be a log.
    say(match std::io::stdout().is_terminal() {
        true => format!("Take over:    {control_link}"),
        false => "Take over:    run `pwproxy watch`".into(),
    });
    http::serve(door.listeners, door.access, sessions, asked_to_end).await
}

/// What keeps strangers out.
#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    Token,
    /// The inspector's keys, and a token that nobody is told.
    Keys,
    Loopback,
    Gateway,
}

/// Where a server listens, and whom it lets in.
pub struct Door {
    pub listeners: Vec<TcpListener>,
    pub access: Access,
    pub base: String,
}

impl Door {
    pub async fn open(host: Option<String>, port: u16, guard: Guard, app: &App) -> Result<Self> {
        let settings = &app.settings;
        let host = host.unwrap_or(configured_address(settings)?.0);
        let found = tokio::net::lookup_host((host.as_str(), port))
            .await
            .with_context(|| format!("{host:?} is not an address"))?;
        let addresses: Vec<_> = found.collect();
        let is_loopback = addresses.iter().all(|address| address.ip().is_loopback());
        ensure!(
            is_loopback || guard != Guard::Loopback,
            "--no-auth is for loopback only: on {host} anyone could control your browsers."
        );
        let allowed = settings.sources.text("ALLOWED_HOSTS").unwrap_or_default();
        let access = Access {
            token: match guard {
                Guard::Token => Some(http::token(settings)?),
                Guard::Keys => Some(http::random_key()?),
                Guard::Loopback | Guard::Gateway => None,
            },
            control_key: None,
            hosts: allowed
                .split([',', ' '])
                .filter(|name| !name.is_empty())
                .chain([host.as_str()])
                .map(String::from)
                .collect(),
            any_address: !is_loopback,
        };
        access
            .token
            .iter()
            .chain(&access.viewing_key())
            .for_each(|secret| app.secrets.conceal_configured(secret));

        let listeners = listen(addresses)
            .await
            .with_context(|| format!("cannot listen on {host}:{port}; --port chooses another"))?;
        let base = base_url(&host, listeners[0].local_addr()?.port());
        Ok(Self { listeners, access, base })
    }

    /// Makes a control key, and returns its link. A browser sends no fragment to any server.
    pub fn offer_control(&mut self, app: &App) -> Result<String> {
        let key = http::random_key()?;
        app.secrets.conceal_configured(&key);
        let link = format!("{}#control={key}", self.viewing_link());
        self.access.control_key = Some(key);
        Ok(link)
    }

    pub fn viewing_link(&self) -> String {
        let key = self.access.viewing_key().map(|key| format!("?key={key}"));
        format!("{}/{}", self.base, key.unwrap_or_default())
    }

    pub fn describe(&self, settings: &Settings) {
        match (&self.access.token, settings.sources.text("TOKEN")) {
            (None, _) => {
                say("Token:        none, so any program on this machine can control the browsers")
            }
            (_, Some(_)) => say("Token:        PWPROXY_TOKEN"),
            _ => say(format!("Token:        in {}", settings.paths.token_file().display())),
        }
        say(format!("Inspector:    {}", self.viewing_link()));
    }
}

/// A name such as localhost can stand for two addresses, and a client may try either.
async fn listen(addresses: Vec<SocketAddr>) -> Result<Vec<TcpListener>> {
    let mut listeners = Vec::<TcpListener>::new();
    let mut seen = Vec::new();
    for mut address in addresses {
        if seen.contains(&address.ip()) {
            continue;
        }
        seen.push(address.ip());
        if let Some(first) = listeners.first() {
            address.set_port(first.local_addr()?.port());
        }
        match TcpListener::bind(address).await {
            Ok(listener) => listeners.push(listener),
            // Whatever has the port would be handed the token by clients that try this address.
            Err(error) if error.kind() == std::io::ErrorKind::AddrInUse => return Err(error.into()),
            Err(error) => tracing::debug!("not listening on {address}: {error}"),
        }
    }
    ensure!(!listeners.is_empty(), "this machine has no such address, or the port is reserved");
    Ok(listeners)
}

pub async fn connect(ConnectArguments { url }: ConnectArguments, app: &App) -> Result<()> {
    let is_projects = url.is_none() && app.settings.sources.is_from_dotenv("SERVER_PORT");
    ensure!(!is_projects, "a .env file cannot say where the token is sent. Give the server's URL.");
    let (host, port) = configured_address(&app.settings)?;
    let mut url = url.map_or_else(|| base_url(&host, port).parse(), Ok)?;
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
