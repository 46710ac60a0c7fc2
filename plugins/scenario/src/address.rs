//! URLs in scenarios: relative to a base, and compared by pattern.

use url_parts::{Url, decode, without_query};

/// `scheme://host:port`, and the rest. The first is empty if the URL has no host, or a scheme such as
/// `chrome-error`: the pattern `/` must not fit the browser's error page.
pub fn split_origin(url: &str) -> (&str, &str) {
    let Url { origin, scheme, .. } = Url::split(url);
    let is_plain = scheme.chars().all(|char| char.is_ascii_alphabetic());
    url.split_at(if is_plain { origin.len() } else { 0 })
}

pub fn is_web(url: &str) -> bool {
    Url::split(url).is_web()
}

/// A base URL without its last slash, or why it cannot be one.
pub fn base(url: &str) -> Result<&str, String> {
    let url = url.trim();
    if !is_web(url) || url.contains(['?', '#']) || url.contains(char::is_whitespace) {
        return Err("the base URL must be like http://localhost:3000 or https://example.com/app, \
                    with no query or fragment."
            .into());
    }
    Ok(url.trim_end_matches('/'))
}

/// The URL from its path on, if it lies under `base`.
pub fn relative(url: &str, base: &str) -> Option<String> {
    let base = base.trim_end_matches('/');
    let (start, rest) = url.split_at_checked(base.len())?;
    let is_under = start.eq_ignore_ascii_case(base)
        && (rest.is_empty() || rest.starts_with(['/', '?', '#']))
        && !rest.starts_with("//");
    is_under.then(|| format!("/{}", rest.trim_start_matches('/')))
}

/// Puts a path under `base`, whose own path is kept. Any other URL stays as it is.
pub fn resolve(url: &str, base: &str) -> String {
    if url.starts_with('/') && !url.starts_with("//") { format!("{base}{url}") } else { url.into() }
}

/// A pattern for the page that a step led to: its path and route, with `*` for what looks like an id.
pub fn pattern_for(url: &str, base: Option<&str>) -> Option<String> {
    if !is_web(url) {
        return None;
    }
    let local = base.and_then(|base| relative(url, base));
    let (path, _, fragment) = sections(local.as_deref().unwrap_or(split_origin(url).1));
    let is_route = fragment.starts_with("#/") || fragment.starts_with("#!");
    let route = fragment.split('?').next().filter(|_| is_route).unwrap_or_default();
    let general = |text: &str| {
        let segments = text.split('/').map(|segment| if is_id(segment) { "*" } else { segment });
        segments.collect::<Vec<_>>().join("/")
    };
    Some(general(path) + &general(route))
}

/// A number, a UUID or a token: the next run is likely to get another.
fn is_id(segment: &str) -> bool {
    let digits = segment.chars().filter(char::is_ascii_digit).count();
    let is_mixed_case =
        segment.contains(char::is_uppercase) && segment.contains(char::is_lowercase);
    (digits > 0 && digits == segment.len())
        || (digits >= 2 && segment.len() >= 8)
        || (is_mixed_case && segment.len() >= 16)
        || segment.contains(tool_arguments::WITHHELD)
}

/// Whether a URL fits a pattern, in which `*` is any run of characters.
///
/// The origin, query and fragment count only if the pattern has them. A path may be from the root
/// or from `base`. `urlLike` in export/support.ts is its twin.
pub fn matches(pattern: &str, url: &str, base: Option<&str>) -> bool {
    let (origin, rest) = split_origin(url);
    let (path, query, fragment) = sections(rest);
    let part = |text, is_wanted| if is_wanted { text } else { "" };
    let (wanted_origin, wanted_rest) = split_origin(pattern);
    let (wanted_path, wanted_query, wanted_fragment) = sections(wanted_rest);
    // A space in a query is written as `+` or as `%20`.
    let spaced = |query: &str| query.replace("%2B", "+").replace("%2b", "+").replace('+', " ");
    let (query, wanted_query) = (&*spaced(query), &*spaced(wanted_query));
    let wanted = [wanted_origin, wanted_path, wanted_query, wanted_fragment].concat();
    let seen = [
        part(origin, !wanted_origin.is_empty()),
        path,
        part(query, !wanted_query.is_empty()),
        part(fragment, !wanted_fragment.is_empty()),
    ];
    let (wanted, seen) = (decode(&wanted), decode(&seen.concat()));
    let prefix = base.map(|base| decode(split_origin(base).1));
    glob(&wanted, &seen) || prefix.is_some_and(|prefix| glob(&(prefix + &wanted), &seen))
}

/// The path (at least `/`), the query with its `?`, and the fragment with its `#`.
fn sections(rest: &str) -> (&str, &str, &str) {
    let (path, Url { query, fragment, .. }) = (without_query(rest), Url::split(rest));
    (if path.is_empty() { "/" } else { path }, query, fragment)
}

fn glob(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    inside
        .and_then(|text| middle.split('*').try_fold(text, |text, it| Some(text.split_once(it)?.1)))
        .is_some()
}
