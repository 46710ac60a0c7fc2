//! Gets the page: over the side channel or, without one, from upstream's own snapshots.

use pwproxy_sdk::browser::{self, Snapshot, Status};
use pwproxy_sdk::parts::{Freshness, Page, TREE};
use pwproxy_sdk::{Call, Next, Reply, Result, Value, log, output_files, session};

use crate::sections::{self, Expected, Sections};
use crate::{PagePlugin, stuck};

#[derive(Default)]
pub struct Camera {
    /// Whether the side channel has ever answered. If so, its silence means that no browser runs.
    pub has_channel: bool,
    /// What `changes` said before the last snapshot, unless an action has run since.
    pub token: Option<String>,
    /// Whether the current tab gave no answer when it was last checked.
    pub was_stuck: bool,
    /// Without a side channel: the document that was last seen, and what it was recognised by.
    guessed: Option<(String, String)>,
    guesses: u64,
}

impl Camera {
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

    /// A snapshot over the side channel. `token` is what `changes` has just said, if it was asked.
    pub fn shoot(&mut self, token: Option<String>) -> browser::Answer<Snapshot> {
        self.token = None;
        // Asked first, so that a change during the snapshot counts as a change after it.
        let token = token.or_else(|| browser::changes().ok()?);
        let snapshot = browser::snapshot()?;
        self.has_channel |= snapshot.is_some();
        self.was_stuck = false;
        self.token = token.filter(|_| snapshot.as_ref().is_some_and(|it| it.tree.is_some()));
        Ok(snapshot)
    }

    pub fn forget_page(&mut self) {
        (self.token, self.guessed) = (None, None);
    }

    /// The snapshot in a reply of upstream's.
    pub fn read(&mut self, sections: &Sections) -> Option<Snapshot> {
        let tree = match *sections.snapshot.as_ref()? {
            sections::Snapshot::Inline(tree) => tree.into(),
            sections::Snapshot::File(path) => {
                output_files::take(path).inspect_err(|it| log::warn(it)).ok()?
            }
        };
        self.token = None;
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

impl PagePlugin {
    /// Puts the page on a reply, with our refs. Gives the tree, if there is one.
    pub fn attach(
        &mut self,
        reply: &Reply,
        Snapshot { status, tree }: &Snapshot,
    ) -> Result<Option<&str>> {
        attach_status(reply, status)?;
        let Some(tree) = tree else { return Ok(None) };
        if let Some(token) = self.camera.token.clone() {
            reply.put(&Freshness { token, reused: false })?;
        }
        let tree = self.refs.adopt(&status.document, without_tool_listing(tree), status.tabs.len());
        reply.set_part(TREE, tree);
        Ok(Some(tree))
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
