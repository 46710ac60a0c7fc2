//! Puts upstream's refs in place of ours in a call's arguments, or refuses the call.

use element_identity::typed_ref;
use pwproxy_sdk::parts::{Refusal, Refused, Resolved};
use pwproxy_sdk::{Call, Reply, Result, serde_json};

use crate::PagePlugin;
use crate::refs::UpstreamRef;
use crate::smuggled::holds_ref;

/// A ref among a call's arguments.
pub struct Mapped {
    pub pointer: String,
    pub ours: String,
    pub upstream: UpstreamRef,
}

/// A target that must not reach upstream.
pub struct Unusable {
    pub pointer: String,
    /// None for a selector or code that holds a ref.
    pub reference: Option<String>,
    pub reason: Refusal,
}

impl PagePlugin {
    pub fn map_targets(&mut self, call: &Call) -> Result<Vec<Mapped>, Unusable> {
        let arguments = call.arguments();
        let smuggled = |pointer: &str| Unusable {
            pointer: pointer.into(),
            reference: None,
            reason: Refusal::Invalid,
        };
        if call.tool().starts_with("browser_run_code")
            && arguments["code"].as_str().is_some_and(holds_ref)
        {
            return Err(smuggled("/code"));
        }
        let mut document = None;
        let mut mapped = Vec::new();
        for pointer in tool_arguments::targets(arguments) {
            let target = arguments.pointer(&pointer).and_then(|it| it.as_str()).unwrap_or_default();
            match typed_ref(target).map(String::from) {
                Some(ours) => {
                    let document = document.get_or_insert_with(|| self.camera.document());
                    match self.refs.upstream(document.as_deref(), &ours) {
                        Ok(upstream) => mapped.push(Mapped { pointer, ours, upstream }),
                        Err(reason) => {
                            return Err(Unusable { pointer, reference: Some(ours), reason });
                        }
                    }
                }
                None if holds_ref(target) => return Err(smuggled(&pointer)),
                None => {}
            }
        }
        Ok(mapped)
    }

    /// Answers the hint that asks for upstream's targets.
    pub fn resolve(&mut self, targets: &str) -> Result<Reply> {
        let Ok(targets) = serde_json::from_str::<Vec<String>>(targets) else {
            return Ok(Reply::error("The hint resolve-targets must be a JSON array of strings."));
        };
        let document = self.camera.document();
        let resolve = |target: String| match typed_ref(&target) {
            Some(ours) => {
                self.refs.upstream(document.as_deref(), ours).ok().map(UpstreamRef::target)
            }
            None => Some(target).filter(|it| !holds_ref(it)),
        };
        let reply = Reply::new("Resolved.");
        reply.put(&Resolved { targets: targets.into_iter().map(resolve).collect() })?;
        Ok(reply)
    }
}

/// The call as upstream needs it.
pub fn for_upstream(call: Call, mapped: &[Mapped]) -> Result<Call> {
    if mapped.is_empty() {
        return Ok(call);
    }
    let mut arguments = call.arguments().clone();
    for Mapped { pointer, upstream, .. } in mapped {
        if let Some(target) = arguments.pointer_mut(pointer) {
            *target = upstream.target().into();
        }
    }
    call.with_arguments(&arguments)
}

/// The target that upstream could not find, if that is all that an error says.
pub fn not_found(error: &str, mapped: &[Mapped]) -> Option<Unusable> {
    let rest = error.strip_prefix("Error: ").unwrap_or(error).strip_prefix("Ref ")?;
    let upstream =
        UpstreamRef::parse(rest.split_once(" not found in the current page snapshot")?.0)?;
    let Mapped { pointer, ours, .. } = mapped.iter().find(|it| it.upstream == upstream)?;
    Some(Unusable {
        pointer: pointer.clone(),
        reference: Some(ours.clone()),
        reason: Refusal::Stale,
    })
}

/// An error with our refs where it names upstream's.
pub fn with_our_refs(error: &str, mapped: &[Mapped]) -> String {
    let mut text = String::with_capacity(error.len());
    for piece in error.split_inclusive(|it: char| !it.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|it: char| !it.is_ascii_alphanumeric());
        let is_ref = ["aria-ref=", "getByRef('", "Ref "].iter().any(|it| text.ends_with(it));
        let known =
            mapped.iter().find(|it| is_ref && Some(it.upstream) == UpstreamRef::parse(word));
        text.push_str(known.map_or(word, |it| &it.ours));
        text.push_str(&piece[word.len()..]);
    }
    text
}

impl Unusable {
    pub fn sentence(&self) -> String {
        let Some(reference) = &self.reference else {
            return "A ref cannot be part of a selector or of code. Pass it alone as `target`, \
                    which browser_evaluate takes too."
                .into();
        };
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
        let reply = Reply::error(self.sentence());
        reply.put(&self.part())?;
        Ok(reply)
    }
}
