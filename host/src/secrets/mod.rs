//! The values that must not get out, and the scrub that every exit applies.

mod forms;
mod known;
mod learned;
mod patterns;
mod urls;
mod wording;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::RwLock;
use serde_json::Value;

pub use self::known::Masking;
use self::known::{Known, Retention};
use self::learned::{Learned, Scope};
pub use self::patterns::Patterns;
pub use self::urls::{credentials_in, without_named_credentials, without_url_passwords};

pub const MASK: &str = "[redacted]";

/// Masking a shorter secret wherever it turns up would blank ordinary words.
pub const SHORTEST_MASKED: usize = 6;

/// A secret that the agent may type by name.
#[derive(Clone)]
pub struct NamedSecret {
    pub value: String,
    /// The variable that it came from, if any.
    pub variable: Option<String>,
    /// Origins, or `*`.
    pub origins: Vec<String>,
}

/// The configured secrets, and those that one session has learned.
#[derive(Default)]
pub struct Secrets {
    common: Arc<Common>,
    own: Scope,
    /// For what belongs to no session, such as the log.
    masks_every_session: bool,
}

#[derive(Default)]
struct Common {
    named: BTreeMap<String, NamedSecret>,
    configured: RwLock<Known>,
    learned: RwLock<Learned>,
}

impl Secrets {
    /// The process's secrets, which mask what any session has learned.
    pub fn new(named: BTreeMap<String, NamedSecret>) -> Self {
        let common = Arc::new(Common { named, ..Common::default() });
        let secrets = Self { common, own: Scope::default(), masks_every_session: true };
        secrets.common.named.values().for_each(|secret| secrets.conceal_configured(&secret.value));
        secrets
    }

    pub fn of_session(&self, session_id: &str) -> Self {
        Self { own: self.common.learned.write().open(session_id), ..self.only_configured() }
    }

    /// For text that no page had a hand in.
    pub fn only_configured(&self) -> Self {
        Self { common: self.common.clone(), ..Self::default() }
    }

    /// Starts from what another session has learned so far.
    pub fn inherit(&self, session_id: &str) {
        let known = self.common.learned.read().find(session_id).map(|scope| scope.read().clone());
        *self.own.write() = known.unwrap_or_default();
    }

    /// Masks `value` from now on, in all the forms that it takes in pages, URLs and code.
    pub fn conceal(&self, value: &str) -> Result<(), String> {
        self.own.write().add(value, Retention::Learned)
    }

    /// Like [`Self::conceal`], for a value that a page may have chosen.
    pub fn conceal_found(&self, value: &str) -> Result<(), String> {
        if wording::includes(value) {
            return Err("it is not distinctive enough".into());
        }
        self.conceal(value)
    }

    /// Masks from now on whatever fits, in place of the patterns that `owner` set before.
    pub fn set_patterns(&self, owner: &Arc<str>, patterns: Patterns) {
        self.own.write().patterns.insert(owner.clone(), patterns);
    }

    pub fn keep_patterns(&self, of: impl Fn(&str) -> bool) {
        self.own.write().patterns.retain(|owner, _| of(owner));
    }

    /// Masks a value from the user's settings, unless it is short enough to be an ordinary word.
    pub fn conceal_configured(&self, value: &str) {
        self.conceal_credential(value, Retention::Configured);
    }

    /// Masks what grants access in an endpoint's URL.
    pub fn conceal_endpoint(&self, endpoint: &str) {
        credentials_in(endpoint).iter().for_each(|value| self.conceal_configured(value));
    }

    /// For credentials that come and go, such as one for each browser, so that they do not pile up.
    pub fn conceal_for_now(&self, values: &[String]) -> Masking {
        let masking = Masking::default();
        values.iter().for_each(|value| self.conceal_credential(value, masking.retention()));
        masking
    }

    fn conceal_credential(&self, value: &str, retention: Retention) {
        if value.len() < SHORTEST_MASKED {
            return;
        }
        // The log scrubs what it is given, so the lock must be free by then.
        let added = self.common.configured.write().add(value, retention);
        if let Err(reason) = added {
            tracing::warn!("a credential cannot be masked: {reason}");
        }
    }

