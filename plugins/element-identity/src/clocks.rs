//! Text that changes merely because time passes.
//!
//! The list is short on purpose. `10:30`, `30 min` and plain numbers tell rows apart as often as
//! they tick, so they are left alone.

use std::borrow::Cow;

const CLOCK: char = '\u{0}';

const MOMENTS: [&str; 6] = [
    "just now",
    "a few seconds ago",
    "a second ago",
    "less than a minute ago",
    "about a minute ago",
    "a minute ago",
];

/// The text with one mark in place of each `12:00:01`, `12s` and `3 minutes ago`.
pub fn without_clocks(text: &str) -> Cow<'_, str> {
    if MOMENTS.iter().any(|moment| moment.eq_ignore_ascii_case(text)) {
        return CLOCK.to_string().into();
    }
    let bytes = text.as_bytes();
    let mut steady = String::new();
    let (mut copied, mut at) = (0, 0);
    while at < bytes.len() {
        if !bytes[at].is_ascii_digit() {
            at += 1;
            continue;
        }
        let starts_word = at == 0 || !bytes[at - 1].is_ascii_alphabetic();
        let rest = &text[at..];
        match time_of_day(rest).or_else(|| elapsed(rest).filter(|_| starts_word)) {
            Some(size) => {
                steady.push_str(&text[copied..at]);
                steady.push(CLOCK);
                at += size;
                copied = at;
            }
            None => at += digits(rest),
        }
    }
    if copied == 0 { text.into() } else { (steady + &text[copied..]).into() }
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn fraction(text: &str) -> usize {
    text.strip_prefix('.').map(digits).filter(|&size| size > 0).map_or(0, |size| size + 1)
}

/// The length of a leading `9:05:07` or `09:05:07.250`.
fn time_of_day(text: &str) -> Option<usize> {
    let mut at = Some(digits(text)).filter(|&size| size <= 2)?;
    for _ in 0..2 {
        at += 1 + Some(digits(text[at..].strip_prefix(':')?)).filter(|&size| size == 2)?;
    }
    Some(at + fraction(&text[at..]))
}

/// The length of a leading `12s`, `1.5 seconds` or `3 min ago`.
fn elapsed(text: &str) -> Option<usize> {
    let mut at = Some(digits(text)).filter(|&size| size <= 3)?;
    at += fraction(&text[at..]);
    at += usize::from(text[at..].starts_with(' '));
    let unit = text[at..].split(|char: char| !char.is_alphanumeric()).next()?;
    at += unit.len();
    let ago = if text[at..].starts_with(" ago") { " ago".len() } else { 0 };
    match unit {
        "s" | "sec" | "secs" | "second" | "seconds" => Some(at + ago),
        "m" | "min" | "mins" | "minute" | "minutes" if ago > 0 => Some(at + ago),
        _ => None,
    }
}
