//! Refuses to open a URL whose host is not allowed, and withholds such a page if one is reached.

mod hosts;

use pwproxy_sdk::parts::Page;
use pwproxy_sdk::{Call, Next, Plugin, Reply, Result, log};
use serde::Deserialize;
use url::{ParseError, Url};

use hosts::Pattern;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct UrlPolicy {
    allow: Option<Vec<Pattern>>,
    deny: Vec<Pattern>,
}

impl Plugin for UrlPolicy {
    type Config = Self;

    fn new(config: Self) -> Result<Self> {
        Ok(config)
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        if matches!(call.tool(), "browser_navigate" | "browser_tabs")
            && let Some(url) = call.arguments()["url"].as_str()
            && let Err(reason) = self.check(url)
        {
            log::count("refused", 1);
            return Ok(Reply::error(format!("The URL was not opened: {reason}.")));
        }
        let reply = next.run(&call);
        // A link or a redirect cannot be stopped from here, but its page need not be shown.
        if let Some(page) = reply.get::<Page>().filter(|page| page.url.starts_with("http"))
            && let Err(reason) = self.check(&page.url)
        {
            log::count("withheld", 1);
            return Ok(Reply::error(format!(
                "The call ran, but the page is withheld: {reason}. Go back, or open another URL."
            )));
        }
        Ok(reply)
    }
}

impl UrlPolicy {
    /// The URL is parsed as a browser parses it, so that no spelling hides its host.
    fn check(&self, written: &str) -> Result<(), String> {
        let url = match Url::parse(written) {
            Err(ParseError::RelativeUrlWithoutBase) => Url::parse(&format!("https://{written}")),
            parsed => parsed,
        };
        let url = url.map_err(|error| format!("the policy cannot read it ({error})"))?;
        if url.as_str() == "about:blank" {
            return Ok(());
        }
        let host = url.host_str().filter(|_| matches!(url.scheme(), "http" | "https"));
        let host = host.ok_or("the policy allows only http:// and https://")?;
        let is_in = |patterns: &Vec<Pattern>| patterns.iter().any(|pattern| pattern.matches(host));
        if is_in(&self.deny) || !self.allow.as_ref().is_none_or(is_in) {
            return Err(format!("the policy does not allow {host}"));
        }
        Ok(())
    }
}

pwproxy_sdk::export!(UrlPolicy);

#[cfg(test)]
mod tests;
