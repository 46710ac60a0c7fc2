//! Finds credentials in what the network tools show.

use crate::logins;
use crate::pairs::{self, Pair};
use crate::passwords::Passwords;

pub fn is_tool(tool: &str) -> bool {
    matches!(tool, "browser_network_requests" | "browser_network_request" | "browser_route_list")
}

/// `part` is the argument of `browser_network_request`.
pub fn find(text: &str, part: Option<&str>, passwords: &mut Passwords) -> Vec<Pair> {
    let mut is_secret = |name: &str| names_a_token(name) || passwords.is_name(name);
    match part {
        // In an answer, `"password"` is as likely to be followed by an error message.
        Some("response-body") => pairs::in_json(text, is_issued_token),
        Some("request-body") => {
            let mut is_secret = |name: &str| is_issued_token(name) || passwords.is_name(name);
            let mut found = pairs::in_form(text, &mut is_secret);
            found.extend(pairs::in_json(text, &mut is_secret));
            found.extend(pairs::in_multipart(text, &mut is_secret));
            found
        }
        _ => {
            let mut found = pairs::in_urls(text, &mut is_secret);
            found.extend(logins::find(text).map(|value| Pair { start: value.start, value }));
            found.extend(in_headers(text));
            found
        }
    }
}

/// A name without its case and separators.
fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|char| char.to_ascii_lowercase()).collect()
}

fn is_issued_token(name: &str) -> bool {
    matches!(
        &*letters(name),
        "token"
            | "accesstoken"
            | "refreshtoken"
            | "idtoken"
            | "authtoken"
            | "clientsecret"
            | "apikey"
    )
}

fn names_a_token(name: &str) -> bool {
    let name = letters(name);
    let endings =
        ["token", "secret", "apikey", "accesskey", "signature", "credential", "sessionid"];
    endings.iter().any(|ending| name.ends_with(ending))
        || matches!(&*name, "key" | "auth" | "authorization" | "code" | "jwt" | "sig")
}

fn in_headers(text: &str) -> impl Iterator<Item = Pair> {
    let is_credential = |name: &str| {
        let name = name.trim_start().to_ascii_lowercase();
        let is_header =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        is_header
            && (name.ends_with("authorization") || name.ends_with("cookie") || names_a_token(&name))
    };
    let mut next = 0;
    text.split('\n').filter_map(move |line| {
        let (start, end) = (next, next + line.len());
        next = end + 1;
        let (name, value) = line.split_once(": ")?;
        is_credential(name).then(|| Pair { start, value: end - value.len()..end })
    })
}
