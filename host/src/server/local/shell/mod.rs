//! A proxy's side of `pwproxy call` and `pwproxy browser`: many short commands, and lasting sessions.

mod arguments;
mod messages;
mod routes;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

pub use self::messages::{Answer, Request, Response, Step};
pub(super) use self::routes::routes;
use crate::chain::{Numbers, Reply};
use crate::refusal::Refusal;
use crate::session::{CallOptions, Connection, SessionState, Sessions};

pub struct Shell {
    sessions: Arc<Sessions>,
    is_background: bool,
    /// Once it is cancelled, no more calls are taken.
    pub ending: CancellationToken,
    /// One for each session that commands have used, the longest unused first.
    clients: Mutex<Vec<Client>>,
    /// Named sessions share these, so that none takes another's ref for its own.
    numbers: Arc<Numbers>,
    last_used: parking_lot::Mutex<Instant>,
}

struct Client {
    connection: Arc<Connection>,
    is_named: bool,
}

impl Client {
    fn is_in(&self, session_id: &str) -> bool {
        self.connection.current().is_some_and(|session| session.id == session_id)
    }

    /// A command that is under way holds the connection too.
    fn is_spare(&self) -> bool {
        !self.is_named
            && Arc::strong_count(&self.connection) == 1
            && self.connection.current().is_none_or(|session| !session.is_with_person())
    }
}

impl Shell {
    pub fn new(sessions: &Arc<Sessions>, is_background: bool) -> Arc<Self> {
        Arc::new(Self {
            sessions: sessions.clone(),
            is_background,
            ending: CancellationToken::new(),
            clients: Mutex::default(),
            numbers: Arc::default(),
            last_used: Instant::now().into(),
        })
    }

    pub fn idle_time(&self) -> Duration {
        if self.sessions.owned().iter().all(|session| session.is_idle()) {
            return self.last_used.lock().elapsed();
        }
        *self.last_used.lock() = Instant::now();
        Duration::ZERO
    }

    pub async fn call(&self, request: Request, cancelled: CancellationToken) -> Result<Response> {
        *self.last_used.lock() = Instant::now();
        let connection = match self.connection_for(&request).await {
            _ if self.ending.is_cancelled() => return Ok(Response::Ending),
            Ok(connection) => connection,
            Err(error) if self.is_gone(&request, &error).await => {
                return Ok(Response::Gone(format!("{error:#}")));
            }
            Err(error) => return Err(error),
        };
        let Request { step, session_id, folder, timeout, approves, .. } = request;
        let services = &self.sessions.services;
        let workspace = services.settings.workspace.clone();
        let patience = timeout.unwrap_or(services.settings.call_timeout);
        // A client's proxy goes on with its last good pipeline. A command is told of the mistake.
        if let Err(refusal) = services.pipelines.catch_up(approves, patience).await
            && self.is_background
        {
            let result = Reply::error(refusal).to_result();
            return Ok(Response::Answered(Answer { result, ..Default::default() }));
        }
        let tools = match step.has_words() {
            true => connection.tools().await.map_err(anyhow::Error::msg)?,
            false => Vec::new(),
        };
        let elsewhere = (folder != workspace).then_some(folder.as_path());
        let (tool, before) = (step.tool.clone(), connection.current());
        let caller = Some("shell".into());
        let options = CallOptions { cancelled, timeout, caller, ..Default::default() };
        let outcome = connection.call(&tool, step.into_arguments(&tools, elsewhere), options).await;
        *self.last_used.lock() = Instant::now();

        let mut session = connection.current();
        // A new session that never needed the browser has nothing to go on from.
        if let Some(blank) = session.take_if(|session| {
            session_id.is_none() && outcome.session_id.is_some() && !session.has_browser()
        }) {
            self.sessions.release(&blank).await;
        }
        if session_id.is_none() {
            connection.drop_draft().await;
        }
        let (before, now) = (before.map(|it| it.id.clone()), session.map(|it| it.id.clone()));
        Ok(Response::Answered(Answer {
            result: outcome.reply.to_result(),
            ref_id: outcome.ref_id,
            has_switched: before.is_some() && before != now,
            session_id: now.filter(|_| session_id.is_some() || outcome.session_id.is_some()),
            folder: workspace,
        }))
    }

