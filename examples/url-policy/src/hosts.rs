//! The patterns of `allow` and `deny`.

use serde::Deserialize;
use url::Host;

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub enum Pattern {
    /// `example.org`
    Exactly(String),
    /// `*.example.org`, held as `.example.org`
    Below(String),
}

impl TryFrom<String> for Pattern {
    type Error = String;

    /// A pattern that could never match is refused, since in `deny` it would go unnoticed.
    fn try_from(written: String) -> Result<Self, String> {
        let domain = written.strip_prefix("*.");
        let name = domain.unwrap_or(&written).trim_end_matches('.');
        match Host::parse(name).ok().filter(|_| !name.contains('*') && !name.starts_with('.')) {
            Some(host) if domain.is_some() => Ok(Self::Below(format!(".{host}"))),
            Some(host) => Ok(Self::Exactly(host.to_string())),
            None => Err(format!("{written:?} is not a host like example.org or *.example.org")),
        }
    }
}

impl Pattern {
    pub fn matches(&self, host: &str) -> bool {
        let host = host.trim_end_matches('.');
        match self {
            Self::Exactly(name) => host == name,
            Self::Below(suffix) => host.ends_with(suffix),
        }
    }
}
