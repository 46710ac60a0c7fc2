//! A way to name an element without a ref: `button "Delete" in row "Alice"`.

use std::fmt;

use page_tree::{quote_exactly, split_quoted, unescape};

use crate::selector::is_selector;
use crate::typed_ref;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    /// None for a bare label, which fits any role.
    pub role: Option<String>,
    /// The whole accessible name or, for an element without one, its whole text.
    pub name: Option<String>,
    /// All of these must hold.
    pub within: Vec<Within>,
}

/// Something around the element that has this name, or this as one whole text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Within {
    /// The role of an ancestor. None stands for the element's card or a heading above it.
    pub role: Option<String>,
    pub text: String,
}

impl Description {
    /// Reads a target. There is no description in a ref, a CSS selector or a locator.
    pub fn parse(target: &str) -> Option<Self> {
        let target = target.trim();
        if target.is_empty() || typed_ref(target).is_some() {
            return None;
        }
        let label = || Self { name: Some(target.into()), ..Self::default() };
        Self::parse_formal(target).or_else(|| (!is_selector(target)).then(label))
    }

    fn parse_formal(mut rest: &str) -> Option<Self> {
        let role = take_word(&mut rest);
        let name = take_quoted(&mut rest);
        // States such as `[checked]` may have been copied from a snapshot along with the name.
        while name.is_some() && rest.starts_with('[') {
            rest = rest.split_once(']')?.1.trim_start();
        }
        let mut within = Vec::new();
        while !rest.is_empty() {
            take_word(&mut rest).filter(|word| word == "in")?;
            within.push(Within { role: take_word(&mut rest), text: take_quoted(&mut rest)? });
        }
        (name.is_some() || (role.is_some() && !within.is_empty())).then_some(Self {
            role,
            name,
            within,
        })
    }
}

fn take_word(rest: &mut &str) -> Option<String> {
    let (word, after) = rest.split_once(' ')?;
    word.bytes().all(|byte| byte.is_ascii_lowercase()).then(|| {
        *rest = after.trim_start();
        word.into()
    })
}

fn take_quoted(rest: &mut &str) -> Option<String> {
    let (inside, after) = ['"', '\''].into_iter().find_map(|quote| split_quoted(rest, quote))?;
    *rest = after.trim_start();
    Some(unescape(inside).into())
}

/// One line that is safe for a reply, and that [`Description::parse`] reads back.
impl fmt::Display for Description {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut words: Vec<String> = self.role.iter().cloned().collect();
        words.extend(self.name.as_deref().map(quote_exactly));
        for Within { role, text } in &self.within {
            words.push("in".into());
            words.extend(role.clone());
            words.push(quote_exactly(text));
        }
        out.write_str(&words.join(" "))
    }
}
