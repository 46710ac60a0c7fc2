//! Recognises the navigation that a site repeats on every page.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::PageLines;
use crate::page_lines::{Kind, Zone};

/// Fewer controls than this cost about as much as the line that would replace them.
const MIN_CONTROLS: usize = 5;

/// A larger block is known by its start, since it tends to unfold around the current page.
const MAX_EXACT_CONTROLS: usize = 24;

/// The outermost banners, sidebars, footers and navigations, each with a name for its controls.
pub(super) fn blocks(page_lines: &PageLines) -> Vec<(usize, u64)> {
    let mut blocks = Vec::new();
    for block in page_lines.frames() {
        let controls = page_lines.items[page_lines.subtree(block)]
            .iter()
            .filter(|item| item.kind == Kind::Control);
        let count = controls.clone().count();
        if count >= MIN_CONTROLS {
            let controls = controls.take(if count > MAX_EXACT_CONTROLS {
                MAX_EXACT_CONTROLS / 2
            } else {
                count
            });
            blocks.push((
                block,
                controls.fold(0, |seed, item| xxh3_64_with_seed(item.name.as_bytes(), seed)),
            ));
        }
    }
    blocks
}

impl PageLines<'_> {
    /// The outermost landmarks that surround the content.
    pub(crate) fn frames(&self) -> impl Iterator<Item = usize> {
        let mut resume = 0;
        self.lines().filter(move |&index| {
            let item = &self.items[index];
            let is_frame = index >= resume
                && item.zone != Zone::Urgent
                && matches!(
                    item.node.role(),
                    "banner" | "navigation" | "complementary" | "contentinfo"
                );
            if is_frame {
                resume = item.end;
            }
            is_frame
        })
    }

    /// Folds all of a block but its messages, and fields such as the site's search.
    pub(super) fn fold_navigation(&self, block: usize, folded: &mut [bool]) {
        for index in self.subtree(block).skip(1) {
            let item = &self.items[index];
            folded[index] = !item.is_entry() && !matches!(item.zone, Zone::Urgent | Zone::Main);
        }
    }
}
