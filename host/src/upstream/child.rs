//! One session's hold on a running upstream: its lines, and the process at their other end.

use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use serde_json::{Value, json};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::connection::Connection;
use super::entry::{Member, NoStart, answer_from};
use super::link::{Handler, Link};
use super::process::{EXIT_REPORT_WAIT, Ending, Process, scratch_folder};
use super::side_channel::notification;
use super::transport::ChildTransport;
use super::{Attachment, Flags, Launcher, Supervisor, Target, command};
use crate::framing::{LineReader, LineWriter, MAX_MESSAGE_BYTES};
use crate::platform::{self, Input};

pub struct Child {
    launcher: Arc<Launcher>,
    input: LineWriter,
    output: AbortOnDropHandle<()>,
    transport: Option<ChildTransport>,
    service: Option<RunningService<RoleClient, Handler>>,
    behind: Behind,
}

enum Behind {
    /// Another server, which has a process to itself.
    Server(Box<Process>),
    /// Playwright MCP, in an entry that other sessions may share.
    Entry(Member),
}

impl Child {
    pub async fn start(supervisor: &Supervisor, link: &Arc<Link>) -> Result<Self, NoStart> {
        match &supervisor.launcher.target {
            Target::Playwright(flags) => Self::of_playwright(supervisor, flags, link).await,
            Target::Command(words) => Self::of_server(&supervisor.launcher, words, link),
        }
    }

    fn of_server(
        launcher: &Arc<Launcher>,
        words: &[String],
        link: &Arc<Link>,
    ) -> Result<Self, NoStart> {
        let (process, output) = Process::spawn(command::other_server(words), scratch_folder()?)?;
        let lines = LineReader::new(Box::new(output) as Input, MAX_MESSAGE_BYTES);
        Ok(Self::new(launcher, process.input.clone(), lines, Behind::Server(process.into()), link))
    }

    /// Joins an entry, and has it start a Playwright MCP server for this session.
    async fn of_playwright(
        supervisor: &Supervisor,
        flags: &Flags,
        link: &Arc<Link>,
    ) -> Result<Self, NoStart> {
        let (launcher, attachment) = (&supervisor.launcher, supervisor.attachment.get());
        let member = Member::join(launcher, attachment.is_some());
        let address = member.address().await?;
        let Ok((output, input)) = platform::connect_locally(&address.socket).await else {
            return Err(NoStart::Died(member.leave_failed(true).await));
        };
        let (input, _) = LineWriter::spawn(input);
        let attached = attachment.map(|Attachment { cdp_url, is_isolated }| {
            json!({ "cdpEndpoint": cdp_url, "isolated": is_isolated })
        });
        let (settings, profile) = (&launcher.settings, supervisor.profile.lock().clone());
        let output_folder = &supervisor.output_folder;
        let opening = json!({
            "session": supervisor.session_id,
            "claims": launcher.pool.claims(),
            "flags": launcher.session_flags(flags, &profile, output_folder, &address.scratch)?,
            "browser": attached.as_ref().unwrap_or(&address.browser),
            "borrowed": launcher.borrows_context(attachment),
            "warm": settings.warms_browser && !link.side_channel.network.awaits_rules(),
            "keep_ms": settings.unused_browser_timeout.as_millis().min(i32::MAX as u128),
            "close_ms": settings.closing_timeout().as_millis(),
        });
        link.side_channel.network.attach(&input);
        let _ = input.send(&notification("open", opening));
        let mut lines = LineReader::new(output, MAX_MESSAGE_BYTES);
        match answer_from(&mut lines).await {
            Some(answer) => drop(answer?),
            None => return Err(NoStart::Died(member.leave_failed(true).await)),
        }
        Ok(Self::new(launcher, input, lines, Behind::Entry(member), link))
    }

    fn new(
        launcher: &Arc<Launcher>,
        input: LineWriter,
        lines: LineReader<Input>,
        behind: Behind,
        link: &Arc<Link>,
    ) -> Self {
        let (transport, output) = ChildTransport::new(input.clone(), lines, link.clone());
        let (transport, output) = (Some(transport), AbortOnDropHandle::new(output));
        Self { launcher: launcher.clone(), input, output, transport, service: None, behind }
    }

    /// `discover` is for a server of the era that has no `initialize`.
    pub async fn connect(
        &mut self,
        link: &Arc<Link>,
        discover: bool,
    ) -> Result<Connection, Box<ClientInitializeError>> {
        let transport = self.transport.take().expect("a child is connected to once");
        let lifecycle = match discover {
            true => ClientLifecycleMode::Discover {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            },
            false => ClientLifecycleMode::Initialize,
        };
        let service = Handler(link.clone()).serve_with_lifecycle(transport, lifecycle).await?;
        Ok(Connection(self.service.insert(service).peer().clone()))
    }

    /// Resolves when its output ends, or its process does.
    pub async fn ended(&mut self) {
        let exited = async {
            match &mut self.behind {
                Behind::Server(process) => process.exited().await,
                Behind::Entry(member) => drop(member.ending().await),
            }
        };
        tokio::select! {
            () = exited => {}
            _ = &mut self.output => {}
        }
    }

    /// Ends it cleanly. In an entry that is shared, that closes only this session's context.
    pub async fn stop(self) {
        let Launcher { settings, secrets, .. } = &*self.launcher;
        match self.behind {
            Behind::Server(process) => drop(process.stop(settings.shutdown_timeout, secrets).await),
            Behind::Entry(member) if member.is_alone_for_good() => member.leave().await,
            Behind::Entry(member) => {
                let _ = self.input.send(&notification("close", Value::Null));
                // The entry keeps to that time itself, unless it is stuck.
                match timeout(settings.closing_timeout() + EXIT_REPORT_WAIT * 5, self.output).await
                {
                    Ok(_) => member.leave().await,
                    Err(_) => drop(member.leave_failed(true).await),
                }
            }
        }
    }

    /// Lets go of one that has failed. If it `is_stuck`, its process is ended even if that is shared.
    pub async fn abandon(self, is_stuck: bool) -> Ending {
        self.input.close();
        match self.behind {
            Behind::Server(process) => process.stop(EXIT_REPORT_WAIT, &self.launcher.secrets).await,
            Behind::Entry(member) => member.leave_failed(is_stuck).await,
        }
    }
}
