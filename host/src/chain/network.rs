//! A plugin's rules for what the browser may send, and what they catch.

use serde::{Deserialize, Serialize};
use url::Host;

use crate::text;

const LONGEST_TEXT: usize = 2_000;

/// Stands for `*` while a host is put in its canonical form.
const STAR: &str = "x0star0x";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Allow,
    Note,
    Hold,
    Deny,
}

/// In the form that the side channel's `network/rules.js` matches.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rule {
    verdict: Verdict,
    scheme: Option<&'static str>,
    host: String,
    port: Option<u16>,
    methods: Vec<String>,
    path: String,
    reason: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RequestOutcome {
    Noted,
    Denied,
    Approved,
    Refused,
    Unanswered,
    Unreachable,
}

#[derive(Clone, PartialEq)]
pub struct Incident {
    pub outcome: RequestOutcome,
    pub method: String,
    pub url: String,
    pub reason: String,
}

impl Rule {
    pub fn parse(
        verdict: Verdict,
        origin: &str,
        methods: &[String],
        path: &str,
        reason: &str,
    ) -> Result<Self, String> {
        let refusal = |what: &str, given: &str, why: &str| {
            format!("{:?} is not {what}: {why}.", text::clip(given, 100))
        };
        if [origin, path].iter().any(|text| text.len() > LONGEST_TEXT) || methods.len() > 20 {
            return Err(format!(
                "A rule has at most 20 methods, and texts of {LONGEST_TEXT} bytes."
            ));
        }
        let (scheme, host, port) =
            parse_origin(origin).map_err(|why| refusal("an origin", origin, why))?;
        let is_method = |it: &&String| {
            (1..30).contains(&it.len()) && it.bytes().all(|byte| byte.is_ascii_alphabetic())
        };
        if let Some(method) = methods.iter().find(|it| !is_method(it)) {
            return Err(refusal("a method", method, "write one such as POST or DELETE"));
        }
        if !(path.is_empty() || path.starts_with(['/', '*'])) || path.contains(['#', '[', '{']) {
            return Err(refusal("a path", path, "start with /, and use * as the only wildcard"));
        }
        Ok(Self {
            verdict,
            scheme,
            host,
            port,
            methods: methods.iter().map(|method| method.to_uppercase()).collect(),
            path: if matches!(path, "*" | "/*") { String::new() } else { path.into() },
            reason: text::clip(reason, 200).into(),
        })
    }
}

fn parse_origin(origin: &str) -> Result<(Option<&'static str>, String, Option<u16>), &'static str> {
    let origin = origin.trim().to_lowercase();
    let (scheme, usual_port, rest) = match origin.split_once("://") {
        Some(("http" | "ws", rest)) => (Some("http"), Some(80), rest),
        Some(("https" | "wss", rest)) => (Some("https"), Some(443), rest),
        Some(("*", rest)) => (None, None, rest),
        Some(_) => return Err("its scheme must be http or https"),
        None => (None, None, &*origin),
    };
    let rest = rest.strip_suffix("/*").or(rest.strip_suffix('/')).unwrap_or(rest);
    if rest.contains(['/', '?', '#', '@']) {
        return Err("leave out the path, as in https://example.org");
    }
    let (host, port) = match rest.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
        Some((host, "*")) => (host, None),
        Some((host, port)) => {
            (host, Some(port.parse().map_err(|_| "its port must be * or a number up to 65535")?))
        }
        None => (rest, usual_port),
    };
    Ok((
        scheme,
        canonical(host.trim_end_matches('.'))
            .ok_or("write a host such as example.org, *.example.org or localhost:3000")?,
        port,
    ))
}

/// As a browser writes it: in ASCII, and an address in its usual notation.
fn canonical(host: &str) -> Option<String> {
    let is_plain = |text: &str| {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.*".contains(&byte))
    };
    if host.contains('*') && is_plain(host) && !host.starts_with('.') {
        return Some(host.into());
    }
    match Host::parse(&host.replace('*', STAR)).ok()? {
        Host::Domain(name) => {
            (is_plain(&name) && !name.starts_with('.')).then(|| name.replace(STAR, "*"))
        }
        address => Some(address.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn origins_are_read_as_people_write_them() {
        for (written, scheme, host, port) in [
            ("*", None, "*", None),
            (" Example.ORG. ", None, "example.org", None),
            ("https://*.example.org/", Some("https"), "*.example.org", Some(443)),
            ("http://localhost:*", Some("http"), "localhost", None),
            ("localhost:3000", None, "localhost", Some(3000)),
            ("*.bücher.test", None, "*.xn--bcher-kva.test", None),
            ("ws://[0:0::1]:81", Some("http"), "[::1]", Some(81)),
            ("[::1]", None, "[::1]", None),
            ("10.0.*.1", None, "10.0.*.1", None),
        ] {
            assert_eq!(parse_origin(written), Ok((scheme, host.into(), port)), "{written}");
        }
    }

    #[test]
    fn what_would_never_match_is_refused() {
        for written in [
            "",
            "https://",
            "ftp://a.test",
            "a.test/admin",
            "a b",
            "a.test:99999",
            "a.test,b.test",
            ".a.test",
            "{a,b}.test",
            "https:/a.test",
        ] {
            assert!(parse_origin(written).is_err(), "{written}");
        }
    }
}
