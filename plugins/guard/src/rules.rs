//! From the config to the host's network rules.

use pwproxy_sdk::network::{self, Rule, Verdict};
use pwproxy_sdk::{Failure, Result, config_error};

use crate::config::{Config, Mode};

const READS: [&str; 3] = ["GET", "HEAD", "OPTIONS"];

/// With the config's key and index that it came from.
type Sourced = (&'static str, usize, Rule);

/// Says whether there are any. The inner error is why they cannot hold in this session.
pub fn impose(config: &Config) -> Result<Result<bool, String>> {
    let sourced = lists(config)?;
    let soften = |(_, _, rule): &Sourced| match (config.mode, rule.verdict) {
        (Mode::Audit, Verdict::Hold | Verdict::Deny) => {
            Rule { verdict: Verdict::Note, ..rule.clone() }
        }
        _ => rule.clone(),
    };
    let lists: Vec<Vec<_>> = sourced.iter().map(|list| list.iter().map(soften).collect()).collect();
    match network::set_rules(&lists) {
        Ok(()) => Ok(Ok(!lists.is_empty())),
        Err(Failure::Invalid((at, reason))) => {
            let (key, index, _) = sourced.iter().flatten().nth(at as usize).ok_or(&*reason)?;
            Err(config_error(key, *index, &reason))
        }
        Err(other) => Ok(Err(other.reason().into())),
    }
}

fn rule(verdict: Verdict, origin: &str, reason: &str) -> Rule {
    Rule {
        verdict,
        origin: origin.into(),
        methods: Vec::new(),
        path: String::new(),
        reason: reason.into(),
    }
}

fn lists(config: &Config) -> Result<Vec<Vec<Sourced>>> {
    let each = |key, origins: &[String], verdict| {
        let rules = origins.iter().map(|origin| rule(verdict, origin, &format!("it is in {key}")));
        Vec::from_iter(rules.enumerate().map(|(index, rule)| (key, index, rule)))
    };
    let mut lists = vec![each("deny_origins", &config.deny_origins, Verdict::Deny)];
    if let Some(allowed) = &config.allow_origins {
        let others = ("allow_origins", 0, rule(Verdict::Deny, "*", "it is not in allow_origins"));
        lists.push([each("allow_origins", allowed, Verdict::Allow), vec![others]].concat());
    }
    if config.read_only {
        let reads =
            Rule { methods: READS.map(String::from).into(), ..rule(Verdict::Allow, "*", "") };
        lists.push(
            [reads, rule(Verdict::Deny, "*", "read_only is on")]
                .map(|it| ("read_only", 0, it))
                .into(),
        );
    }
    let mut held = Vec::new();
    for (index, written) in config.confirm_requests.iter().enumerate() {
        let rules = holding(written).ok_or_else(|| {
            let reason = format!("{written:?} is not a request. Write a method, an address or both, as in POST /orders/*.");
            config_error("confirm_requests", index, &reason)
        })?;
        held.extend(rules.into_iter().map(|rule| ("confirm_requests", index, rule)));
    }
    lists.push(held);
    lists.retain(|list| !list.is_empty());
    Ok(lists)
}

/// The rules for `[METHODS] [ADDRESS]`, where a `*` may stand for a part of both host and path.
pub fn holding(written: &str) -> Option<Vec<Rule>> {
    let closed_up = written.replace(", ", ",");
    let is_methods = |word: &str| {
        word.split([',', '|']).all(|it| {
            ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "WEBSOCKET"]
                .contains(&&*it.to_uppercase())
        })
    };
    let (methods, address) = match Vec::from_iter(closed_up.split_whitespace())[..] {
        [methods] if is_methods(methods) => (methods, "*"),
        [address] if address.contains(['/', '.', '*', ':']) || address == "localhost" => {
            ("*", address)
        }
        [methods, address] if methods == "*" || is_methods(methods) => (methods, address),
        _ => return None,
    };
    let address = address.replace("**", "*");
    let after_scheme = address.find("://").map_or(0, |at| at + 3);
    let (origin, path) = address
        .split_at(address[after_scheme..].find('/').map_or(address.len(), |at| after_scheme + at));
    let is_bare = !origin.contains(['.', ':']);
    let places = match (origin, path) {
        ("", _) => vec![("*", path.into())],
        (_, "")
            if origin.len() > 1
                && origin.starts_with('*')
                && (origin.ends_with('*') || is_bare)
                && after_scheme == 0 =>
        {
            vec![("*", origin.into()), ("*", format!("*?{origin}"))]
        }
        // Most likely a path without its first slash.
        _ if is_bare && origin != "*" && origin != "localhost" => return None,
        _ if origin.ends_with('*') && !path.is_empty() => vec![(origin, format!("*{path}"))],
        _ => vec![(origin, path.into())],
    };
    let methods: Vec<_> =
        methods.split([',', '|']).filter(|it| *it != "*").map(String::from).collect();
    let reason = format!("It fits {} in confirm_requests.", written.trim());
    let held = |(origin, path)| Rule {
        methods: methods.clone(),
        path,
        ..rule(Verdict::Hold, origin, &reason)
    };
    Some(places.into_iter().map(held).collect())
}
