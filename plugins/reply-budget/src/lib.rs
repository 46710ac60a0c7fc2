//! How large a reply may be, and how longer text is cut into pages that fit.
//!
//! `shrink` owns the budget and tells the plugins further in, so that their pages pass it uncut.

mod pages;
mod readable;

#[cfg(test)]
mod tests;

use pwproxy_sdk::Call;

pub use pages::{no_such_page, page_footer, starts_like_ours};
pub use readable::{is_text_like, readable};

/// The hint that carries the [`Budget`]: its three numbers, with spaces between.
const HINT: &str = "budget";

/// What a page leaves free for a `ref_id` line and a footer.
const FRAME: Size = Size { bytes: 160, lines: 4 };

/// An amount of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub bytes: usize,
    pub lines: usize,
}

impl Size {
    /// The room that a text takes, with a line break after it.
    pub fn of(text: &str) -> Self {
        let lines = text.lines().count();
        Self { bytes: text.len() + usize::from(lines > 0 && !text.ends_with('\n')), lines }
    }

    pub fn holds(self, text: &str) -> bool {
        text.len() <= self.bytes && text.split('\n').count() <= self.lines
    }

    pub fn minus(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.saturating_sub(other.bytes),
            lines: self.lines.saturating_sub(other.lines),
        }
    }

    pub fn at_most(self, bytes: usize) -> Self {
        Self { bytes: self.bytes.min(bytes), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The most that a reply's text may be.
    pub reply: Size,
    /// The most bytes that a first view, a change or a list of matches may be.
    pub preview_bytes: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { reply: Size { bytes: 8000, lines: 200 }, preview_bytes: 2400 }
    }
}

impl Budget {
    /// The smallest budget that leaves room for text beside a footer.
    pub const LEAST: Size = Size { bytes: 200, lines: 5 };

    /// The budget that the reply to this call will be held to; the default if nothing set one.
    pub fn of(call: &Call) -> Self {
        let parse = |hint: String| {
            let mut numbers = hint.split(' ').map(|number| number.parse::<usize>().ok());
            let bytes = numbers.next()??.max(Self::LEAST.bytes);
            let lines = numbers.next()??.max(Self::LEAST.lines);
            Some(Self { reply: Size { bytes, lines }, preview_bytes: numbers.next()?? })
        };
        call.hint(HINT).and_then(parse).unwrap_or_default()
    }

    /// Tells the plugins further in.
    pub fn announce(self, call: &Call) {
        call.set_hint(
            HINT,
            &format!("{} {} {}", self.reply.bytes, self.reply.lines, self.preview_bytes),
        );
    }

    /// The room that a reply's own text is sure of when the page is shown with it.
    pub fn half(self) -> Size {
        Size { bytes: self.page().bytes / 2, lines: self.page().lines / 2 }
    }

    /// The room for showing the page after a reply's own text.
    pub fn beside(self, text: &str) -> Size {
        if self.half().holds(text) { self.page().minus(Size::of(text)) } else { self.half() }
    }

    /// The room for one page of a longer text.
    pub fn page(self) -> Size {
        self.reply.minus(FRAME)
    }
}
