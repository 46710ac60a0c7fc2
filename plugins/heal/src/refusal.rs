//! What the agent is told when a target cannot be used.

use element_identity::{Description, Elements, Search, find_again, placed};
use page_tree::{Node, Tree, clip};
use pwproxy_sdk::parts::{Page, Part, Refused, Screen, TREE};
use pwproxy_sdk::{Call, Next, Reply, Result, hints, json};

use crate::seen_pages::SeenPage;
use crate::{Heal, NOTHING_DONE};

const MAX_CANDIDATES: usize = 5;

pub struct Declined {
    pub part: Refused,
    pub text: String,
}

impl Heal {
    /// The page comes along, so that the agent is shown what has changed.
    pub fn refuse(
        &mut self,
        call: &Call,
        declined: &Declined,
        current: &SeenPage,
        next: &mut dyn Next,
    ) -> Result<Reply> {
        let reply = Reply::error(format!("{NOTHING_DONE}\n{}", declined.text));
        reply.put(&declined.part)?;
        reply.put(&current.page)?;
        reply.set_part(TREE, &current.tree);
        if current.is_by_reader {
            // The reader has to know that the agent is told.
            let look = call.derive("browser_snapshot", &json!({}))?;
            [hints::RENDERS_PAGE, hints::FRESH_TARGETS]
                .iter()
                .for_each(|hint| look.set_hint(hint, ""));
            let told = next.run(&look);
            for name in [Page::NAME, TREE, Screen::NAME] {
                told.part(name).into_iter().for_each(|part| reply.set_part(name, &part));
            }
        }
        self.seen_pages.note(&reply, true);
        Ok(reply)
    }

    /// Puts what a ref was, and what comes closest, in place of the bare word that it is gone.
    pub fn explain(&self, reply: &Reply, reference: &str) {
        let Some(current) = self.seen_pages.latest() else { return };
        let Some(seen) = self.seen_pages.last_with(reference, &current.page.document) else {
            return;
        };
        let trees = [&seen.tree, &current.tree].map(|it| Tree::parse(it));
        let Some(was) = trees[0].find(reference).filter(|_| trees[1].find(reference).is_none())
        else {
            return;
        };
        let [before, after] = trees.each_ref().map(Elements::new);
        let search = find_again(&before, was, &after);
        let said = what_became_of(
            &before,
            was,
            &after,
            search,
            seen.page.document == current.page.document,
        );
        let (text, start) = (reply.text(), format!("Ref {reference} is "));
        let lines: Vec<&str> =
            text.lines().map(|line| if line.starts_with(&start) { &said } else { line }).collect();
        reply.set_text(&lines.join("\n"));
    }
}

pub fn what_became_of<'t>(
    before: &Elements<'t>,
    was: Node<'t>,
    after: &Elements<'t>,
    search: Search<'t>,
    is_same_document: bool,
) -> String {
    let why = match search {
        _ if !is_same_document => "on an earlier page, another tab or an earlier browser",
        Search::Ambiguous(_) => "which is stale and looks the same as another element",
        _ => "which is gone or has changed",
    };
    let (reference, what) =
        (was.reference().unwrap_or_default(), Description::sketch(before, was).to_string());
    format!(
        "Ref {reference} was {}, {why}.{}",
        clip(&what, 300),
        candidates(after, &search.into_nodes())
    )
}

/// Lines to follow a sentence: the first few elements, and a count of the rest.
pub fn candidates<'t>(elements: &Elements<'t>, nodes: &[Node<'t>]) -> String {
    let mut usable = nodes.iter().filter(|it| it.reference().is_some());
    let mut lines: Vec<String> =
        usable.by_ref().take(MAX_CANDIDATES).map(|&it| placed(elements, it)).collect();
    match usable.count() {
        _ if lines.is_empty() => return " Nothing like it is on the page now.".into(),
        0 => {}
        rest => lines.push(format!("… and {rest} more")),
    }
    format!(" Candidates now:\n{}", lines.join("\n"))
}
