//! Shows a page: as a first view, or as a look asked for it.

use page_tree::{FETCH, FOOTER, Folds, Layout, Listing, PageLines, Query, Search, Tree};
use page_tree::{anchored, count, listing, section, title_line, url_line};
use pwproxy_sdk::parts::{Look, Page, Screen};
use reply_budget::{Budget, Size};

use crate::join;
use crate::seen::SeenNavigation;

/// What fetches the rest of a page in a chain that has no `get_content`.
const LOOK: &str = "browser_snapshot(target=REF) or browser_find";

pub enum Rendered {
    /// Text that was made for the room.
    Fitted(String),
    /// All of one region, which may be too long for one reply.
    Paged { target: String, text: String },
}

pub struct Renderer<'a> {
    pub page: &'a Page,
    pub screen: Option<Screen>,
    pub budget: Budget,
    pub room: Size,
    pub seen: &'a mut SeenNavigation,
    /// Whether the chain offers `get_content`.
    pub can_fetch: bool,
}

impl Renderer<'_> {
    /// The error is a sentence that is fit for a reply.
    pub fn render(&mut self, source: &str, look: Option<&Look>) -> Result<Rendered, String> {
        let layout = self.screen.as_ref().map(|it| Layout {
            in_view: &it.in_view,
            covered: &it.covered,
            is_modal: it.is_modal,
        });
        // What was asked for by name is shown for what it is, wherever it stands.
        let is_scoped = look.is_some_and(|it| it.target.is_some());
        let tree = Tree::parse(source)
            .with_layout(layout.map(|it| if is_scoped { Layout::default() } else { it }));
        let Some(look) = look else {
            let page_lines = PageLines::urgent_first(&tree, anchored(&tree, &self.page.url));
            let navigation = self.seen.on(&self.page.url);
            let folds = Folds { navigation: &navigation, depth: None };
            return Ok(self.view(&page_lines, self.room.at_most(self.budget.preview_bytes), folds));
        };
        let region = look.target.as_deref().map(|target| section(&tree, target)).transpose()?;
        if let Some(query) = &look.search {
            let search = Search { limit: look.max_results, ..Search::new(Query::parse(query)?) };
            let page_lines = PageLines::for_search(&tree, region.unwrap_or(0..tree.len()));
            let matches = search.in_page(&page_lines, self.budget)?;
            let more = if look.max_results.is_some() { "" } else { ", page=2" };
            return Ok(Rendered::Fitted(match matches.rest {
                rest @ 1.. if !self.can_fetch => {
                    format!("{}\n{}. Narrow the search.", matches.text, count(rest, "more match"))
                }
                _ => matches.with_footer(&search.query, more),
            }));
        }
        let folds = Folds { navigation: &[], depth: look.depth.filter(|&depth| depth > 0) };
        Ok(match (region, &look.target) {
            (Some(region), _) if look.brief => self.view(
                &PageLines::within(&tree, region),
                self.room.at_most(self.budget.preview_bytes),
                folds,
            ),
            (Some(region), Some(target)) if folds.depth.is_none() => {
                let text = listing(&tree, region, Listing::Compact);
                Rendered::Paged {
                    target: page_tree::bare_ref(target).into(),
                    text: if text.is_empty() { "The element is empty.".into() } else { text },
                }
            }
            (Some(region), _) => self.view(&PageLines::within(&tree, region), self.room, folds),
            (None, _) => self.view(&PageLines::urgent_first(&tree, None), self.room, folds),
        })
    }

    fn view(&mut self, page_lines: &PageLines, room: Size, folds: Folds) -> Rendered {
        let status = self.page.http_status.filter(|status| !(200..300).contains(status));
        let status = status.map(|status| format!("HTTP status: {status}")).unwrap_or_default();
        let header = join([&title_line(&self.page.title), &url_line(&self.page.url), &status]);
        let body = match page_lines.line_count() {
            0 => "The page is empty.".into(),
            lines if self.budget.preview_bytes == 0 && self.can_fetch => {
                format!("{} left out: get_content()", count(lines, "line"))
            }
            _ => {
                let view = page_lines.view(room.minus(Size::of(&header)).minus(FOOTER), folds);
                self.seen.add(&self.page.url, &view.navigation);
                view.with_footer(if self.can_fetch { FETCH } else { LOOK })
            }
        };
        Rendered::Fitted(join([&header, &body]))
    }
}
