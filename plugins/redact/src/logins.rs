//! The `user:password@` of a URL.

use std::ops::Range;

use pwproxy_sdk::secrets::MASK;

use crate::pairs::Pair;
use crate::passwords::{self, Passwords};

/// A name this long, with no password beside it, is a token.
const SHORTEST_TOKEN: usize = 16;

/// Where each `user:password` or `user` stands in a text.
pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").filter_map(|(at, _)| {
        let rest = &text[at + 3..];
        let end = rest.find(|char: char| "/?#".contains(char) || char.is_whitespace());
        Some(at + 3..at + 3 + rest[..end.unwrap_or(rest.len())].rfind('@')?)
    })
}

/// The browser repeats a URL's login in errors, links, the console and the list of tabs.
pub fn learn(text: &str, passwords: &Passwords) {
    for login in find(text).map(|span| &text[span]) {
        match login.split_once(':') {
            Some((_, "" | MASK)) => {}
            Some((_, password)) => {
                // With the user's name, even a common one is distinctive.
                if !passwords.conceal_now(password) {
                    passwords::conceal(&if login.len() < 6 {
                        format!("{login}@")
                    } else {
                        login.into()
                    });
                }
                passwords.conceal_now(&url_parts::decode(password));
            }
            None if login.len() >= SHORTEST_TOKEN && login.contains(char::is_numeric) => {
                passwords.conceal_now(login);
            }
            None => {}
        }
    }
}

/// Leaves out the user's name.
pub fn passwords_in(text: &str) -> impl Iterator<Item = Pair> {
    find(text).filter_map(|login| {
        let value = login.start + text[login.clone()].find(':')? + 1..login.end;
        (!value.is_empty()).then_some(Pair { start: login.start, value })
    })
}
