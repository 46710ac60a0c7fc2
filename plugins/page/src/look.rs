//! `browser_snapshot` and `browser_find`.
//!
//! Upstream resolves refs against its last snapshot only, so a scoped one would spoil all other
//! refs. A look therefore always ends in a whole snapshot, and a [`Look`] says what to show of it.

use element_identity::typed_ref;
use page_tree::{Node, Tree, inert, ref_span};
use pwproxy_sdk::browser::{Snapshot, Status};
use pwproxy_sdk::parts::{Freshness, Look, TREE};
use pwproxy_sdk::{Call, Next, Reply, Result, hints, json, log};

use crate::action::{expected, outcome};
use crate::capture::attach_status;
use crate::refs::UpstreamRef;
use crate::sections::{self, Sections};
use crate::targets::{self, Mapped, Unusable};
use crate::{PagePlugin, look_arguments, stuck};

impl PagePlugin {
    pub fn look(&mut self, call: &Call, next: &mut dyn Next) -> Result<Reply> {
        let arguments = call.arguments();
        let mut look = match look_arguments::read(call.tool(), arguments) {
            Ok(look) => look,
            Err(problem) => return Ok(Reply::error(problem)),
        };
        let mapped = match self.map_targets(call) {
            Ok(mapped) => mapped,
            Err(unusable) => return unusable.reply(),
        };
        if arguments["filename"].as_str().is_some_and(|it| !it.is_empty()) {
            return self.save_to_file(call, &mapped, next);
        }
        let selector = look.target.take().filter(|it| typed_ref(it).is_none());
        let mut selected = Vec::new();
        if let Some(selector) = &selector {
            match self.camera.ask_upstream(call, &json!({ "target": selector }), next)? {
                (_, Some(Snapshot { tree: Some(tree), .. })) => selected = upstream_refs(&tree),
                (reply, _) => return self.explain(call, reply, &[]),
            }
        }

        let reply = Reply::new("");
        let wants_boxes = arguments["boxes"] == true;
        let reused = if wants_boxes { None } else { self.reuse(call, &reply)? };
        let status = match reused {
            Some(status) => status,
            None => match self.whole(call, wants_boxes, next)? {
                Ok(snapshot) => {
                    self.attach(&reply, &snapshot)?;
                    snapshot.status
                }
                Err(failure) => return self.explain(call, failure, &[]),
            },
        };
        let mut lines = self.surroundings(call, Some(&status), &Sections::default());
        if !reply.has_part(TREE) {
            lines.insert(0, "The page cannot be read while a dialog is open.".into());
            reply.set_error(true);
        } else if let Some(Mapped { pointer, ours, .. }) = mapped.into_iter().next() {
            match self.refs.upstream(Some(&status.document), &ours) {
                Ok(_) => look.target = Some(ours),
                Err(reason) => refuse(
                    &reply,
                    &mut lines,
                    &Unusable { pointer, reference: Some(ours), reason },
                )?,
            }
        } else if selector.is_some() {
            look.target = self.enclosing(&status.document, &selected);
            if look.target.is_none() {
                lines.insert(
                    0,
                    "That element shows nothing in a snapshot. It may be hidden.".into(),
                );
                reply.set_error(true);
            }
        }
        if !reply.is_error() {
            reply.put(&look)?;
            if call.hint(hints::RENDERS_PAGE).is_none() {
                lines.push(format!("{} {}", page_tree::quote(&status.title), inert(&status.url)));
                lines.push(plain_view(self.refs.tree(&status.document).unwrap_or_default(), &look));
            }
        }
        reply.set_text(&lines.join("\n"));
        Ok(reply)
    }

    /// Puts the last snapshot on the reply, if a plugin further out knows that it still holds.
    fn reuse(&mut self, call: &Call, reply: &Reply) -> Result<Option<Status>> {
        let Some(token) =
            self.camera.token.clone().filter(|_| call.hint(hints::UNCHANGED).is_some())
        else {
            return Ok(None);
        };
        let Some(status) = self.camera.status().filter(|it| it.modals.is_empty()) else {
            return Ok(None);
        };
        let Some(tree) = self.refs.tree(&status.document) else { return Ok(None) };
        attach_status(reply, &status)?;
        reply.set_part(TREE, tree);
        reply.put(&Freshness { token, reused: true })?;
        Ok(Some(status))
    }

