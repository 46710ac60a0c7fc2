//! `browser_snapshot` and `browser_find`. A look always reads the whole page, and a [`Look`] says what
//! to show of it.

use element_identity::typed_ref;
use page_tree::{Node, Tree, inert, line_with_ref};
use pwproxy_sdk::browser::Snapshot;
use pwproxy_sdk::parts::{Freshness, Look, Refusal};
use pwproxy_sdk::{Call, Next, Reply, Result, hints, json, log};

use crate::action::{expected, outcome};
use crate::capture::Capture;
use crate::reader::ReadOptions;
use crate::refs::{Element, upstream_refs};
use crate::sections::{self, Sections};
use crate::targets::MappedRef;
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
        // A part of the page tells the agent nothing of the rest, and nor does another plugin's look.
        let is_for_agent =
            call.parent().is_none() && look == Look::default() && call.time_left() > 0;
        let options = ReadOptions {
            is_told: is_for_agent || call.hint(hints::FRESH_TARGETS).is_some(),
            max_age_ms: call.hint(hints::MAX_AGE).and_then(|it| it.parse().ok()),
            with_boxes: arguments["boxes"] == true,
            ..ReadOptions::default()
        };
        let selected = match look.target.take().filter(|it| typed_ref(it).is_none()) {
            Some(selector) => match self.shown_by(call, &selector, next)? {
                Ok(elements) => Some(elements),
                Err(reply) => return self.explain(call, reply, &[]),
            },
            None => None,
        };
        let capture = match self.whole(call, options, next)? {
            Ok(capture) => capture,
            Err(failure) => return self.explain(call, failure, &[]),
        };

        let reply = Reply::new("");
        let has_tree = self.attach(&reply, &capture)?;
        log::count(if capture.is_reused { "snapshot hits" } else { "snapshot misses" }, 1);
        if let Some(token) = call.hint(hints::CHANGES).filter(|_| has_tree) {
            reply.put(&Freshness { token, reused: capture.is_reused })?;
        }
        let mut lines = self.surroundings(call, Some(&capture.status), &Sections::default());
        let target = match (mapped.first(), selected) {
            _ if !has_tree => Err("The page cannot be read while a dialog is open.".into()),
            (Some(mapped), _) if line_with_ref(self.refs.tree(), &mapped.ours).is_some() => {
                Ok(Some(mapped.ours.clone()))
            }
            (Some(mapped), _) => {
                let is_here = mapped.document == capture.status.document;
                let unusable =
                    mapped.unusable(if is_here { Refusal::Stale } else { Refusal::Elsewhere });
                reply.put(&unusable.part())?;
                Err(unusable.sentence())
            }
            (None, Some(selected)) => self
                .enclosing(&selected)
                .map(Some)
                .ok_or("That element shows nothing in a snapshot. It may be hidden.".into()),
            (None, None) => Ok(None),
        };
        match target {
            Ok(target) => {
                look.target = target;
                reply.put(&look)?;
                if call.hint(hints::RENDERS_PAGE).is_none() {
                    lines.push(format!(
                        "{} {}",
                        page_tree::quote(&capture.status.title),
                        inert(&capture.status.url)
                    ));
                    lines.push(plain_view(self.refs.tree(), &look));
                }
            }
            Err(problem) => {
                lines.insert(0, problem);
                reply.set_error(true);
            }
        }
        reply.set_text(&lines.join("\n"));
        Ok(reply)
    }

    /// The nodes that show what a selector finds, or upstream's reply that says why there are none.
    fn shown_by(
        &mut self,
        call: &Call,
        selector: &str,
        next: &mut dyn Next,
    ) -> Result<Result<Vec<Element>, Reply>> {
        if let Some(selected) = self.select(selector).filter(|it| !it.is_empty()) {
            return Ok(Ok(selected
                .into_iter()
                .filter_map(|it| it.shown)
                .map(Element::Reader)
                .collect()));
        }
        Ok(match self.current_tab.ask_upstream(call, &json!({ "target": selector }), next)? {
            (_, Some(Snapshot { tree: Some(tree), .. })) => {
                Ok(upstream_refs(&tree).map(Element::Upstream).collect())
            }
            (reply, _) => Err(reply),
        })
    }

    /// The whole page, or upstream's reply that says why there is none.
    fn whole(
        &mut self,
        call: &Call,
        options: ReadOptions,
        next: &mut dyn Next,
    ) -> Result<Result<Capture, Reply>> {
        if self.current_tab.was_stuck && self.current_tab.check_stuck() {
            return Ok(Err(stuck::refusal()));
        }
        match self.capture(options) {
            Ok(Some(capture)) => return Ok(Ok(capture)),
            Ok(None) => {}
            Err(reason) => log::warn(format!("no snapshot over the side channel: {reason}")),
        }
        let arguments = if options.with_boxes { json!({ "boxes": true }) } else { json!({}) };
        let (reply, snapshot) = self.current_tab.ask_upstream(call, &arguments, next)?;
        let Some(snapshot) = snapshot else { return Ok(Err(reply)) };
        // That may have started the browser, in which the reader can now run.
        Ok(Ok(self.read(options).map_or_else(|_| self.adopt(snapshot), Capture::from)))
    }

    /// Only upstream can write to the workspace, so the file has its refs and not ours.
    fn save_to_file(
        &mut self,
        call: &Call,
        mapped: &[MappedRef],
        next: &mut dyn Next,
    ) -> Result<Reply> {
        if self.current_tab.check_stuck() {
            return Ok(stuck::refusal());
        }
        let mut arguments = call.arguments().clone();
        for one in mapped {
            match self.upstream_target(&one.element) {
                Some(target) => arguments["target"] = target.into(),
                None => return one.unusable(Refusal::Stale).reply(),
            }
        }
        let reply = self.explain(call, next.run(&call.with_arguments(&arguments)?), mapped)?;
        if !reply.is_error() {
            reply.append_text(
                "The refs in the file are not this session's. Do not use them as targets.",
            );
            // Upstream's own refs hold only for its last snapshot, which must be a whole one.
            if let Ok(capture) = self.whole(
                call,
                ReadOptions { is_told: call.parent().is_none(), ..ReadOptions::default() },
                next,
            )? {
                self.attach(&reply, &capture)?;
            }
        }
        Ok(reply)
    }

    /// Makes terse a reply of upstream's that brought no tree.
    fn explain(&mut self, call: &Call, reply: Reply, mapped: &[MappedRef]) -> Result<Reply> {
        let (text, status) = (reply.text(), self.current_tab.status());
        let Some(sections) = Sections::read(&text, expected(call, &reply, status.as_ref())) else {
            return Ok(reply);
        };
        let mut lines = outcome(&reply, &sections, mapped)?;
        if let Some(sections::Snapshot::File(path)) = sections.snapshot {
            lines.push(format!("Saved the snapshot to {}", inert(path)));
        }
        lines.extend(self.surroundings(call, status.as_ref(), &sections));
        reply.set_text(&if lines.is_empty() {
            "No snapshot was taken.".into()
        } else {
            lines.join("\n")
        });
        Ok(reply)
    }

    /// Our ref of the smallest node that holds all of these.
    fn enclosing(&self, selected: &[Element]) -> Option<String> {
        let tree = Tree::parse(self.refs.tree());
        let mut ours = selected.iter().filter_map(|it| self.refs.ours(it));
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
