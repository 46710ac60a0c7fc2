//! `http` and `https` URLs, as far as joining them and comparing origins needs.
//!
//! Escaping is left to the browser. A full URL library would bring Unicode tables that are several
//! times the size of this component.

pub struct WebUrl {
    scheme: String,
    /// Credentials, host and port, as written.
    authority: String,
    /// Path, query and fragment.
    rest: String,
}

impl WebUrl {
    pub fn parse(text: &str) -> Option<Self> {
        let (scheme, after) = text.split_once("://")?;
        let scheme = scheme.to_ascii_lowercase();
        // A browser reads a backslash as a slash.
        let (authority, rest) = split_before(after, &['/', '\\', '?', '#']);
        let is_valid = matches!(scheme.as_str(), "http" | "https")
            && !authority.is_empty()
            && !authority.contains(char::is_whitespace);
        is_valid.then(|| Self { scheme, authority: authority.into(), rest: rest.into() })
    }

    /// Scheme, host and port, in a form that can be compared.
    pub fn origin(&self) -> String {
        let host = self.authority.rsplit('@').next().unwrap_or_default().to_lowercase();
        let default_port = if self.scheme == "https" { ":443" } else { ":80" };
        format!("{}://{}", self.scheme, host.strip_suffix(default_port).unwrap_or(&host))
    }

    pub fn scheme(&self) -> &str {
        &self.scheme
    }

    pub fn is_bare_origin(&self) -> bool {
        matches!(self.rest.as_str(), "" | "/")
    }

    /// The same path, query and fragment on the origin of `base`.
    pub fn moved_to(&self, base: &Self) -> String {
        base.with_rest(&self.rest)
    }

    /// Resolves a relative URL as a link on this page would be.
    pub fn join(&self, relative: &str) -> String {
        let (own_path, _) = split_before(&self.rest, &['?', '#']);
        let (path, tail) = split_before(relative, &['?', '#']);
        let rest = match relative.chars().next() {
            None | Some('#') => format!("{}{tail}", split_before(&self.rest, &['#']).0),
            Some('?') => format!("{own_path}{tail}"),
            Some('/' | '\\') => without_dots(&path[1..]) + tail,
            Some(_) => {
                let folder = own_path.rfind('/').map_or("", |end| &own_path[1..end + 1]);
                without_dots(&format!("{folder}{path}")) + tail
            }
        };
        self.with_rest(&rest)
    }

    fn with_rest(&self, rest: &str) -> String {
        let slash = if rest.starts_with('/') { "" } else { "/" };
        format!("{}://{}{slash}{rest}", self.scheme, self.authority)
    }
}

fn split_before<'a>(text: &'a str, marks: &[char]) -> (&'a str, &'a str) {
    text.split_at(text.find(marks).unwrap_or(text.len()))
}

/// A path from the root with `.` and `..` applied, so that a policy further in sees where it leads.
fn without_dots(path_after_root: &str) -> String {
    let mut kept = Vec::new();
    let mut segments = path_after_root.split(['/', '\\']).peekable();
    while let Some(segment) = segments.next() {
        if segment == ".." {
            kept.pop();
        }
        if !matches!(segment, "." | "..") {
            kept.push(segment);
        } else if segments.peek().is_none() {
            kept.push("");
        }
    }
    format!("/{}", kept.join("/"))
}