    /// A snapshot of the whole page, or upstream's reply that says why there is none.
    fn whole(
        &mut self,
        call: &Call,
        with_boxes: bool,
        next: &mut dyn Next,
    ) -> Result<Result<Snapshot, Reply>> {
        if !with_boxes {
            match self.camera.shoot(call.hint(hints::CHANGES)) {
                Ok(Some(snapshot)) => return Ok(Ok(snapshot)),
                Ok(None) => {}
                Err(reason) => log::warn(format!("no snapshot over the side channel: {reason}")),
            }
        }
        let arguments = if with_boxes { json!({ "boxes": true }) } else { json!({}) };
        let (reply, snapshot) = self.camera.ask_upstream(call, &arguments, next)?;
        Ok(snapshot.ok_or(reply))
    }

    /// Only upstream can write to the workspace, so the file has its refs and not ours.
    fn save_to_file(
        &mut self,
        call: &Call,
        mapped: &[Mapped],
        next: &mut dyn Next,
    ) -> Result<Reply> {
        if self.camera.check_stuck() {
            return Ok(stuck::refusal());
        }
        let saving = targets::for_upstream(call.with_arguments(call.arguments())?, mapped)?;
        let reply = self.explain(call, next.run(&saving), mapped)?;
        if !reply.is_error() {
            reply.append_text(
                "The refs in the file are not this session's. Do not use them as targets.",
            );
            if let Ok(snapshot) = self.whole(call, false, next)? {
                self.attach(&reply, &snapshot)?;
            }
        }
        Ok(reply)
    }

    /// Makes terse a reply of upstream's that brought no tree.
    fn explain(&mut self, call: &Call, reply: Reply, mapped: &[Mapped]) -> Result<Reply> {
        let (text, status) = (reply.text(), self.camera.status());
        let Some(sections) = Sections::read(&text, expected(call, &reply, status.as_ref())) else {
            return Ok(reply);
        };
        let mut lines = outcome(&reply, &sections, mapped)?;
        if let Some(sections::Snapshot::File(path)) = sections.snapshot {
            lines.push(format!("Saved the snapshot to {}", inert(path)));
        }
        lines.extend(self.surroundings(call, status.as_ref(), &sections));
        reply.set_text(&if lines.is_empty() {
            "Upstream gave no snapshot.".into()
        } else {
            lines.join("\n")
        });
        Ok(reply)
    }

    /// Our ref of the smallest node that holds all of these.
    fn enclosing(&self, document: &str, selected: &[UpstreamRef]) -> Option<String> {
        let tree = Tree::parse(self.refs.tree(document)?);
        let mut ours = selected.iter().filter_map(|&it| self.refs.ours(it));
        let first = tree.find(&ours.next()?)?;
        let last = ours.next_back().and_then(|it| tree.find(&it)).unwrap_or(first);
        let holds_all = |node: &Node| node.contains(last) && node.reference().is_some();
        std::iter::once(first)
            .chain(first.ancestors())
            .find(holds_all)?
            .reference()
            .map(String::from)
    }
}

fn refuse(reply: &Reply, lines: &mut Vec<String>, unusable: &Unusable) -> Result<()> {
    lines.insert(0, unusable.sentence());
    reply.set_error(true);
    reply.put(&unusable.part())
}

fn upstream_refs(tree: &str) -> Vec<UpstreamRef> {
    tree.lines().filter_map(|line| UpstreamRef::parse(&line[ref_span(line)?])).collect()
}

/// The page for a chain in which no plugin renders it: cut to the target and depth, not searched.
fn plain_view(source: &str, look: &Look) -> String {
    if look.target.is_none() && look.depth.is_none() {
        return source.into();
    }
    let tree = Tree::parse(source);
    let top = look.target.as_deref().and_then(|it| tree.find(it));
    let deepest = top.map_or(0, Node::depth).saturating_add(look.depth.unwrap_or(usize::MAX));
    let shown =
        tree.nodes().filter(|&it| top.is_none_or(|top| top.contains(it)) && it.depth() <= deepest);
    shown.map(Node::line).collect::<Vec<_>>().join("\n")
}
