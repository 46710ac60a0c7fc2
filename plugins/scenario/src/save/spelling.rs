//! Finds a value in a step's text, however that kind of text spells it.

use crate::address;
use crate::scenario::{Form, template};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Typed text, or part of a description.
    Words,
    /// An expected text, in which case does not count.
    AnyCase,
    Url,
    Selector,
}

pub struct Sought<'a> {
    value: &'a str,
    slug: String,
}

impl<'a> Sought<'a> {
    pub fn new(value: &'a str) -> Self {
        Self { value, slug: Form::Slug.of(value) }
    }

    /// The template with `reference` wherever the value, or a form of it, stands as a whole word.
    pub fn replace(
        &self,
        text: &str,
        kind: Kind,
        reference: &mut dyn FnMut(Option<Form>) -> String,
    ) -> String {
        let mut before = String::new();
        template::map_text(text, |piece| {
            let (mut replaced, mut done, mut at) = (String::new(), 0, 0);
            while let Some(char) = piece[at..].chars().next() {
                let starts_word = at == 0 || !continues_word(&piece[..at], kind);
                let found = starts_word.then(|| self.find(&before, &piece[at..], kind)).flatten();
                let escape = escaped_byte(&piece[at..]).filter(|_| kind == Kind::Url).map(|_| 3);
                let length = found.map(|it| it.0).or(escape).unwrap_or(char.len_utf8());
                if let Some((_, form)) = found {
                    replaced += &(template::literal(&piece[done..at]) + &reference(form));
                    done = at + length;
                }
                before += &piece[at..at + length];
                at += length;
            }
            replaced + &template::literal(&piece[done..])
        })
    }

    pub fn is_in(&self, text: &str, kind: Kind) -> bool {
        let mut is_found = false;
        self.replace(text, kind, &mut |_| {
            is_found = true;
            String::new()
        });
        is_found
    }

    /// Whether the text has the value in any spelling, even inside a longer word.
    pub fn is_suspected_in(&self, text: &str) -> bool {
        let letters = |text: &str| Form::Slug.of(&url_parts::decode(text)).replace(['-', '_'], "");
        let wanted = letters(self.value);
        // A shorter one is inside too many words.
        if wanted.len() < 5 {
            return self.is_in(text, Kind::AnyCase);
        }
        template::pieces(text).iter().any(|piece| match piece {
            template::Piece::Text(text) => letters(text).contains(&wanted),
            _ => false,
        })
    }

    /// The length and the form of the value, if `rest` starts with it.
    fn find(&self, before: &str, rest: &str, kind: Kind) -> Option<(usize, Option<Form>)> {
        let spellings = [(self.value, None), (&self.slug, Some(Form::Slug))];
        spellings.into_iter().filter(|it| !it.0.is_empty()).find_map(|(spelling, form)| {
            let length = match kind {
                Kind::Url => length_in_url(rest, spelling)?,
                Kind::AnyCase => (rest.get(..spelling.len()))
                    .filter(|start| start.to_lowercase() == spelling.to_lowercase())?
                    .len(),
                _ => rest.starts_with(spelling).then_some(spelling.len())?,
            };
            let (found, after) = rest.split_at_checked(length)?;
            let may_stand = match kind {
                Kind::Url => !is_in_origin(before, after) && !after.starts_with('='),
                Kind::Selector => is_data_of_selector(before) && !found.contains(['"', '\'', '\\']),
                _ => true,
            };
            // A browser escapes a path by itself, and a slash of the value must stay one there.
            let is_escaped = || before.contains('?') || (found != spelling && !found.contains('/'));
            let url_form = || (kind == Kind::Url && is_escaped()).then_some(Form::Url);
            (may_stand && !after.starts_with(is_of_word)).then(|| (length, form.or_else(url_form)))
        })
    }
}

/// Chinese and Japanese have no spaces, so there a word may end anywhere.
fn is_of_word(char: char) -> bool {
    char.is_alphanumeric() && !('\u{3040}'..='\u{9fff}').contains(&char)
}

fn continues_word(before: &str, kind: Kind) -> bool {
    let last_three = before.get(before.len().saturating_sub(3)..);
    match last_three.and_then(escaped_byte).filter(|_| kind == Kind::Url) {
        Some(byte) => !byte.is_ascii() || byte.is_ascii_alphanumeric(),
        None => before.ends_with(is_of_word),
    }
}

/// The byte of a `%2F` at the start.
fn escaped_byte(text: &str) -> Option<u8> {
    let digits = text.strip_prefix('%')?.get(..2)?;
    u8::from_str_radix(digits, 16).ok()
}

/// Browsers and sites differ in what they escape, so each byte may be escaped or not.
fn length_in_url(url: &str, value: &str) -> Option<usize> {
    value.bytes().try_fold(0, |at, byte| match *url.as_bytes().get(at)? {
        _ if url.get(at..).and_then(escaped_byte) == Some(byte) => Some(at + 3),
        seen => (seen == byte || (seen, byte) == (b'+', b' ')).then_some(at + 1),
    })
}

fn is_in_origin(before: &str, after: &str) -> bool {
    after.starts_with("://") || (!before.is_empty() && address::split_origin(before).1.is_empty())
}

/// Whether what follows is a quoted text, an id or a class, and not the selector's own grammar.
fn is_data_of_selector(before: &str) -> bool {
    let is_quoted = ['"', '\''].iter().any(|quote| before.matches(*quote).count() % 2 == 1);
    let ahead_of_name = before.trim_end_matches(|it: char| is_of_word(it) || "-_".contains(it));
    let is_named = ahead_of_name.ends_with(['#', '.']) && !before.contains('(');
    is_quoted || is_named || before.starts_with("text=")
}
