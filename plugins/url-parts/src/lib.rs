//! Takes URLs apart and joins them, for every plugin that does.
//!
//! Nothing is refused, escaped or normalised, since a URL here may hold a `*`, a `{{parameter}}` or a
//! mask. `oxiri` can do that. `url` cannot, and would add its Unicode tables to each component.
//! No access is decided with this: the host parses the requests that network rules judge.
//!
//! ```
//! let url = url_parts::Url::split("https://ann@shop.test:8443/cart?item=7#top");
//! assert_eq!((url.origin, url.path), ("https://ann@shop.test:8443", "/cart"));
//! assert_eq!((url.query, url.fragment), ("?item=7", "#top"));
//! assert_eq!(url.host(), "shop.test:8443");
//! ```

use oxiri::IriRef;

#[cfg(test)]
mod tests;

/// The parts of a URL as they were written. Together they are the whole text, and any may be empty.
#[derive(Clone, Copy)]
pub struct Url<'a> {
    /// `scheme://login@host:port`. It is empty unless the text starts with a scheme and `//`.
    pub origin: &'a str,
    /// Without an origin, all that comes before the query, as in `about:blank`.
    pub path: &'a str,
    /// With its `?`.
    pub query: &'a str,
    /// With its `#`.
    pub fragment: &'a str,
    /// Of the origin, so it is empty without one.
    pub scheme: &'a str,
    authority: &'a str,
}

impl<'a> Url<'a> {
    pub fn split(text: &'a str) -> Self {
        let iri = IriRef::parse_unchecked(text);
        let last = |text: &'a str, part: Option<&str>| {
            text.split_at(text.len() - part.map_or(0, |it| it.len() + 1))
        };
        let (rest, fragment) = last(text, iri.fragment());
        let (rest, query) = last(rest, iri.query());
        let (origin, scheme, authority) = match (iri.scheme(), iri.authority()) {
            (Some(scheme), Some(authority)) if !scheme.is_empty() => {
                let origin = &rest[..rest.len() - iri.path().len()];
                (origin, &origin[..scheme.len()], &origin[origin.len() - authority.len()..])
            }
            _ => ("", "", ""),
        };
        Self { origin, path: &rest[origin.len()..], query, fragment, scheme, authority }
    }

    /// With the port, and without the login.
    pub fn host(&self) -> &'a str {
        self.authority.rsplit_once('@').map_or(self.authority, |(_, host)| host)
    }

    /// The `user` or `user:password` before the host.
    pub fn login(&self) -> Option<&'a str> {
        Some(self.authority.rsplit_once('@')?.0)
    }

    /// Whether it is an `http` or `https` URL.
    pub fn is_web(&self) -> bool {
        let is_scheme = |it| self.scheme.eq_ignore_ascii_case(it);
        (is_scheme("http") || is_scheme("https")) && !self.authority.is_empty()
    }
}

/// A URL up to the end of its path.
pub fn without_query(url: &str) -> &str {
    let Url { origin, path, .. } = Url::split(url);
    &url[..origin.len() + path.len()]
}

/// A URL from its path on if it has the origin of `page`, and else all of it.
pub fn shortened<'a>(url: &'a str, page: &str) -> &'a str {
    url.strip_prefix(Url::split(page).origin).filter(|rest| rest.starts_with('/')).unwrap_or(url)
}

/// Undoes percent-encoding. A `%` that starts no escape stays.
pub fn decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into()
}

/// Resolves a path, a query or a fragment as a link on `base` would be. The origin stays that of `base`.
pub fn join(base: &str, relative: &str) -> String {
    // After a dot segment, nothing can be taken for a scheme or a host.
    let dot = match relative.chars().next() {
        None | Some('?' | '#') => "",
        Some('/') => "/.",
        Some(_) => "./",
    };
    let relative = [dot, relative].concat();
    let relative = IriRef::parse_unchecked(&*relative);
    IriRef::parse_unchecked(base).resolve_unchecked(&relative).into_inner()
}
