//! The secrets of the fake host.

use super::types::Reply;
use super::with;
use crate::secrets::MASK;

pub fn conceal(value: &str) -> Result<(), String> {
    with(|host| host.concealed.push(value.into()));
    Ok(())
}

/// Unlike the real host, the fake masks a secret only as it was given, not its encoded forms.
pub fn scrub(reply: &Reply) -> Result<(), String> {
    for secret in with(|host| host.concealed.clone()) {
        reply.set_text(&reply.text().replace(&secret, MASK));
        for name in reply.part_names() {
            let part = reply.part(&name).unwrap_or_default();
            reply.set_part(&name, &part.replace(&secret, MASK));
        }
    }
    Ok(())
}

pub fn names() -> Result<Vec<String>, String> {
    Ok(with(|host| host.secrets.keys().cloned().collect()))
}

pub fn reveal(name: &str, origin: &str) -> Result<String, String> {
    match with(|host| host.secrets.get(name).cloned()) {
        Some((value, allowed)) if allowed == origin => Ok(value),
        _ => Err(format!("The secret {name} is not allowed on {origin}.")),
    }
}
