//! The words around a view: which page it shows, and how to fetch what it leaves out.

use reply_budget::Size;

use crate::{Matches, Query, View, clip, inert};

/// The calls that fetch what a view of the latest page leaves out.
pub const FETCH: &str = "get_content(target=REF or search_for=TEXT)";

/// The room that the last line of [`View::with_footer`] can take.
pub const FOOTER: Size = Size { bytes: 80, lines: 1 };

pub fn title_line(title: &str) -> String {
    format!("Page: {}", inert(&clip(if title.is_empty() { "(no title)" } else { title }, 150)))
}

pub fn url_line(url: &str) -> String {
    format!("URL: {}", inert(&clip(url, 300)))
}

/// A number with its noun.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

impl View {
    /// The text, and if anything is left out a line that counts it and names the call that fetches it.
    pub fn with_footer(self, call: &str) -> String {
        let line_break = if self.text.is_empty() { "" } else { "\n" };
        match self.left_out {
            0 => self.text,
            lines => format!("{}{line_break}{} left out: {call}", self.text, count(lines, "line")),
        }
    }
}

impl Matches {
    /// The text, and if there are more matches a line that counts them. `arguments` are those that
    /// fetch them, beside the query.
    pub fn with_footer(self, query: &Query, arguments: &str) -> String {
        match self.rest {
            0 => self.text,
            rest => format!(
                "{}\n{}: get_content(search_for={}{arguments})",
                self.text,
                count(rest, "more match"),
                query.echo()
            ),
        }
    }
}
