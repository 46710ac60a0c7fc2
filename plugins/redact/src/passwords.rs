//! The passwords that this session has met, and the names under which forms send them.

use std::collections::BTreeSet;

use pwproxy_sdk::kv::{self, Scope};
use pwproxy_sdk::{log, secrets};

use crate::page_text::PageText;
use crate::structure;

const NAMES_KEY: &str = "password-names@1";

/// A page can make any number of password fields.
const MAX_REMEMBERED: usize = 500;

/// A shorter beginning of a password that has only letters may well be a word.
const SHORTEST_PLAIN_BEGINNING: usize = 12;
const MOST_BEGINNINGS: usize = 64;

/// Passwords that are also words one may find on any page.
const COMMON: &[&str] = &[
    "administrator",
    "anonymous",
    "changeme",
    "customer",
    "database",
    "developer",
    "operator",
    "password",
    "postgres",
    "security",
    "superuser",
    "username",
];

#[derive(Default)]
pub struct Passwords {
    /// Only ever in memory: the host would not mask a short one in the store.
    values: BTreeSet<String>,
    /// Read from the store at first use.
    names: Option<BTreeSet<String>>,
    /// Distinctive ones that have yet to be compared with the page's text.
    undecided: Vec<String>,
    /// The page as it was last seen.
    page: PageText,
    /// Whether no action has run since then.
    pub knows_page: bool,
    /// Whether a password may have been entered since then, which the page may repeat.
    pub expects_echo: bool,
}

impl Passwords {
    pub fn add(&mut self, value: &str) {
        if value.is_empty() || self.values.contains(value) {
            return;
        }
        // A snapshot shows a value with its white space collapsed.
        for form in [value.into(), value.split_whitespace().collect::<Vec<_>>().join(" ")] {
            if self.values.len() >= MAX_REMEMBERED {
                self.values.pop_first();
            }
            if !self.values.contains(&form) && is_distinctive(&form) {
                self.undecided.push(form.clone());
            }
            self.values.insert(form);
        }
    }

    /// Typed key by key, a password may be sent or shown at each length.
    pub fn add_beginnings(&mut self, value: &str) {
        let ends = value.char_indices().map(|(at, _)| at).take(MOST_BEGINNINGS);
        let is_no_word = |beginning: &&str| {
            let word = beginning.trim_end_matches(|char: char| !char.is_alphanumeric());
            beginning.len() >= SHORTEST_PLAIN_BEGINNING
                || word.contains(|char: char| !char.is_alphabetic() && char != ' ')
        };
        let beginnings = ends.map(|end| &value[..end]).filter(is_no_word);
        self.undecided.extend(beginnings.filter(|it| is_distinctive(it)).map(String::from));
    }

    /// Whether it matters what the page says, should this be typed as a password.
    pub fn is_to_be_decided(&self, value: &str) -> bool {
        !self.holds(value) && is_distinctive(value)
    }

    /// Has the host mask each new password everywhere, unless the page's text had it anyway.
    pub fn decide(&mut self) {
        for value in std::mem::take(&mut self.undecided) {
            self.conceal_now(&value);
        }
    }

    /// Returns whether the value is masked everywhere.
    pub fn conceal_now(&self, value: &str) -> bool {
        is_distinctive(value) && !self.page.shows(value) && conceal(value)
    }

    pub fn see(&mut self, page: PageText) {
        if std::mem::take(&mut self.expects_echo) {
            self.decide();
        }
        let earlier = std::mem::replace(&mut self.page, page);
        self.undecided.retain(|value| !earlier.shows(value));
        self.knows_page = true;
        self.decide();
    }

    pub fn holds(&self, value: &str) -> bool {
        self.values.contains(value)
    }

    pub fn any_seen(&mut self) -> bool {
        !self.values.is_empty() || !self.names().is_empty()
    }

    pub fn add_name(&mut self, name: &str) {
        let names = self.names();
        if (1..100).contains(&name.len())
            && names.len() < MAX_REMEMBERED
            && names.insert(name.into())
        {
            // While the store is off, the names last as long as this instance.
            _ = kv::save(Scope::Session, NAMES_KEY, names);
        }
    }

    /// Whether a parameter of this name holds a password.
    pub fn is_name(&mut self, name: &str) -> bool {
        let lower = name.to_ascii_lowercase();
        let word = lower.trim_end_matches(|char: char| !char.is_ascii_alphabetic());
        let last = word.rsplit(|char: char| !char.is_ascii_alphabetic()).next().unwrap_or_default();
        ["password", "passwd", "passphrase", "passcode"].iter().any(|end| word.ends_with(end))
            || word.starts_with("password") && word.contains("confirm")
            || matches!(last, "pass" | "pwd")
            || self.names().contains(name)
    }

    fn names(&mut self) -> &mut BTreeSet<String> {
        let stored = || kv::load(Scope::Session, NAMES_KEY).ok().flatten().unwrap_or_default();
        self.names.get_or_insert_with(stored)
    }
}

/// A page can fill a field with more than the host will hold. That must not make the page unusable.
pub fn conceal(value: &str) -> bool {
    let warn =
        |reason: &String| log::warn(format!("a password is masked only in its field: {reason}"));
    !structure::could_mask(value) && secrets::conceal(value).inspect_err(warn).is_ok()
}

/// Whether a value is unlikely to stand in a page for any other reason, so can be masked everywhere.
fn is_distinctive(value: &str) -> bool {
    let length = value.chars().count();
    let is_mixed = value.contains(char::is_alphabetic) && !value.chars().all(char::is_alphabetic);
    length >= if is_mixed { 6 } else { 8 }
        && value.chars().collect::<BTreeSet<_>>().len() >= 4
        && !COMMON.iter().any(|word| word.eq_ignore_ascii_case(value))
        && !secrets::MASK.contains(value)
}
