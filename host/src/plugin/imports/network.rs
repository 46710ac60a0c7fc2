//! Rules for what the session's browser sends.

use super::{TypedAnswer, or_refuse};
use crate::chain::{self, RequestOutcome};
use crate::plugin::bindings::network::{Host, Incident, Outcome, Rule, Verdict};
use crate::plugin::bindings::types::Failure;
use crate::plugin::state::State;

const CAPABILITY: &str = "network";
const MOST_RULES: u32 = 1_000;

impl Host for State {
    fn set_rules(&mut self, lists: Vec<Vec<Rule>>) -> TypedAnswer<()> {
        or_refuse!(self.plugin.grants.require(CAPABILITY).map_err(Failure::Denied));
        let mut indexes = 0..;
        let parse_list = |list: &Vec<Rule>| list.iter().zip(&mut indexes).map(parse).collect();
        let rules =
            or_refuse!(lists.iter().filter(|list| !list.is_empty()).map(parse_list).collect());
        let Some(session) = &self.surroundings else { return Ok(Ok(())) };
        Ok(session.browser.set_rules(&self.namespace, rules).map_err(Failure::Unavailable))
    }

    fn incidents(&mut self) -> TypedAnswer<Vec<Incident>> {
        or_refuse!(self.plugin.grants.require(CAPABILITY).map_err(Failure::Denied));
        let session = or_refuse!(self.surroundings().map_err(Failure::Unavailable));
        let given = |chain::Incident { outcome, method, url, reason }| {
            let outcome = match outcome {
                RequestOutcome::Noted => Outcome::Noted,
                RequestOutcome::Denied => Outcome::Denied,
                RequestOutcome::Approved => Outcome::Approved,
                RequestOutcome::Refused => Outcome::Refused,
                RequestOutcome::Unanswered => Outcome::Unanswered,
                RequestOutcome::Unreachable => Outcome::Unreachable,
            };
            Incident { outcome, method, url: session.journal.secrets.scrub(&url).into(), reason }
        };
        Ok(Ok(session.browser.take_incidents(&self.namespace).into_iter().map(given).collect()))
    }
}

fn parse((rule, index): (&Rule, u32)) -> Result<chain::Rule, Failure> {
    let verdict = match rule.verdict {
        Verdict::Allow => chain::Verdict::Allow,
        Verdict::Note => chain::Verdict::Note,
        Verdict::Hold => chain::Verdict::Hold,
        Verdict::Deny => chain::Verdict::Deny,
    };
    let parsed = match index {
        MOST_RULES.. => Err(format!("A plugin can have {MOST_RULES} network rules at most.")),
        _ => chain::Rule::parse(verdict, &rule.origin, &rule.methods, &rule.path, &rule.reason),
    };
    parsed.map_err(|why| Failure::Invalid((index, why)))
}
