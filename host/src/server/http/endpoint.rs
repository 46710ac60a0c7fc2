//! Binding a server's address, and making the keys that let a client in.

use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use tokio::net::TcpListener;

use super::{Access, random_key, token};
use crate::config::Settings;
use crate::secrets::Secrets;

/// What keeps strangers out.
#[derive(Clone, Copy, PartialEq)]
pub enum Auth {
    Token,
    /// The inspector's keys, and a token that nobody is told.
    Keys,
    Loopback,
    Gateway,
}

/// Where a server listens, and whom it lets in.
pub struct Endpoint {
    pub listeners: Vec<TcpListener>,
    pub access: Access,
    pub base: String,
}

impl Endpoint {
    pub async fn open(
        host: String,
        port: u16,
        auth: Auth,
        settings: &Settings,
        secrets: &Secrets,
    ) -> Result<Self> {
        let found = tokio::net::lookup_host((host.as_str(), port))
            .await
            .with_context(|| format!("{host:?} is not an address"))?;
        let addresses: Vec<_> = found.collect();
        let is_loopback = addresses.iter().all(|address| address.ip().is_loopback());
        ensure!(
            is_loopback || auth != Auth::Loopback,
            "--no-auth is for loopback only: on {host} anyone could control your browsers."
        );
        let allowed = settings.sources.text("ALLOWED_HOSTS").unwrap_or_default();
        let access = Access {
            token: match auth {
                Auth::Token => Some(token(settings)?),
                Auth::Keys => Some(random_key()?),
                Auth::Loopback | Auth::Gateway => None,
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
            .for_each(|secret| secrets.conceal_configured(secret));

        let listeners = listen(addresses)
            .await
            .with_context(|| format!("cannot listen on {host}:{port}; --port chooses another"))?;
        let base = base_url(&host, listeners[0].local_addr()?.port());
        Ok(Self { listeners, access, base })
    }

    /// Makes a control key, and returns its link. A browser sends no fragment to any server.
    pub fn offer_control(&mut self, secrets: &Secrets) -> Result<String> {
        let key = random_key()?;
        secrets.conceal_configured(&key);
        let link = format!("{}#control={key}", self.viewing_link());
        self.access.control_key = Some(key);
        Ok(link)
    }

    pub fn viewing_link(&self) -> String {
        let key = self.access.viewing_key().map(|key| format!("?key={key}"));
        format!("{}/{}", self.base, key.unwrap_or_default())
    }
}

pub fn base_url(host: &str, port: u16) -> String {
    match host {
        "0.0.0.0" | "::" => format!("http://localhost:{port}"),
        _ if host.contains(':') => format!("http://[{host}]:{port}"),
        _ => format!("http://{host}:{port}"),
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
