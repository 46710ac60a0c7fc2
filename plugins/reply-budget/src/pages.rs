//! Cuts text into pages that join up to the whole.

use crate::Size;

impl Size {
    /// The longest start of `text` that fits. It ends with a line, unless that would waste half of
    /// the room; then it ends between two characters.
    pub fn head(self, text: &str) -> &str {
        let head = &text[..text.floor_char_boundary(self.bytes)];
        let mut whole_lines = 0;
        for (count, (at, _)) in head.match_indices('\n').enumerate() {
            whole_lines = at + 1;
            if count + 1 >= self.lines {
                return &head[..whole_lines];
            }
        }
        let cut_line = text[whole_lines..].bytes().take(self.bytes / 2 + 1);
        let is_long = cut_line.take_while(|&byte| byte != b'\n').count() > self.bytes / 2;
        match (head.len() == text.len(), is_long) {
            (true, _) => head,
            (_, true) => &head[..harmless_cut(text, head.len(), whole_lines)],
            _ => &head[..whole_lines],
        }
    }

    /// Like [`Self::head`], but without a last line break, and empty if there is no line to put it on.
    pub fn start_of(self, text: &str) -> &str {
        let head = if self.lines == 0 { "" } else { self.head(text) };
        head.strip_suffix('\n').unwrap_or(head)
    }

    /// Slices of `text` that each fit and together are all of it. There is always at least one.
    pub fn pages(self, mut text: &str) -> Vec<&str> {
        // Any character must fit, or there would be no end.
        let room = Self { bytes: self.bytes.max(8), ..self };
        let mut pages = Vec::new();
        while pages.is_empty() || !text.is_empty() {
            let page = room.head(text);
            pages.push(page);
            text = &text[page.len()..];
        }
        pages
    }
}

/// Moves a cut in mid-line back, if the rest would start the next page as one of the proxy's lines.
fn harmless_cut(text: &str, cut: usize, line_start: usize) -> usize {
    let earlier = text[..cut].trim_end().char_indices().next_back().map(|(at, _)| at);
    earlier.filter(|at| *at > line_start && starts_like_ours(&text[cut..])).unwrap_or(cut)
}

/// Whether a line would pass for a section's heading or an id line.
pub fn starts_like_ours(line: &str) -> bool {
    ["### ", "ref_id:", "session_id:"].iter().any(|start| line.trim_start().starts_with(start))
}

/// What follows page `number` (from 1) of `count`. `call` is the call that fetches pages, without
/// the page number and the closing bracket, as in `get_content(ref_id="ab12", `.
pub fn page_footer(page: &str, number: usize, count: usize, call: &str) -> String {
    let ends_line = page.ends_with('\n');
    let line_break = if ends_line { "" } else { "\n" };
    if number >= count {
        return format!("{line_break}Page {number} of {count}.");
    }
    let cut = if ends_line { "" } else { ", cut in mid-line" };
    format!("{line_break}Page {number} of {count}{cut}. Next: {call}page={})", number + 1)
}

/// The error for a page number that is out of range.
pub fn no_such_page(number: usize, count: usize) -> String {
    match count {
        1 => format!("There is no page {number}: this has only 1 page."),
        _ => format!("There is no page {number}: this has {count} pages, numbered from 1."),
    }
}
