//! `http` and `https` URLs, read as a browser would. Escaping is left to the browser.

use url_parts::{Url, without_query};

/// Its path is at least `/`.
pub struct WebUrl(String);

impl WebUrl {
    pub fn parse(text: &str) -> Option<Self> {
        let text = with_slashes(text);
        let url = Url::split(&text);
        if !url.is_web() || url.origin.contains(char::is_whitespace) {
            return None;
        }
        let (scheme, authority) = url.origin.split_at(url.scheme.len());
        let path = if url.path.is_empty() { "/" } else { url.path };
        Some(Self(
            [&scheme.to_ascii_lowercase(), authority, path, url.query, url.fragment].concat(),
        ))
    }

    /// Scheme, host and port, in a form that can be compared.
    pub fn origin(&self) -> String {
        let host = Url::split(&self.0).host().to_lowercase();
        let default_port = if self.scheme() == "https" { ":443" } else { ":80" };
        format!("{}://{}", self.scheme(), host.strip_suffix(default_port).unwrap_or(&host))
    }

    pub fn scheme(&self) -> &str {
        Url::split(&self.0).scheme
    }

    pub fn is_bare_origin(&self) -> bool {
        self.after_origin() == "/"
    }

    /// The same path, query and fragment on the origin of `base`.
    pub fn moved_to(&self, base: &Self) -> String {
        [Url::split(&base.0).origin, self.after_origin()].concat()
    }

    /// `.` and `..` are applied, so that a policy further in sees where the URL leads.
    pub fn join(&self, relative: &str) -> String {
        url_parts::join(&self.0, &with_slashes(relative))
    }

    fn after_origin(&self) -> &str {
        &self.0[Url::split(&self.0).origin.len()..]
    }
}

/// Before the query, a browser reads a backslash as a slash.
fn with_slashes(url: &str) -> String {
    let start = without_query(url);
    start.replace('\\', "/") + &url[start.len()..]
}
