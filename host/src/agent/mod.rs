//! `pwproxy agent`: a model does a task through the chain, in a browser that its requester can watch.

mod browser_cli;
mod conversation;
mod hosting;
mod memory;
mod model;
mod options;
mod policy;
mod relay;
mod responses;
mod routes;
mod task;
mod watching;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use url::Url;

use self::hosting::Hosting;
use self::options::Limits;
pub use self::options::Options;
use self::relay::Relay;
pub use self::responses::Request;
use self::watching::Keys;
use crate::server::http::{self, Access};
use crate::session::Sessions;

/// What all tasks share.
struct Agent {
    sessions: Arc<Sessions>,
    hosting: Arc<Hosting>,
    model: model::Model,
    container: responses::Container,
    memory: memory::Memory,
    cli: Option<browser_cli::Program>,
    limits: Limits,
    public_url: Option<Url>,
    /// None behind a gateway.
    access: Option<Access>,
    relay: Arc<Relay>,
    /// Where upstream and the CLIs reach the relay, whatever address requesters use.
    inner_address: SocketAddr,
    keys: Keys,
    /// One for each task that may run at a time.
    places: Semaphore,
    tasks: TaskTracker,
    stopping: CancellationToken,
}

pub struct Server {
    agent: Arc<Agent>,
    no_new_requests: CancellationToken,
    connections_ended: BoxFuture<'static, ()>,
}

impl Server {
    pub async fn start(
        listeners: Vec<TcpListener>,
        access: Option<Access>,
        options: Options,
        sessions: Arc<Sessions>,
    ) -> Result<Self> {
        let Options { model, container, memory, cli, limits, public_url, mut hosting } = options;
        let inner = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        // Without a token, nothing else would stop a page from sending tasks of its own.
        if access.as_ref().is_none_or(|access| access.token.is_none()) {
            hosting.forbid_port(listeners[0].local_addr()?.port());
        }
        let agent = Arc::new(Agent {
            relay: Arc::new(Relay::new(sessions.services.secrets.clone())),
            inner_address: inner.local_addr()?,
            hosting: Arc::new(hosting),
            keys: Keys::new()?,
            places: Semaphore::new(limits.requests),
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
            sessions,
            model,
            container,
            memory,
            cli,
            limits,
            public_url,
            access,
        });
        let no_new_requests = CancellationToken::new();
        drop(http::start(vec![inner], agent.relay.routes(), &no_new_requests));
        let servers = http::start(listeners, routes::all(&agent), &no_new_requests);
        Ok(Self { agent, no_new_requests, connections_ended: servers.map(drop).boxed() })
    }

    /// Starts a task, whose links will start with `base`. Dropping its events ends it.
    pub fn submit(&self, request: Request, base: Url) -> mpsc::UnboundedReceiver<Value> {
        task::start(&self.agent, request, base)
    }

    /// Ends every task, with its browser, and tells its requester.
    pub async fn shut_down(self) {
        self.agent.stopping.cancel();
        self.agent.tasks.close();
        self.agent.tasks.wait().await;
        self.no_new_requests.cancel();
        self.agent.sessions.shut_down().await;
        let _ = tokio::time::timeout(Duration::from_secs(1), self.connections_ended).await;
    }
}
