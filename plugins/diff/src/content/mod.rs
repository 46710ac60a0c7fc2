//! The `get_content` tool: reads a stored page or reply, whole, in part or by search.

mod cursor;
mod request;
mod source;

use page_tree::{Listing, PageLines, Search, listing, section, title_line, url_line};
use pwproxy_sdk::{Call, Reply};
use reply_budget::{Budget, no_such_page, page_footer};

use crate::Snapshot;
use request::Request;
pub use source::latest_stored;
use source::{Content, Source};

/// The error is a sentence that is fit for a reply.
pub fn read(call: &Call, latest: Option<&Snapshot>) -> Result<Reply, String> {
    let request = Request::parse(call.arguments())?;
    let budget = Budget::of(call);
    let source = Source::find(&request, budget, latest)?;
    if let Some(entry) =
        source.entry.as_ref().filter(|_| request.is_plain() || request.reset_cursor)
    {
        let changes = cursor::advance(entry, &source.content, request.reset_cursor, budget)?;
        if let Some(changes) = changes {
            return Ok(Reply::new(changes));
        }
    }
    // A page whose call also had a long result is reached without the ref_id, which means the result.
    let means_result = request.ref_id.is_none() && source.has_long_result(budget);
    let renderer = ContentRenderer {
        scope: request.scope(source.ref_id().filter(|_| !means_result).as_deref()),
        request: &request,
        budget,
    };
    match &source.content {
        Content::Page(snapshot) => renderer.page(snapshot).map(Reply::new),
        Content::Reply { text, media } => {
            let reply = Reply::new(renderer.text(text, !media.is_empty())?);
            for block in
                media.iter().filter(|_| request.search.is_none() && request.page.unwrap_or(1) == 1)
            {
                reply.add_block(block).map_err(|error| error.to_string())?;
            }
            Ok(reply)
        }
    }
}

struct ContentRenderer<'a> {
    request: &'a Request,
    budget: Budget,
    /// The arguments that name what is read, for footers.
    scope: String,
}

impl ContentRenderer<'_> {
    fn page(&self, snapshot: &Snapshot) -> Result<String, String> {
        let tree = snapshot.parse_whole(&snapshot.tree);
        let region =
            self.request.target.as_deref().map(|target| section(&tree, target)).transpose()?;
        let nodes = region.clone().unwrap_or(0..tree.len());
        let view = self.request.view.unwrap_or_default();
        if let Some(search) = &self.request.search {
            return match view {
                Listing::Compact => Ok(search
                    .in_page(&PageLines::for_search(&tree, nodes), self.budget)?
                    .with_footer(&search.query, &self.next(search))),
                _ => self.search(search, &listing(&tree, nodes, view)),
            };
        }
        let text = listing(&tree, nodes, view);
        let text = match (text.is_empty(), view) {
            (false, _) => &text,
            (true, Listing::Structure) => {
                "There are no headings or landmarks. Leave out view to read the content."
            }
            (true, Listing::Interactive) => "There are no controls.",
            (true, _) if region.is_some() => "The element is empty.",
            (true, _) => "The page is empty.",
        };
        if region.is_some() || view != Listing::Compact {
            return self.paged(text);
        }
        self.paged(&format!(
            "{}\n{}\n{text}",
            title_line(&snapshot.page.title),
            url_line(&snapshot.page.url)
        ))
    }

    fn text(&self, text: &str, has_media: bool) -> Result<String, String> {
        if self.request.target.is_some()
            || matches!(self.request.view, Some(Listing::Structure | Listing::Interactive))
        {
            return Err("That reply holds no page, so it has no elements. Leave out target and view, or ref_id.".into());
        }
        match &self.request.search {
            Some(search) => self.search(search, text),
            None if !text.trim().is_empty() => self.paged(text),
            None => self.paged(if has_media {
                "That reply has no text."
            } else {
                "That reply is empty."
            }),
        }
    }

    fn search(&self, search: &Search, text: &str) -> Result<String, String> {
        Ok(search.in_text(text, self.budget)?.with_footer(&search.query, &self.next(search)))
    }

    /// The arguments, after the query, for the next page of matches.
    fn next(&self, search: &Search) -> String {
        let context = [("before_lines", search.before), ("after_lines", search.after)];
        let context: String = context
            .into_iter()
            .filter_map(|(name, lines)| Some(format!("{name}={}, ", lines?)))
            .collect();
        format!(", {}{context}page={}", self.scope, search.page + 1)
    }

    fn paged(&self, text: &str) -> Result<String, String> {
        let number = self.request.page.unwrap_or(1);
        let pages = self.budget.page().pages(text);
        let page = pages.get(number - 1).ok_or_else(|| no_such_page(number, pages.len()))?;
        if pages.len() == 1 {
            return Ok(text.into());
        }
        Ok(format!(
            "{page}{}",
            page_footer(page, number, pages.len(), &format!("get_content({}", self.scope))
        ))
    }
}
