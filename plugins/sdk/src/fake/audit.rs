//! The audit trail of the fake host.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allowed,
    Refused,
    Noted,
}

pub fn decide(verdict: Verdict, subject: &str, reason: &str) {
    super::with(|host| host.decisions.push(format!("{verdict:?}: {subject} ({reason})")));
}
