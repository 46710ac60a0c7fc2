//! Asks the browser about its fields.

use pwproxy_sdk::browser::{self, FieldQuery, Fields};
use pwproxy_sdk::parts::{Resolved, TREE};
use pwproxy_sdk::{Call, Next, Result, hints, json, log};

use crate::page_text::PageText;
use crate::passwords::Passwords;

/// What one call has at hand.
pub struct FieldLookup<'a> {
    pub call: &'a Call,
    pub next: &'a mut dyn Next,
    pub passwords: &'a mut Passwords,
}

impl FieldLookup<'_> {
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

    /// Notes a password that is about to be typed. The steps of a batch leave the page unseen.
    pub fn add_typed(&mut self, password: &str) -> Result<()> {
        if !self.passwords.knows_page && self.passwords.is_to_be_decided(password) {
            let look = self.call.derive("browser_snapshot", &json!({}))?;
            look.set_hint(hints::RENDERS_PAGE, "");
            let reply = self.next.run(&look);
            self.passwords.see(PageText::new(&reply, reply.part(TREE).unwrap_or_default()));
        }
        self.passwords.add(password);
        Ok(())
    }

    /// Until the next question about fields, what the page logs of these is masked.
    pub fn announce_typing(&self, passwords: &[String]) {
        if let Err(reason) =
            browser::request::<Fields>("fields", &json!({ "targets": [], "typing": passwords }))
        {
            log::warn(format!("the console may show a password's beginning: {reason}"));
        }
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