    /// Makes a session for a name, and gives its id. It gives none if the proxy is ending.
    async fn open(&self) -> Result<Option<String>> {
        *self.last_used.lock() = Instant::now();
        let clients = &mut *self.clients.lock().await;
        self.make_room(clients).await;
        if self.ending.is_cancelled() {
            return Ok(None);
        }
        let connection =
            Arc::new(Connection::with_numbers(self.sessions.clone(), self.numbers.clone()));
        let session = connection.session()?;
        clients.push(Client { connection, is_named: true });
        Ok(Some(session.id.clone()))
    }

    /// Lets go of a session, or else of all that have no name, so that they can be resumed elsewhere.
    async fn release(&self, session_id: Option<&str>) {
        let clients = self.clients.lock().await;
        let sessions = match session_id {
            Some(id) => Vec::from_iter(self.sessions.get(id).await),
            None => {
                let spare = clients.iter().filter(|client| client.is_spare());
                spare.filter_map(|client| client.connection.current()).collect()
            }
        };
        futures::future::join_all(sessions.iter().map(|it| self.sessions.release(it))).await;
    }

    async fn connection_for(&self, request: &Request) -> Result<Arc<Connection>> {
        let clients = &mut *self.clients.lock().await;
        clients.retain(|client| {
            client.connection.current().is_some() || Arc::strong_count(&client.connection) > 1
        });
        let rehydrates = self.sessions.services.settings.sessions.auto_rehydrate;
        let owned = match &request.session_id {
            Some(given) => self.sessions.get(given).await.ok(),
            None => {
                let latest = clients.iter().rfind(|client| rehydrates && !client.is_named);
                latest.and_then(|client| client.connection.current())
            }
        };
        let known = owned.as_ref().and_then(|it| clients.iter().position(|c| c.is_in(&it.id)));
        let mut client = match known {
            Some(index) => clients.remove(index),
            None => {
                let numbers = match &owned {
                    // Its client's other sessions must not get the refs that this call is given.
                    Some(session) => session.numbers.lock().clone(),
                    None if request.is_named => self.numbers.clone(),
                    None => Arc::default(),
                };
                let connection = Connection::with_numbers(self.sessions.clone(), numbers);
                if owned.is_none() {
                    self.make_room(clients).await;
                }
                if let Some(given) = &request.session_id {
                    connection.take_over(given).await?;
                }
                Client { connection: connection.into(), is_named: false }
            }
        };
        client.is_named |= request.is_named;
        let connection = client.connection.clone();
        clients.push(client);
        Ok(connection)
    }

    /// Each `call` leaves a session behind. The oldest go before any limit is met, and can be resumed.
    async fn make_room(&self, clients: &mut Vec<Client>) {
        let services = &self.sessions.services;
        let limits = services.settings.sessions;
        // In a person's own browser only the first session sees their tabs, and a rented one is scarce.
        let is_scarce =
            services.launcher.shared_profile().is_some() || services.launcher.has_remote_sessions();
        let room = if is_scarce { 1 } else { limits.max_live.min(limits.max_open) };
        while self.is_background
            && self.sessions.owned().len() >= room
            && let Some(oldest) = clients.iter().position(Client::is_spare)
        {
            if let Some(session) = clients.remove(oldest).connection.current() {
                self.sessions.release(&session).await;
            }
        }
    }

    async fn is_gone(&self, request: &Request, error: &anyhow::Error) -> bool {
        let id = request.session_id.as_deref().unwrap_or_default();
        let found = self.sessions.services.directory.find(id).await;
        matches!(error.downcast_ref(), Some(Refusal::Unknown(_)))
            || found.is_ok_and(|session| session.state == SessionState::Closed)
    }
}
