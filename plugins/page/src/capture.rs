//! Gets the page: through the reader or, where that cannot run, from upstream's own snapshots.

use pwproxy_sdk::browser::{self, Snapshot, Status};
use pwproxy_sdk::parts::{Page, Screen, TREE};
use pwproxy_sdk::script::Failure;
use pwproxy_sdk::{Call, Next, Reply, Result, Value, log, output_files, session};

use crate::reader::{PageRead, ReadOptions};
use crate::sections::{self, Expected, Sections};
use crate::{PagePlugin, stuck};

/// What is known of the current tab without the reader.
#[derive(Default)]
pub struct CurrentTab {
    /// Whether the side channel has ever answered. If so, its silence means that no browser runs.
    pub has_channel: bool,
    /// Whether the current tab gave no answer when it was last checked.
    pub was_stuck: bool,
    /// Without a side channel: the document that was last seen, and what it was recognised by.
    guessed: Option<(String, String)>,
    guesses: u64,
}

impl CurrentTab {
    pub fn status(&mut self) -> Option<Status> {
        let status =
            browser::status().inspect_err(|it| log::warn(format!("no status: {it}"))).ok()??;
        self.has_channel = true;
        Some(status)
    }

    /// The name of the current tab's document.
    pub fn document(&mut self) -> Option<String> {
        let status = self.status();
        status
            .map(|it| it.document)
            .or_else(|| self.guessed.clone().filter(|_| !self.has_channel).map(|it| it.0))
    }

    pub fn forget_page(&mut self) {
        self.guessed = None;
    }

    /// The snapshot in a reply of upstream's.
    pub fn read(&mut self, sections: &Sections) -> Option<Snapshot> {
        let tree = match *sections.snapshot.as_ref()? {
            sections::Snapshot::Inline(tree) => tree.into(),
            sections::Snapshot::File(path) => {
                output_files::take(path).inspect_err(|it| log::warn(it)).ok()?
            }
        };
        let status = self.status().unwrap_or_else(|| self.guess_status(sections, &tree));
        Some(Snapshot { status, tree: Some(tree).filter(|_| sections.modal.is_empty()) })
    }

    /// A document is taken to be the same while its URL and upstream's frame number are.
    fn guess_status(&mut self, sections: &Sections, tree: &str) -> Status {
        let url = sections.page_field("Page URL").unwrap_or_default();
        let first_ref = tree.lines().find_map(|line| Some(&line[page_tree::ref_span(line)?]));
        let frame = first_ref.and_then(|it| it.split('e').next()).unwrap_or_default();
        let marks = format!("{frame} {}", url.split('#').next().unwrap_or(url));
        let (document, _) = self.guessed.take().filter(|it| it.1 == marks).unwrap_or_else(|| {
            self.guesses += 1;
            (format!("{}-{}-{}", session::id(), session::now(), self.guesses), String::new())
        });
        self.guessed = Some((document.clone(), marks));
        Status {
            document,
            url: url.into(),
            title: sections.page_field("Page Title").unwrap_or_default().into(),
            http_status: sections
                .page_field("HTTP status")
                .and_then(|it| it.split(' ').next()?.parse().ok()),
            ..Status::default()
        }
    }

    /// Has upstream take a snapshot, which starts a browser if none runs. Its reply comes along.
    pub fn ask_upstream(
        &mut self,
        call: &Call,
        arguments: &Value,
        next: &mut dyn Next,
    ) -> Result<(Reply, Option<Snapshot>)> {
        if self.check_stuck() {
            return Ok((stuck::refusal(), None));
        }
        let reply = next.run(&call.derive("browser_snapshot", arguments)?);
        let text = reply.text();
        let expected = Expected {
            tool: "browser_snapshot",
            is_error: reply.is_error(),
            modal: None,
            url: None,
        };
        let snapshot = Sections::read(&text, expected).and_then(|it| self.read(&it));
        Ok((reply, snapshot))
    }
}

/// The page at one moment. Its tree is kept with the refs.
#[derive(Default)]
pub struct Capture {
    pub status: Status,
    /// There is none while a dialog blocks the page.
    has_tree: bool,
    /// Only the reader has one.
    screen: Option<Screen>,
    pub is_reused: bool,
    pub list: Option<u64>,
}

impl Capture {
    pub fn without_tree(status: Status) -> Self {
        Self { status, ..Self::default() }
    }
}

impl From<PageRead> for Capture {
    fn from(PageRead { status, screen, is_reused, list }: PageRead) -> Self {
        Self { status, has_tree: true, screen: Some(screen), is_reused, list }
    }
}

impl PagePlugin {
    /// The page over the side channel. There is none without a browser.
    pub fn capture(&mut self, options: ReadOptions) -> browser::Answer<Capture> {
        let capture = match self.read(options) {
            Ok(read) => Some(read.into()),
            Err(Failure::Absent) => None,
            Err(Failure::Blocked) => self.current_tab.status().map(Capture::without_tree),
            Err(Failure::Stuck) => return Err("the page has stopped answering".into()),
            Err(Failure::Abandoned) => return Err("the call was given up".into()),
            Err(
                Failure::Denied(reason) | Failure::Unsupported(reason) | Failure::Failed(reason),
            ) => {
                self.reader.note_obstacle(reason);
                // Only upstream's own tool gives boxes.
                let snapshot = if options.with_boxes { None } else { browser::snapshot()? };
                snapshot.map(|it| self.adopt(it))
            }
        };
        self.current_tab.has_channel |= capture.is_some();
        self.current_tab.was_stuck = false;
        Ok(capture)
    }

    /// Gives a snapshot of upstream's our refs.
    pub fn adopt(&mut self, Snapshot { status, tree }: Snapshot) -> Capture {
        if let Some(tree) = &tree {
            self.refs.adopt(&status.document, without_tool_listing(tree), status.tabs.len());
        }
        Capture { status, has_tree: tree.is_some(), ..Capture::default() }
    }

    /// Puts the latest capture on a reply. Says whether it has a tree.
    pub fn attach(&self, reply: &Reply, capture: &Capture) -> Result<bool> {
        attach_status(reply, &capture.status)?;
        if capture.has_tree {
            reply.set_part(TREE, self.refs.tree());
        }
        capture.screen.iter().try_for_each(|screen| reply.put(screen))?;
        Ok(capture.has_tree)
    }
}

pub fn attach_status(reply: &Reply, status: &Status) -> Result<()> {
    let Status { document, url, title, http_status, .. } = status.clone();
    reply.put(&Page { document, url, title, http_status })
}

/// Upstream puts the tools that a page offers before its snapshot. They are in the tool list too.
fn without_tool_listing(tree: &str) -> &str {
    let listed = tree.strip_prefix("- webmcp tools");
    listed.and_then(|it| it.rsplit_once("\n\n")).map_or(tree, |it| it.1)
}
