//! Masks credentials in what the network tools show.

use pwproxy_sdk::secrets::MASK;

use crate::passwords::Passwords;
use crate::{logins, pairs};

pub fn is_tool(tool: &str) -> bool {
    matches!(tool, "browser_network_requests" | "browser_network_request" | "browser_route_list")
}

/// `part` is the argument of `browser_network_request`.
pub fn mask(text: &str, part: Option<&str>, passwords: &mut Passwords) -> String {
    let mut is_secret = |name: &str| names_a_token(name) || passwords.is_name(name);
    match part {
        // In an answer, `"password"` is as likely to be followed by an error message.
        Some("response-body") => pairs::mask(text, &pairs::in_json(text, is_issued_token)),
        Some("request-body") => {
            let mut is_secret = |name: &str| is_issued_token(name) || passwords.is_name(name);
            // All are found before any is masked: a mask may cover the name that gives another away.
            let mut found = pairs::in_form(text, &mut is_secret);
            found.extend(pairs::in_json(text, &mut is_secret));
            found.extend(pairs::in_multipart(text, &mut is_secret));
            found.sort_by_key(|pair| pair.value.start);
            pairs::mask(text, &found)
        }
        _ => {
            let text = logins::mask_whole(&pairs::mask_urls(text, &mut is_secret));
            text.split('\n').map(mask_header).collect::<Vec<_>>().join("\n")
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

fn mask_header(line: &str) -> String {
    let is_credential = |name: &str| {
        let name = name.trim_start().to_ascii_lowercase();
        let is_header =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        is_header
            && (name.ends_with("authorization") || name.ends_with("cookie") || names_a_token(&name))
    };
    match line.split_once(": ") {
        Some((name, _)) if is_credential(name) => format!("{name}: {MASK}"),
        _ => line.into(),
    }
}
