//! The part of a long text that has changed.

/// A text of which less than this is the same is shown whole.
const LEAST_IN_COMMON: usize = 120;
const CONTEXT_BYTES: usize = 40;

/// What stands in each for the part that differs, with a few words around it. The first is missing
/// if nothing was taken away.
pub(super) fn of(old: &str, new: &str) -> Option<(Option<String>, String)> {
    let head = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    let head = new.floor_char_boundary(head);
    let (old_rest, new_rest) = (&old[head..], &new[head..]);
    let pairs = old_rest.chars().rev().zip(new_rest.chars().rev());
    let tail: usize = pairs.take_while(|(old, new)| old == new).map(|(it, _)| it.len_utf8()).sum();
    if head + tail < LEAST_IN_COMMON {
        return None;
    }
    let excerpt = |text: &str| {
        let start = text.floor_char_boundary(head.saturating_sub(CONTEXT_BYTES));
        let start =
            text[start..head].find(' ').filter(|_| start > 0).map_or(start, |at| start + at + 1);
        let changed_end = text.len() - tail;
        let end = text.ceil_char_boundary(changed_end + CONTEXT_BYTES);
        let end = text[changed_end..end]
            .rfind(' ')
            .filter(|_| end < text.len())
            .map_or(end, |at| changed_end + at);
        let mark = |is_cut: bool| if is_cut { "…" } else { "" };
        format!("{}{}{}", mark(start > 0), &text[start..end], mark(end < text.len()))
    };
    Some(((head + tail < old.len()).then(|| excerpt(old)), excerpt(new)))
}
