//! Tells what an agent meant by a URL, which often comes without a scheme.

use crate::web_url::WebUrl;

/// Endings that make `name.ending` a file and not a host.
const FILE_ENDINGS: [&str; 18] = [
    "html", "htm", "xhtml", "php", "asp", "aspx", "jsp", "cgi", "json", "xml", "txt", "csv", "pdf",
    "js", "css", "svg", "png", "jpg",
];

/// The hosts that upstream opens with `http` when no scheme is given.
const LOCAL_HOSTS: [&str; 4] = ["localhost", "127.0.0.1", "0.0.0.0", "[::1]"];

pub enum Address {
    /// An `http` or `https` URL, or a host that upstream would make one of.
    Web(WebUrl),
    /// A path, a query or a fragment.
    Relative,
    /// It starts with a word, as in `login`: a path if there is a base, and else a host.
    Word,
    /// Another scheme, or something for upstream to refuse.
    Other,
}

impl Address {
    pub fn of(text: &str) -> Self {
        let web = |url: &str| WebUrl::parse(url).map_or(Self::Other, Self::Web);
        if let Some(rest) = text.strip_prefix("//") {
            return web(&with_scheme(rest));
        }
        let first = text.split(['/', '\\', '?', '#']).next().unwrap_or_default();
        if first.is_empty() || first.starts_with('.') {
            return Self::Relative;
        }
        match first.rsplit_once(':') {
            Some((host, port)) if is_number(port) && !host.contains(':') => web(&with_scheme(text)),
            Some(_) if first.starts_with('[') => web(&with_scheme(text)),
            Some(_) => web(text),
            None if names_host(first) => web(&with_scheme(text)),
            None if first.contains('.') => Self::Relative,
            None => Self::Word,
        }
    }
}

fn names_host(word: &str) -> bool {
    let Some((_, ending)) = word.rsplit_once('.') else { return word == "localhost" };
    if is_number(ending) {
        return word.split('.').count() == 4 && word.split('.').all(is_number);
    }
    !FILE_ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn with_scheme(text: &str) -> String {
    let is_local = LOCAL_HOSTS.iter().any(|host| text.starts_with(host));
    format!("{}://{text}", if is_local { "http" } else { "https" })
}
