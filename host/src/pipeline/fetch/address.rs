//! The address of a remote plugin.

use anyhow::{Context, Result, bail};
use url::Url;

use crate::web::is_loopback;

/// How the names of query parameters that carry a credential end.
const CREDENTIAL_ENDINGS: [&str; 9] =
    ["token", "key", "secret", "password", "signature", "sig", "credential", "auth", "jwt"];

pub fn parse(source: &str) -> Result<Url> {
    let url = Url::parse(source).context("it is not a valid address")?;
    match url.scheme() {
        "https" | "oci" => Ok(url),
        "http" if is_loopback(&url) => Ok(url),
        "http" => bail!("plain http is only for this machine; use https://"),
        other => bail!("{other}:// is not supported; use a file, https:// or oci://"),
    }
}

/// A source as it may be shown or committed. One that holds no credentials stays as it was written.
pub fn without_credentials(source: &str) -> String {
    let Some((scheme, rest)) = source.split_once("://") else { return source.into() };
    // A password with a bare `/` or `#` in it makes the address invalid, and is still a password.
    let authority_end =
        rest.find(['/', '?', '#']).filter(|_| Url::parse(source).is_ok()).unwrap_or(rest.len());
    let rest = rest[..authority_end].rfind('@').map_or(rest, |at| &rest[at + 1..]);
    let Some((path, query)) = rest.split_once('?') else { return format!("{scheme}://{rest}") };
    let is_harmless = |parameter: &&str| {
        let name = parameter.split('=').next().unwrap_or_default().to_lowercase();
        !CREDENTIAL_ENDINGS.iter().any(|ending| name.ends_with(ending))
    };
    match query.split('&').filter(is_harmless).collect::<Vec<_>>().join("&") {
        query if query.is_empty() => format!("{scheme}://{path}"),
        query => format!("{scheme}://{path}?{query}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_credentials_are_left_out() {
        for (source, public) in [
            ("https://me:p@ss@example.org/a.wasm", "https://example.org/a.wasm"),
            ("https://me:p/ss@example.org/a.wasm", "https://example.org/a.wasm"),
            ("https://example.org/a?raw=1&private_token=x", "https://example.org/a?raw=1"),
            ("https://example.org/a?X-Amz-Signature=x", "https://example.org/a"),
            ("oci://me:x@example.org/a@sha256:00", "oci://example.org/a@sha256:00"),
            ("https://example.org/@scope/a.wasm", "https://example.org/@scope/a.wasm"),
            ("plugins/a@1.wasm", "plugins/a@1.wasm"),
        ] {
            assert_eq!(without_credentials(source), public);
        }
    }

    #[test]
    fn plain_http_is_only_for_loopback() {
        for host in ["localhost:1", "127.0.0.1", "[::1]:1"] {
            assert!(parse(&format!("http://{host}/a")).is_ok());
            assert!(is_loopback(&parse(&format!("oci://{host}/a")).unwrap()));
        }
        for host in ["example.org", "localhost.example.org", "localhost@example.org"] {
            assert!(parse(&format!("http://{host}/a")).is_err());
        }
        assert!(parse("ftp://localhost/a").is_err());
    }
}
