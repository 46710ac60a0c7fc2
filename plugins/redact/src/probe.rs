//! Asks the browser about its fields.

use pwproxy_sdk::browser::{self, FieldQuery, Fields};
use pwproxy_sdk::parts::Resolved;
use pwproxy_sdk::{Call, Next, Result, hints, json, log};

use crate::passwords::Passwords;

/// What one call has at hand.
pub struct Probe<'a> {
    pub call: &'a Call,
    pub next: &'a mut dyn Next,
    pub passwords: &'a mut Passwords,
}

impl Probe<'_> {
    /// Asks about the page and about targets that may be pwproxy's refs, and notes every password.
    /// The answer has an entry for each target; what cannot be learned is missing from it.
    pub fn fields(&mut self, wanted: &[FieldQuery]) -> Result<Fields> {
        let resolved = self.resolve(wanted)?;
        let known: Vec<_> = resolved.iter().flatten().cloned().collect();
        let mut fields = browser::fields(&known)
            .inspect_err(|reason| log::warn(format!("the page's fields are unknown: {reason}")))
            .ok()
            .flatten()
            .unwrap_or_default();
        let mut answers = std::mem::take(&mut fields.targets).into_iter();
        fields.targets =
            resolved.iter().map(|query| query.as_ref().and_then(|_| answers.next()?)).collect();

        for password in fields.filled.iter().filter_map(|field| field.password.as_ref()) {
            self.passwords.add_name(&password.name);
            self.passwords.add(&password.value);
        }
        Ok(fields)
    }

    /// The same queries, with upstream's refs. `page` answers without troubling the browser.
    fn resolve(&mut self, wanted: &[FieldQuery]) -> Result<Vec<Option<FieldQuery>>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let targets: Vec<_> = wanted.iter().map(|query| &query.target).collect();
        let question = self.call.derive("browser_snapshot", &json!({}))?;
        question.set_hint(hints::RESOLVE_TARGETS, &json!(targets).to_string());
        let resolved: Resolved = self.next.run(&question).get().unwrap_or_default();
        let mut resolved = resolved.targets.into_iter();
        let upstreams =
            |query: &FieldQuery| Some(FieldQuery { target: resolved.next()??, ..*query });
        Ok(wanted.iter().map(upstreams).collect())
    }
}
