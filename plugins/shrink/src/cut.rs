//! Cuts text to size, and says how much is left out and how to fetch it.

use page_tree::count;
use reply_budget::{Budget, Size, page_footer};

use crate::join;

pub struct Cutter<'a> {
    pub budget: Budget,
    /// Set if the whole reply is in history.
    pub ref_id: Option<&'a str>,
    /// Whether the chain offers `get_content`.
    pub can_fetch: bool,
}

impl Cutter<'_> {
    /// The `ref_id` line, and the text as it was stored.
    pub fn split<'t>(&self, text: &'t str) -> (&'t str, &'t str) {
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        if self.ref_id.is_some() && first.strip_prefix("ref_id: ") == self.ref_id {
            (first, rest)
        } else {
            ("", text)
        }
    }

    /// `head`, as much of `body` as there is room for, and `tail`.
    ///
    /// `arguments` are those that make `get_content` read the body, beside the `ref_id`.
    pub fn fit(&self, head: &str, body: &str, tail: &str, room: Size, arguments: &str) -> String {
        if body.len() <= room.bytes {
            let whole = join([head, body, tail]);
            if room.holds(&whole) {
                return whole;
            }
        }
        let call = self
            .ref_id
            .filter(|_| self.can_fetch)
            .map(|ref_id| format!("get_content(ref_id=\"{ref_id}\", {arguments}"));
        if let Some(call) = &call {
            // If the body's first page fits, the agent can go straight on to the second.
            let pages = self.budget.page().pages(body);
            let first = format!("{}{}", pages[0], page_footer(pages[0], 1, pages.len(), call));
            let text = join([head, &first, tail]);
            if room.holds(&text) {
                return text;
            }
        }
        let footer = |bytes| match &call {
            Some(call) => format!("{} left out. Read it all: {call}page=1)", count(bytes, "byte")),
            None => format!(
                "{} left out, with no way to fetch them. Ask for less.",
                count(bytes, "byte")
            ),
        };
        let kept = room.minus(Size::of(&join([head, &footer(body.len()), tail]))).start_of(body);
        let text = join([head, kept, &footer(body.len() - kept.len()), tail]);
        // Only a notice from the host that takes nearly all the room leaves too little for the rest.
        if room.holds(&text) { text } else { room.start_of(&text).into() }
    }
}

/// Text about the page, cut if it was made for more room than there is.
pub fn shorten(text: &str, room: Size) -> String {
    const MARK: &str = "… more: get_content()";
    // The room beside a reply's text leaves a line free for a mark such as this.
    if room.holds(text) || text.is_empty() {
        text.into()
    } else {
        join([room.start_of(text), MARK])
    }
}
