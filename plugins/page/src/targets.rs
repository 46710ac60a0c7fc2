//! What the targets of a call stand for, and why one cannot be used.

use element_identity::typed_ref;
use pwproxy_sdk::parts::{Refusal, Refused, Resolved};
use pwproxy_sdk::script::{self, Place};
use pwproxy_sdk::{Call, Reply, Result, Value, json, numbers, serde_json, session};
use serde::Deserialize;

use crate::PagePlugin;
use crate::embedded_refs::holds_ref;
use crate::refs::{self, Element, Node, UpstreamRef};

/// A ref among a call's arguments.
#[derive(Clone)]
pub struct MappedRef {
    pub pointer: String,
    pub ours: String,
    pub document: String,
    pub element: Element,
}

/// A target that must not reach upstream.
pub struct Unusable {
    pub pointer: String,
    /// None for a selector or code that holds a ref.
    pub reference: Option<String>,
    pub reason: Refusal,
}

/// An element that fits a selector.
pub struct Selected {
    pub element: Node,
    /// The node that shows it, which may be one around it.
    pub shown: Option<Node>,
}

#[derive(Deserialize)]
struct Identified {
    instance: String,
    id: u64,
    node: Option<u64>,
}

impl PagePlugin {
    pub fn map_targets(&mut self, call: &Call) -> Result<Vec<MappedRef>, Unusable> {
        let arguments = call.arguments();
        let invalid = |pointer: &str| Unusable {
            pointer: pointer.into(),
            reference: None,
            reason: Refusal::Invalid,
        };
        if call.tool().starts_with("browser_run_code")
            && arguments["code"].as_str().is_some_and(holds_ref)
        {
            return Err(invalid("/code"));
        }
        let mut mapped = Vec::new();
        for pointer in tool_arguments::targets(arguments) {
            let target = arguments.pointer(&pointer).and_then(|it| it.as_str()).unwrap_or_default();
            match typed_ref(target) {
                Some(ours) => mapped.push(self.map(pointer, ours)?),
                None if holds_ref(target) => return Err(invalid(&pointer)),
                None => {}
            }
        }
        Ok(mapped)
    }

    /// The reader knows its own nodes, so only for upstream's is the browser asked which document it shows.
    fn map(&mut self, pointer: String, ours: &str) -> Result<MappedRef, Unusable> {
        let found = self.refs.find(ours).map(|(document, element)| (document.to_owned(), element));
        let reason = match found {
            Ok((document, Element::Upstream(_)))
                if self.current_tab.document().as_ref() != Some(&document) =>
            {
                Refusal::Elsewhere
            }
            Ok((_, Element::Upstream(_)))
                if page_tree::line_with_ref(self.refs.tree(), ours).is_none() =>
            {
                Refusal::Stale
            }
            Ok((document, element)) => {
                return Ok(MappedRef { pointer, ours: ours.into(), document, element });
            }
            Err(_) if other_session(ours).is_some() => Refusal::Invalid,
            Err(reason) => reason,
        };
        Err(Unusable { pointer, reference: Some(ours.into()), reason })
    }

    /// The elements that fit a selector. There is no answer where the reader cannot run.
    pub fn select(&mut self, selector: &str) -> Option<Vec<Selected>> {
        let question = script::question(Place::Selector(selector.into()), "identify", &Value::Null);
        let selected = |answer: &script::Answer| {
            let Identified { instance, id, node } = script::value(answer).ok()?;
            let at = |id| Node { frame: answer.frame, instance: instance.clone(), id };
            Some(Selected { element: at(id), shown: node.map(at) })
        };
        self.reader.call(&[question], false).ok()?.items.iter().map(selected).collect()
    }

    /// What upstream takes for an element, with no promise checked.
    pub fn upstream_target(&mut self, element: &Element) -> Option<String> {
        match element {
            Element::Upstream(upstream) => Some(upstream.to_string()),
            Element::Reader(Node { frame, instance, id }) => {
                self.reader
                    .ask(*frame, "target", &json!({ "instance": instance, "id": id }), false)
                    .ok()?
                    .1?
            }
        }
    }

