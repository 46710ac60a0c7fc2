//! Named logins, which outlive sessions.

use pwproxy_sdk::{Call, Next, Reply, Result, checkpoints};
use tool_arguments::quote;

use crate::channel::{self, Options};
use crate::{calls, wording};

pub const SAVE: &str = "browser_session_save";
pub const RESTORE: &str = "browser_session_restore";
pub const LIST: &str = "browser_session_list";

const MAX_NAME_LENGTH: usize = 64;

pub fn save(call: &Call) -> Reply {
    let saved = name_in(call).and_then(|name| {
        let capture =
            channel::capture_login()?.ok_or("no browser is open. Navigate and sign in first")?;
        if capture.visited.as_ref().is_some_and(Vec::is_empty) {
            return Err("this session has visited no site. Navigate to the site first".into());
        }
        checkpoints::save_login(name, capture.state.as_deref().unwrap_or_default(), &capture.url)?;
        Ok(wording::saved(name, &capture))
    });
    saved.map_or_else(|reason| refusal("Nothing was saved", &reason), Reply::new)
}

pub fn restore(call: &Call, next: &mut dyn Next) -> Result<Reply> {
    let restored = name_in(call).and_then(|name| {
        let saved = checkpoints::load_login(name)?.ok_or_else(|| unknown(name))?;
        let options = Options { login: true, viewport: false, tabs: true, leave: None };
        Ok((name, saved.time, channel::restore(&saved.state, options)?))
    });
    let (name, time, restored) = match restored {
        Ok(restored) => restored,
        Err(reason) => return Ok(refusal("No login was restored", &reason)),
    };
    let (age, but) = (wording::age(time), wording::but_for(&restored.lost));
    let told = format!("Restored the login {}, saved {age}{but}.", quote(name));
    let losses = wording::not_among("restored", &restored.lost);
    if restored.tabs == 0 {
        return Ok(Reply::new(format!("{told} Navigate to the site to use it.{losses}")));
    }
    let reply = calls::look(call, next)?;
    reply.prepend_text(&(told + &losses));
    Ok(reply)
}

/// Whether the call names a login that has a page. An imported one has none.
pub fn opens_a_page(call: &Call) -> bool {
    let logins = checkpoints::logins().unwrap_or_default();
    logins.iter().any(|login| Ok(&*login.name) == name_in(call) && !login.url.is_empty())
}

pub fn list() -> Reply {
    match checkpoints::logins() {
        Err(reason) => refusal("The logins cannot be read", &reason),
        Ok(logins) if logins.is_empty() => {
            Reply::new(format!("No logins are saved. Sign in, then call {SAVE}."))
        }
        Ok(logins) => {
            let lines = logins.iter().map(|login| {
                let line = format!("{} {}", quote(&login.name), wording::line(&login.url));
                format!("{}, saved {}", line.trim_end(), wording::age(login.time))
            });
            Reply::new(lines.collect::<Vec<_>>().join("\n"))
        }
    }
}

fn name_in(call: &Call) -> Result<&str, String> {
    let name = call.arguments()["name"].as_str().unwrap_or_default().trim();
    let is_plain = name.chars().all(|char| char.is_alphanumeric() || "-_.@".contains(char));
    if !is_plain || !(1..=MAX_NAME_LENGTH).contains(&name.chars().count()) {
        return Err(format!("`name` must be 1 to {MAX_NAME_LENGTH} letters, digits and `-_.@`"));
    }
    Ok(name)
}

fn unknown(name: &str) -> String {
    let logins = checkpoints::logins().unwrap_or_default();
    let advice = match tool_arguments::nearest(name, logins.iter().map(|login| &*login.name)) {
        Some(near) => format!("Did you mean {}?", quote(near)),
        None => format!("{LIST} shows those that are saved."),
    };
    format!("none is named {}. {advice}", quote(name))
}

fn refusal(what: &str, reason: &str) -> Reply {
    let stop = if reason.ends_with(['.', '?']) { "" } else { "." };
    Reply::error(format!("{what}: {}{stop}", wording::line(reason)))
}