    pub fn scrub<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut found = self.common.configured.read().find_in(text);
        found.extend(self.own.read().find_in(text));
        if self.masks_every_session {
            let learned = self.common.learned.read();
            found.extend(learned.all().flat_map(|scope| scope.read().find_in(text)));
        }
        if found.is_empty() {
            return text.into();
        }
        found.sort_by_key(|span| span.start);
        let (mut scrubbed, mut done) = (String::with_capacity(text.len()), 0);
        for span in found {
            // Those that overlap share a mask.
            if let Some(between) = text.get(done..span.start) {
                scrubbed.extend([between, MASK]);
            }
            done = done.max(span.end);
        }
        (scrubbed + &text[done..]).into()
    }

    pub fn scrub_in_place(&self, text: &mut String) {
        if let Cow::Owned(scrubbed) = self.scrub(text) {
            *text = scrubbed;
        }
    }

    /// Scrubs the strings of a JSON value, so that it stays valid whatever the secret is.
    pub fn scrub_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.scrub_in_place(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.scrub_json(field)),
            _ => {}
        }
    }

    /// Scrubs text that may be JSON. If it was, it still is.
    pub fn scrub_data<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let scrubbed = self.scrub(text);
        if let Cow::Owned(_) = scrubbed
            && let Ok(mut value @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text)
        {
            self.scrub_json(&mut value);
            return value.to_string().into();
        }
        scrubbed
    }

    /// The variables that named secrets came from.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.common.named.values().filter_map(|secret| secret.variable.as_deref())
    }

    pub fn names(&self) -> Vec<String> {
        self.common.named.keys().cloned().collect()
    }

    pub fn reveal(&self, name: &str, origin: &str) -> Result<String, String> {
        let Some(secret) = self.common.named.get(name) else {
            return Err(format!(
                "No secret is named {name:?}. The user can add [secrets.{name}] to pwproxy's config.toml."
            ));
        };
        if !secret.origins.iter().any(|allowed| allowed == "*" || allowed == origin) {
            return Err(format!(
                "The secret {name} is not allowed on {origin}, only on {}.",
                secret.origins.join(", ")
            ));
        }
        Ok(secret.value.clone())
    }
}

pub fn random<const N: usize>() -> anyhow::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("no randomness: {error}"))?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encoded_forms_are_masked() {
        let secrets = Secrets::default();
        secrets.conceal("p\"a ss&'1").unwrap();
        for form in [
            "p\"a ss&'1",
            r#"p\"a ss&'1"#,
            r#"p"a ss&\'1"#,
            "p%22a%20ss%26'1",
            "p%22a+ss%26%271",
            "p&quot;a ss&amp;&#39;1",
        ] {
            assert_eq!(secrets.scrub(&format!("<{form}>")), "<[redacted]>", "{form}");
        }
    }

    #[test]
    fn a_flood_of_long_values_does_not_crowd_out_a_password() {
        let secrets = Secrets::default();
        secrets.conceal("first-password").unwrap();
        (0..12).for_each(|n| secrets.conceal(&format!("{n}{}", "x".repeat(16_000))).unwrap());
        secrets.conceal("later-password").unwrap();
        assert_eq!(secrets.scrub("first-password later-password"), "[redacted] [redacted]");
    }

    #[test]
    fn credentials_do_not_crowd_out_a_password() {
        let secrets = Secrets::default();
        (0..9).for_each(|n| secrets.conceal_configured(&format!("{n}{}", "x".repeat(16_000))));
        secrets.conceal("typed-password").unwrap();
        assert_eq!(secrets.scrub("typed-password"), MASK);
    }

    #[test]
    fn a_passing_credential_goes_with_its_last_holder() {
        let secrets = Secrets::default();
        secrets.conceal_configured("configured");
        let first =
            secrets.conceal_for_now(&["only-first", "in-both", "configured"].map(String::from));
        let _second = secrets.conceal_for_now(&["in-both".into()]);
        assert_eq!(secrets.scrub("only-first"), MASK);
        drop(first);
        let _third = secrets.conceal_for_now(&["third-key".into()]);
        assert_eq!(
            secrets.scrub("only-first in-both configured third-key"),
            "only-first [redacted] [redacted] [redacted]"
        );
    }

    #[test]
    fn json_stays_json() {
        let secrets = Secrets::default();
        secrets.conceal("20261225").unwrap();
        let scrubbed = secrets.scrub_data(r#"{"time":120261225,"text":"pin 20261225"}"#);
        assert_eq!(scrubbed, r#"{"time":120261225,"text":"pin [redacted]"}"#);
    }

    #[test]
    fn an_endpoint_loses_its_tokens_and_keeps_the_rest() {
        let secrets = Secrets::default();
        let endpoint = "wss://user:pa%24%24word@grid.test/browsers?apiKey=abcdefgh&os=ubuntu";
        secrets.conceal_endpoint(endpoint);
        assert_eq!(
            secrets.scrub(endpoint),
            "wss://user:[redacted]@grid.test/browsers?apiKey=[redacted]&os=ubuntu"
        );
    }

    #[test]
    fn a_named_secret_is_revealed_only_on_its_origins() {
        let secret = NamedSecret {
            value: "admin".into(),
            variable: None,
            origins: vec!["https://a.test".into()],
        };
        let secrets = Secrets::new([("PW".into(), secret)].into());
        assert_eq!(secrets.reveal("PW", "https://a.test").unwrap(), "admin");
        assert!(secrets.reveal("PW", "https://a.test.b.test").is_err());
        assert_eq!(secrets.scrub("site admin"), "site admin");
    }
}
