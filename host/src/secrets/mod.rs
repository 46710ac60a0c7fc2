//! The values that must not get out, and the scrub that every exit applies.

mod forms;
mod known;

use std::borrow::Cow;
use std::collections::BTreeMap;

use parking_lot::RwLock;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

pub use self::known::Masking;
use self::known::{Known, Tenure};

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

#[derive(Default)]
pub struct Secrets {
    named: BTreeMap<String, NamedSecret>,
    known: RwLock<Known>,
}

impl Secrets {
    pub fn new(named: BTreeMap<String, NamedSecret>) -> Self {
        let secrets = Self { named, known: RwLock::default() };
        secrets.named.values().for_each(|secret| secrets.conceal_configured(&secret.value));
        secrets
    }

    /// Masks `value` from now on, in all the forms that it takes in pages, URLs and code.
    pub fn conceal(&self, value: &str) -> Result<(), String> {
        self.known.write().add(value, Tenure::Learned)
    }

    /// Masks a value from the user's settings, unless it is short enough to be an ordinary word.
    pub fn conceal_configured(&self, value: &str) {
        self.conceal_credential(value, Tenure::Configured);
    }

    /// Masks what grants access in an endpoint's URL.
    pub fn conceal_endpoint(&self, endpoint: &str) {
        credentials_in(endpoint).iter().for_each(|value| self.conceal_configured(value));
    }

    /// For credentials that come and go, such as one for each browser, so that they do not pile up.
    pub fn conceal_for_now(&self, values: &[String]) -> Masking {
        let masking = Masking::default();
        values.iter().for_each(|value| self.conceal_credential(value, masking.tenure()));
        masking
    }

    fn conceal_credential(&self, value: &str, tenure: Tenure) {
        if value.len() < SHORTEST_MASKED {
            return;
        }
        // The log scrubs what it is given, so the lock must be free by then.
        let added = self.known.write().add(value, tenure);
        if let Err(reason) = added {
            tracing::warn!("a credential cannot be masked: {reason}");
        }
    }

    pub fn scrub<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let known = self.known.read();
        let Some(matcher) = known.matcher.as_ref().filter(|matcher| matcher.is_match(text)) else {
            return text.into();
        };
        let mut scrubbed = String::with_capacity(text.len());
        matcher.replace_all_with(text, &mut scrubbed, |_, _, scrubbed| {
            scrubbed.push_str(MASK);
            true
        });
        scrubbed.into()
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
        self.named.values().filter_map(|secret| secret.variable.as_deref())
    }

    pub fn names(&self) -> Vec<String> {
        self.named.keys().cloned().collect()
    }

    pub fn reveal(&self, name: &str, origin: &str) -> Result<String, String> {
        let Some(secret) = self.named.get(name) else {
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

/// What grants access in an endpoint's URL: its password, and anything like a token.
pub fn credentials_in(endpoint: &str) -> Vec<String> {
    let Ok(url) = Url::parse(endpoint) else { return Vec::new() };
    let is_token = |text: &str| text.len() >= 16 && text.contains(|c: char| c.is_ascii_digit());
    let is_telling = |name: &str| {
        let words = ["token", "key", "secret", "sig", "auth", "pass"];
        words.iter().any(|word| name.to_lowercase().contains(word))
    };
    let password = url.password().map(|given| percent_decode_str(given).decode_utf8_lossy());
    let parameters = url.query_pairs().filter(|(name, value)| is_token(value) || is_telling(name));
    let segments = url.path().split('/').chain([url.username()]).filter(|text| is_token(text));
    let values = password.into_iter().chain(parameters.map(|(_, value)| value));
    values.map(String::from).chain(segments.map(String::from)).collect()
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
