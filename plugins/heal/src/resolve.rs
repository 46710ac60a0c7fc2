//! From the targets of a call to refs of the page as it is now.

use std::cell::OnceCell;

use element_identity::{
    Description, Elements, Search, find_again, may_be_selector, placed, typed_ref,
};
use page_tree::{Node, Tree, clip};
use pwproxy_sdk::parts::{Refusal, Refused, Target};
use pwproxy_sdk::{Value, log};

use crate::Heal;
use crate::description_cache::Question;
use crate::refusal::{Declined, candidates, what_became_of};
use crate::seen_pages::SeenPage;

/// No name is longer in a snapshot, and each part of a description costs a pass over the page.
const MAX_DESCRIPTION_BYTES: usize = 4000;

/// A target that is not a selector.
pub struct Wanted {
    pub pointer: String,
    pub text: String,
    /// None for a ref.
    description: Option<Description>,
}

pub struct Resolution {
    pub target: Target,
    /// Says that the ref was healed.
    pub notice: Option<String>,
}

impl Wanted {
    pub fn all(arguments: &Value) -> Vec<Self> {
        let read = |pointer: String| {
            let text = arguments.pointer(&pointer)?.as_str()?;
            Some(match typed_ref(text) {
                Some(reference) => Self { pointer, text: reference.into(), description: None },
                None => Self {
                    pointer,
                    text: text.into(),
                    description: Some(Description::parse(text)?),
                },
            })
        };
        tool_arguments::targets(arguments).into_iter().filter_map(read).collect()
    }

    pub fn is_ref(&self) -> bool {
        self.description.is_none()
    }

    fn resolved(&self, reference: &str, description: Option<&Description>) -> Resolution {
        let (pointer, description) =
            (self.pointer.clone(), description.map(Description::to_string));
        Resolution {
            target: Target { pointer, reference: reference.into(), description },
            notice: None,
        }
    }

    fn declined(&self, reason: Refusal, text: String) -> Declined {
        Declined { part: Refused { pointer: self.pointer.clone(), reason }, text }
    }
}

impl Heal {
    /// All targets, or the first that cannot be used. Those that are left out go on unchanged.
    pub fn resolve(
        &mut self,
        tool: &str,
        wanted: &[Wanted],
        current: &SeenPage,
    ) -> Result<Vec<Resolution>, Declined> {
        let (tree, index) = (OnceCell::new(), OnceCell::new());
        let tree = || tree.get_or_init(|| Tree::parse(&current.tree));
        let elements = || index.get_or_init(|| Elements::new(tree()));
        let types = matches!(tool, "browser_type" | "browser_fill_form" | "browser_select_option");

        let mut resolutions = Vec::new();
        for wanted in wanted {
            let Some(description) = &wanted.description else {
                resolutions.extend(match current.is_by_reader {
                    true => Some(wanted.resolved(
                        &wanted.text,
                        Description::of_ref(&current.tree, &wanted.text).as_ref(),
                    )),
                    false => self.check_by_text(wanted, current, elements())?,
                });
                continue;
            };
            let question = Question { description, types };
            if let Some((reference, found)) = self.description_cache.check(current, &question) {
                log::count("description hits", 1);
                resolutions.push(wanted.resolved(&reference, Some(&found)));
            } else if let Some(node) = look_up(wanted, description, types, elements())? {
                let found = Description::of(elements(), node);
                resolutions
                    .push(wanted.resolved(node.reference().unwrap_or_default(), found.as_ref()));
                self.description_cache.keep(current, &question, found);
            }
        }
        Ok(resolutions)
    }

    /// Finds what the agent was last told that a ref is. An unknown ref is left for `page`.
    fn check_by_text(
        &self,
        wanted: &Wanted,
        current: &SeenPage,
        elements: &Elements,
    ) -> Result<Option<Resolution>, Declined> {
        let (reference, document) = (&wanted.text, &current.page.document);
        let Some(seen) = self.seen_pages.last_with(reference, document) else { return Ok(None) };
        let earlier = Tree::parse(&seen.tree);
        let Some(was) = earlier.find(reference) else { return Ok(None) };
        let before = Elements::new(&earlier);
        let kept = elements.tree().find(reference);
        let search = match kept {
            Some(kept) if seen.tree == current.tree => Search::Found(kept),
            _ => find_again(&before, was, elements),
        };
        match search {
            Search::Found(node)
                if kept == Some(node)
                    || (&seen.page.document, &seen.page.url) == (document, &current.page.url) =>
            {
                let resolved = wanted.resolved(
                    node.reference().unwrap_or_default(),
                    Description::of(elements, node).as_ref(),
                );
                let notice = (kept != Some(node)).then(|| {
                    format!("Healed stale ref {reference}: used {}.", placed(elements, node))
                });
                Ok(Some(Resolution { notice, ..resolved }))
            }
            search => {
                let is_here = seen.page.document == *document;
                let reason = match search {
                    _ if !is_here => Refusal::Elsewhere,
                    Search::Ambiguous(_) => Refusal::Ambiguous,
                    _ if kept.is_some() => Refusal::Changed,
                    _ => Refusal::Stale,
                };
                Err(wanted
                    .declined(reason, what_became_of(&before, was, elements, search, is_here)))
            }
        }
    }
}

/// The one element that fits a description. Text that fits none may be a selector after all.
fn look_up<'t>(
    wanted: &Wanted,
    description: &Description,
    types: bool,
    elements: &Elements<'t>,
) -> Result<Option<Node<'t>>, Declined> {
    if wanted.text.len() > MAX_DESCRIPTION_BYTES {
        let sentence =
            format!("A description can be {MAX_DESCRIPTION_BYTES} bytes at most. Use a ref.");
        return Err(wanted.declined(Refusal::Invalid, sentence));
    }
    // "Search" is a field to a tool that types, even if a button has the same name.
    let mut nodes =
        if types { description.find_among(elements, |it| it.is_field()) } else { Vec::new() };
    if nodes.is_empty() {
        nodes = description.find(elements);
    }
    let shown = description.to_string();
    let shown = clip(&shown, 300);
    let (reason, sentence) = match nodes[..] {
        [node] => return Ok(Some(node)),
        [] if description.role.is_none() && may_be_selector(&wanted.text) => return Ok(None),
        [] => {
            nodes = description.closest(elements);
            (Refusal::NoMatch, format!("No element is {shown}. Names must match in full."))
        }
        _ => (
            Refusal::Ambiguous,
            format!(
                "{} elements are {shown}. Use a ref, or add: in row \"its text\".",
                nodes.len()
            ),
        ),
    };
    Err(wanted.declined(reason, sentence + &candidates(elements, &nodes)))
}
