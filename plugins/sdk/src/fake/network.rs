//! The network rules of the fake host.

use super::types::Failure;
use super::with;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    Note,
    Hold,
    Deny,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub verdict: Verdict,
    pub origin: String,
    pub methods: Vec<String>,
    pub path: String,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Noted,
    Denied,
    Approved,
    Refused,
    Unanswered,
    Unreachable,
}

#[derive(Clone, Debug)]
pub struct Incident {
    pub outcome: Outcome,
    pub method: String,
    pub url: String,
    pub reason: String,
}

pub fn set_rules(lists: &[Vec<Rule>]) -> Result<(), Failure> {
    with(|host| host.rules = lists.into());
    Ok(())
}

pub fn incidents() -> Result<Vec<Incident>, Failure> {
    Ok(with(|host| std::mem::take(&mut host.incidents)))
}
