//! The credentials that a URL can hold.

use percent_encoding::percent_decode_str;
use url::Url;

use super::MASK;

/// What grants access in an endpoint's URL: its password, and anything like a token.
pub fn credentials_in(endpoint: &str) -> Vec<String> {
    let Ok(url) = Url::parse(endpoint) else { return Vec::new() };
    let is_token = |text: &str| text.len() >= 16 && text.contains(|c: char| c.is_ascii_digit());
    let is_telling = |name: &str| {
        let words = ["token", "key", "secret", "sig", "auth", "pass"];
        words.iter().any(|word| name.to_lowercase().contains(word))
    };
    let password = url.password().map(|given| percent_decode_str(given).decode_utf8_lossy());
    let parameters = url.query_pairs().filter(|(name, value)| is_token(value) || is_telling(name));
    let segments = url.path().split('/').chain([url.username()]).filter(|text| is_token(text));
    let values = password.into_iter().chain(parameters.map(|(_, value)| value));
    values.map(String::from).chain(segments.map(String::from)).collect()
}

/// Masks the password of each `scheme://user:password@host`, known or not.
pub fn without_url_passwords(text: &str) -> String {
    let mut pieces = text.split("://");
    let mut masked = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let end = piece.find(|c: char| "/?#\"".contains(c) || c.is_whitespace());
        let login = piece[..end.unwrap_or(piece.len())].rsplit_once('@');
        match login.and_then(|(login, _)| Some((login.len(), login.split_once(':')?))) {
            // A scenario's `{{parameter}}` only stands for one.
            Some((end, (user, password))) if !password.is_empty() && !password.contains("{{") => {
                masked.extend(["://", user, ":", MASK, &piece[end..]]);
            }
            _ => masked.extend(["://", piece]),
        }
    }
    masked
}

/// Masks the values in a query, form or JSON body whose names say that they grant access.
pub fn without_named_credentials(text: &str) -> String {
    static NAMED: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        let name = r"(?:pass|pwd|token|secret|api[_-]?key|csrf|otp|cvv|cvc|signature)[\w%.\[\]-]*";
        let (pair, part) =
            (r#"(?:=|"\s*:\s*))(?:"(?:[^"\\]|\\.)*"?|[^&\s,}"]+)"#, r#""\r\n\r\n)[^\r]+"#);
        regex::Regex::new(&format!("((?i-u:{name}){pair}|((?i-u:{name}){part}"))
            .expect("a valid pattern")
    });
    NAMED.replace_all(text, format!("${{1}}${{2}}{}", super::MASK)).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_credential_is_masked_whole_in_each_kind_of_body() {
        for (body, masked) in [
            ("/a?Token=b&c=d", "/a?Token=[redacted]&c=d"),
            (r#"{"password": "a \" b", "c": 1}"#, r#"{"password": [redacted], "c": 1}"#),
            ("name=\"pwd\"\r\n\r\na b, c\r\n--", "name=\"pwd\"\r\n\r\n[redacted]\r\n--"),
        ] {
            assert_eq!(super::without_named_credentials(body), masked);
        }
    }
}
