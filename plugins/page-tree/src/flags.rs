//! The attributes that are asked for of most nodes, read once as bits.

pub(crate) type Flags = u16;

/// It has a pointer cursor, a listener or a handle to drag by.
pub(crate) const OPERATED: Flags = 1;
/// It listens for the pointer, but more likely for the sake of what is in it, or only to show a tip.
pub(crate) const LISTENS: Flags = 1 << 1;
/// It scrolls, takes drops, or holds more than it shows.
pub(crate) const PLACE: Flags = 1 << 2;
pub(crate) const UNSEEN: Flags = 1 << 3;
pub(crate) const STRUCK: Flags = 1 << 4;
/// It shares a line with a neighbour. The next two say that no space is between them.
pub(crate) const INLINE: Flags = 1 << 5;
pub(crate) const TIGHT_START: Flags = 1 << 6;
pub(crate) const TIGHT_END: Flags = 1 << 7;
pub(crate) const GUESSED: Flags = 1 << 8;

pub(crate) fn of(attributes: &str) -> Flags {
    // Most lines have a ref and no more.
    if attributes.len() <= " [ref=e1234567]".len() && attributes.starts_with(" [ref=") {
        return 0;
    }
    let flag = |word: &str| match word {
        "[cursor=pointer]" | "[clickable]" | "[draggable]" => OPERATED,
        "[listens]" => LISTENS,
        "[scrollable]" | "[dropzone]" => PLACE,
        "[unseen]" => UNSEEN,
        "[struck]" => STRUCK,
        "[inline]" => INLINE,
        "[tight=start]" => TIGHT_START,
        "[tight=end]" => TIGHT_END,
        "[tight=both]" => TIGHT_START | TIGHT_END,
        "[guessed]" => GUESSED,
        _ if word.starts_with("[total=") || word.starts_with("[cut=") => PLACE,
        _ => 0,
    };
    attributes.split(' ').map(flag).fold(0, |all, one| all | one)
}
