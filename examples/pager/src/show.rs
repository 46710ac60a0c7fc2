//! Puts the page into a reply's text, which `renders-page@1` has told the plugins further in not to do.

use page_tree::{Folds, PageLines, Query, Search, Tree, section, title_line, url_line};
use pwproxy_sdk::Reply;
use pwproxy_sdk::parts::{CHANGE, Look, Page, TREE};
use reply_budget::{Budget, Size};

const UNLIMITED: Size = Size { bytes: usize::MAX, lines: usize::MAX };

pub fn append_page(reply: &Reply, budget: Budget) {
    if let Some(change) = reply.part(CHANGE) {
        if !change.is_empty() {
            reply.append_text(&change);
        }
    } else if let (Some(page), Some(tree)) = (reply.get::<Page>(), reply.part(TREE)) {
        match lines(&Tree::parse(&tree), reply.get().unwrap_or_default(), budget) {
            Ok(lines) => {
                reply
                    .append_text(&[title_line(&page.title), url_line(&page.url), lines].join("\n"));
            }
            Err(reason) => {
                reply.append_text(&reason);
                reply.set_error(true);
            }
        }
    }
}

/// What the agent asked to see, or else the whole page.
fn lines(tree: &Tree, look: Look, budget: Budget) -> Result<String, String> {
    let nodes = look.target.map_or(Ok(0..tree.len()), |target| section(tree, &target))?;
    let Some(text) = look.search else {
        let folds = Folds { depth: look.depth, ..Folds::default() };
        return Ok(PageLines::within(tree, nodes).view(UNLIMITED, folds).text);
    };
    let search = Search { limit: look.max_results, ..Search::new(Query::parse(&text)?) };
    Ok(search.in_page(&PageLines::for_search(tree, nodes), budget)?.with_footer(&search.query, ""))
}
