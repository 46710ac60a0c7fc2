//! Says why the reader did not act, and what to do about it.

use page_tree::{Tree, clip, inert, quote};
use pwproxy_sdk::parts::{Refusal, Refused};
use serde::Deserialize;

use super::gesture::Aim;
use crate::refs::{Element, Node, Refs};
use crate::targets::{Selected, Unusable};

const MAX_CANDIDATES: usize = 5;

/// As `reader/acting/refusal.js` gives it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reason {
    reason: String,
    by: Option<u64>,
    controls: Vec<u64>,
    choices: Vec<String>,
    selector: Option<String>,
    remark: String,
    pub is_of_end: bool,
    /// Whether an earlier input of the gesture has reached the page.
    pub has_acted: bool,
}

pub enum Declined {
    Unusable(Unusable),
    /// A selector's element went before it could be used.
    Vanished {
        pointer: String,
    },
    Ambiguous {
        pointer: String,
        selected: Vec<Selected>,
    },
    Unready {
        pointer: String,
        reference: Option<String>,
        frame: u32,
        reason: Box<Reason>,
    },
}

impl Declined {
    pub(super) fn of(reason: Reason, aim: Option<&Aim>, frame: u32, document: &str) -> Self {
        match aim {
            Some(aim) if reason.reason == "gone" => aim.gone(Some(document)),
            _ => Self::Unready {
                pointer: aim.map_or("/target", |it| &it.pointer).into(),
                reference: aim.and_then(|it| Some(it.mapped.as_ref()?.ours.clone())),
                frame,
                reason: Box::new(reason),
            },
        }
    }

    pub fn part(&self) -> Refused {
        let (pointer, reason) = match self {
            Self::Unusable(unusable) => return unusable.part(),
            Self::Vanished { pointer } => (pointer, Refusal::Stale),
            Self::Ambiguous { pointer, .. } => (pointer, Refusal::Ambiguous),
            Self::Unready { pointer, reason, .. } if reason.reason == "changed" => {
                (pointer, Refusal::Changed)
            }
            Self::Unready { pointer, reason, .. } if reason.reason == "unforeseen" => {
                (pointer, Refusal::Unforeseen)
            }
            Self::Unready { pointer, .. } => (pointer, Refusal::Unready),
        };
        Refused { pointer: pointer.clone(), reason }
    }

    /// Whether the page is no longer what the agent took it for, so that the rest of a form must wait too.
    pub fn is_about_identity(&self) -> bool {
        self.part().reason != Refusal::Unready
    }

    /// The page must have been read since, so that all that it names has a ref.
    pub fn sentence(&self, refs: &mut Refs) -> String {
        match self {
            Self::Unusable(unusable) => unusable.sentence(),
            Self::Vanished { .. } => {
                "The selector's element left the page before it could be used.".into()
            }
            Self::Ambiguous { selected, .. } => ambiguous(selected, refs),
            Self::Unready { reference, frame, reason, .. } => {
                let target = reference.as_deref().and_then(|it| shown(refs, it));
                reason.sentence(&target.unwrap_or_else(|| "The target".into()), *frame, refs)
            }
        }
    }
}

/// `button "Save" [ref=e12]`
fn shown(refs: &Refs, reference: &str) -> Option<String> {
    let tree = Tree::parse(refs.tree());
    let node = tree.find(reference)?;
    // What a field holds may be a password.
    let texts = std::iter::once(node)
        .chain(node.descendants())
        .take_while(|it| !it.is_field())
        .filter(|it| !it.is_unseen());
    let mut texts = texts.map(|it| if it.name().is_empty() { it.value() } else { it.name() });
    let text = texts.find(|text| !text.is_empty()).filter(|_| node.name().is_empty());
    Some(text.map_or(node.to_string(), |text| {
        format!("{} {} [ref={reference}]", node.role(), quote(&clip(&text, 60)))
    }))
}

fn ambiguous(selected: &[Selected], refs: &Refs) -> String {
    let tree = Tree::parse(refs.tree());
    let elements = element_identity::Elements::new(&tree);
    let placed = |it: &Selected| {
        let reference = refs.ours(&Element::Reader(it.shown.clone()?))?;
        Some(element_identity::placed(&elements, tree.find(&reference)?))
    };
    let mut lines: Vec<String> = selected.iter().filter_map(placed).take(MAX_CANDIDATES).collect();
    if selected.len() > lines.len() {
        lines.push(if lines.is_empty() { "None of them is shown." } else { "… and more" }.into());
    }
    let count = if selected.len() < 20 { selected.len().to_string() } else { "20 or more".into() };
    format!("The selector fits {count} elements. Use a ref:\n{}", lines.join("\n"))
}

impl Reason {
    fn sentence(&self, target: &str, frame: u32, refs: &mut Refs) -> String {
        let instance = refs.latest().and_then(|it| Some(it.frames.get(&frame)?.instance.clone()));
        let named = |&id: &u64| {
            shown(
                refs,
                &refs.ours(&Element::Reader(Node { frame, instance: instance.clone()?, id }))?,
            )
        };
        match (&*self.reason, &*self.remark) {
            ("changed", "interrupted") => format!(
                "{target} may now act on another item: the page changed mid-input, so the rest was held back. Check the page."
            ),
            ("changed", _) => {
                let way = self.selector.as_ref().map_or(
                    "If you still mean it, send the call again.".into(),
                    |it| {
                        format!(
                            "It keeps changing. To act on it regardless, use the target {}.",
                            quote(&clip(it, 300))
                        )
                    },
                );
                format!("{target} may now act on another item: the page changed around it. {way}")
            }
            ("unforeseen", _) => format!(
                "{target} would press something other than what the policy checked. Send the call again to have it checked."
            ),
            ("covered", _) => {
                let cover =
                    self.by.iter().find_map(named).unwrap_or_else(|| "a blank layer".into());
                let controls: Vec<_> = self
                    .controls
                    .iter()
                    .filter(|&&id| Some(id) != self.by)
                    .filter_map(named)
                    .collect();
                match controls.is_empty() {
                    true => format!(
                        "{target} is covered by {cover}. Wait for that to go, or press Escape."
                    ),
                    false => format!(
                        "{target} is covered by {cover}, which has {}.",
                        controls.join(", ")
                    ),
                }
            }
            ("disabled", "option") => format!("That option of {target} is disabled."),
            ("disabled", _) => format!(
                "{target} is disabled. Something else may have to be filled in or chosen first."
            ),
            ("read-only", _) => format!("{target} is read-only. Clicking it may open a picker."),
            ("hidden", _) => format!(
                "{target} is hidden, even after scrolling. First open the menu or section that holds it."
            ),
            ("missed", _) => format!(
                "{target} keeps moving, so the input missed. Call browser_wait_for with quiet, and try again."
            ),
            ("no-option", remark) => {
                let choices: Vec<_> = self.choices.iter().map(|it| quote(&clip(it, 60))).collect();
                let offered = if choices.is_empty() {
                    "It shows none.".into()
                } else {
                    format!("It shows {}.", choices.join(", "))
                };
                let left = match remark {
                    "typed" => " The text was typed into it.",
                    "opened" => " It was opened.",
                    _ => "",
                };
                format!("{target} has no such option. {offered}{left}")
            }
            (_, remark) => format!("{target} {}.", inert(remark)),
        }
    }
}