    /// Answers the hint that asks for upstream's targets.
    pub fn resolve(&mut self, targets: &str) -> Result<Reply> {
        let Ok(targets) = serde_json::from_str::<Vec<String>>(targets) else {
            return Ok(Reply::error("The hint resolve-targets must be a JSON array of strings."));
        };
        let resolve = |target: String| {
            let Some(ours) = typed_ref(&target) else {
                return Some(target).filter(|it| !holds_ref(it));
            };
            let element = self.map(String::new(), ours).ok()?.element;
            self.upstream_target(&element)
        };
        let reply = Reply::new("Resolved.");
        reply.put(&Resolved { targets: targets.into_iter().map(resolve).collect() })?;
        Ok(reply)
    }
}

/// The id of the session that has this ref, if that is not this one.
fn other_session(reference: &str) -> Option<String> {
    numbers::holder(refs::number(reference)?).filter(|id| *id != session::id())
}

/// The arguments with upstream's refs in place of ours.
pub fn for_upstream(mut arguments: Value, mapped: &[MappedRef]) -> Value {
    for MappedRef { pointer, element, .. } in mapped {
        if let (Some(target), Element::Upstream(upstream)) =
            (arguments.pointer_mut(pointer), element)
        {
            *target = upstream.to_string().into();
        }
    }
    arguments
}

fn mapped_from(upstream: Option<UpstreamRef>, mapped: &[MappedRef]) -> Option<&MappedRef> {
    mapped
        .iter()
        .find(|it| upstream.is_some_and(|upstream| it.element == Element::Upstream(upstream)))
}

/// The target that upstream could not find, if that is all that an error says.
pub fn not_found(error: &str, mapped: &[MappedRef]) -> Option<Unusable> {
    let rest = error.strip_prefix("Error: ").unwrap_or(error).strip_prefix("Ref ")?;
    let upstream =
        UpstreamRef::parse(rest.split_once(" not found in the current page snapshot")?.0);
    Some(mapped_from(upstream, mapped)?.unusable(Refusal::Stale))
}

/// An error with our refs where it names upstream's.
pub fn with_our_refs(error: &str, mapped: &[MappedRef]) -> String {
    let mut text = String::with_capacity(error.len());
    for piece in error.split_inclusive(|it: char| !it.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|it: char| !it.is_ascii_alphanumeric());
        let is_ref = ["aria-ref=", "getByRef('", "Ref "].iter().any(|it| text.ends_with(it));
        let known = mapped_from(UpstreamRef::parse(word).filter(|_| is_ref), mapped);
        text.push_str(known.map_or(word, |it| &it.ours));
        text.push_str(&piece[word.len()..]);
    }
    text
}

impl MappedRef {
    pub fn unusable(&self, reason: Refusal) -> Unusable {
        Unusable { pointer: self.pointer.clone(), reference: Some(self.ours.clone()), reason }
    }
}

impl Unusable {
    pub fn sentence(&self) -> String {
        let Some(reference) = &self.reference else {
            return "A ref cannot be part of a selector or of code. Pass it alone as `target`, \
                    which browser_evaluate takes too."
                .into();
        };
        if let Some(session) = other_session(reference) {
            let id = session.split('-').next().unwrap_or_default();
            return format!(
                "Ref {reference} belongs to another session. To use it, add session_id=\"{id}\"."
            );
        }
        let reference = page_tree::clip(reference, 40);
        match self.reason {
            Refusal::Elsewhere => format!(
                "Ref {reference} is from an earlier page, another tab or an earlier browser. \
                 Use a ref of the current page."
            ),
            Refusal::Stale => format!(
                "Ref {reference} is no longer on the page, or its row has changed. Use a current ref."
            ),
            _ => format!(
                "There is no ref {reference} in this session. Use one from a reply, or call browser_snapshot."
            ),
        }
    }

    pub fn part(&self) -> Refused {
        Refused { pointer: self.pointer.clone(), reason: self.reason }
    }

    pub fn reply(&self) -> Result<Reply> {
        let reply = Reply::error(format!("Nothing was done.\n{}", self.sentence()));
        reply.put(&self.part())?;
        Ok(reply)
    }
}
