//! What the agent and the user are told.

use page_tree::{clip, inert, quote};
use pwproxy_sdk::network::{Incident, Outcome};
use pwproxy_sdk::preview::Element;

const MOST_NAMED: usize = 3;

pub const HOW_TO_ANSWER: &str = "Ask the user to answer with `pwproxy approve` or in `pwproxy watch`, and then repeat the action.";

pub fn element(Element { role, name, subject, address, .. }: &Element) -> String {
    let mut words = role.clone();
    for (before, text) in [(" ", name), (" about ", subject)] {
        if !text.is_empty() {
            words += &format!("{before}{}", quote(&clip(text, 120)));
        }
    }
    if address.is_empty() { words } else { format!("{words} to {}", inert(&clip(address, 200))) }
}

/// All that a call acts on. What they are about is said once.
pub fn elements(all: &[Element]) -> String {
    let each = all.iter().enumerate().map(|(index, it)| {
        let is_repeated = all[..index].iter().any(|earlier| earlier.subject == it.subject);
        element(&Element {
            subject: if is_repeated { String::new() } else { it.subject.clone() },
            ..it.clone()
        })
    });
    Vec::from_iter(each).join(", ")
}

/// One line for each thing that happened to requests.
pub fn incidents(all: &[Incident]) -> Vec<String> {
    let mut groups: Vec<(&Incident, Vec<String>)> = Vec::new();
    for incident in all {
        let address = url_parts::without_query(&incident.url);
        let request =
            inert(format!("{} {}", incident.method, clip(address, 120)).trim()).to_string();
        match groups
            .iter_mut()
            .find(|(it, _)| (it.outcome, &it.reason) == (incident.outcome, &incident.reason))
        {
            Some((_, requests)) if requests.contains(&request) => {}
            Some((_, requests)) => requests.push(request),
            None => groups.push((incident, vec![request])),
        }
    }
    groups.into_iter().filter_map(|(first, requests)| line(first, &requests)).collect()
}

fn line(Incident { outcome, reason, .. }: &Incident, requests: &[String]) -> Option<String> {
    let mut named = requests[..requests.len().min(MOST_NAMED)].join(", ");
    if requests.len() > MOST_NAMED {
        named += &format!(" and {} more", requests.len() - MOST_NAMED);
    }
    Some(match outcome {
        Outcome::Noted => return None,
        Outcome::Denied => format!("Blocked by guard, since {reason}: {named}."),
        Outcome::Approved => format!("The user allowed {named}."),
        Outcome::Refused => {
            format!("Not sent: the user said no to {named}. Do not try another way.")
        }
        Outcome::Unanswered => {
            format!("Not sent: {named} is waiting for the user's yes. {HOW_TO_ANSWER}")
        }
        Outcome::Unreachable => format!("Could not reach {named} ({}).", inert(reason)),
    })
}
